//go:build unix

package enforced

import "golang.org/x/sys/unix"

func stampOf(path string) stamp {
	var info unix.Stat_t
	if unix.Stat(path, &info) != nil {
		return stamp{}
	}
	return stamp{info.Size, info.Mtim.Nano(), info.Ctim.Nano(), int64(info.Ino), info.Mode&unix.S_IFMT == unix.S_IFREG}
}
