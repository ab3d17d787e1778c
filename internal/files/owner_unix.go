//go:build unix

package files

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner matters when root edits a user's checkout. Others may lack the right.
func keepOwner(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
}
