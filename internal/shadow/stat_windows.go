package shadow

import (
	"fmt"
	"os"
)

func statOf(path string) stat {
	info, err := os.Lstat(path)
	if err != nil {
		return stat{}
	}
	return stat{fmt.Sprintf("%x %x %x", info.Size(), uint32(info.Mode()), info.ModTime().UnixNano()), info.ModTime(), info.ModTime()}
}
