//go:build unix

package shadow

import (
	"fmt"
	"time"

	"golang.org/x/sys/unix"
)

// statOf goes by the inode's time of change, which cp -p and mv cannot keep.
func statOf(path string) stat {
	var s unix.Stat_t
	if unix.Lstat(path, &s) != nil {
		return stat{}
	}
	return stat{fmt.Sprintf("%x %x %x %x", s.Size, s.Mode, s.Mtim.Nano(), s.Ctim.Nano()), time.Unix(s.Mtim.Unix()), time.Unix(s.Ctim.Unix())}
}
