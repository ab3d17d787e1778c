package session

import (
	"encoding/binary"
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

func inspect(pid int) (Ancestor, bool) {
	const zombie = 5
	info, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil || int(info.Proc.P_pid) != pid || info.Proc.P_stat == zombie {
		return Ancestor{}, false
	}
	return Ancestor{Pid: pid, Parent: int(info.Eproc.Ppid), Terminal: info.Eproc.Tdev != -1, Start: fmt.Sprint(info.Proc.P_starttime.Nano())}, true
}

// commandLine reads argc, the executable's path, padding, and then the arguments.
func commandLine(pid int) []string {
	raw, err := unix.SysctlRaw("kern.procargs2", pid)
	if err != nil || len(raw) < 4 {
		if pid == 1 {
			return []string{"launchd"}
		}
		return nil
	}
	_, rest, _ := strings.Cut(string(raw[4:]), "\x00")
	words := strings.Split(strings.TrimLeft(rest, "\x00"), "\x00")
	return words[:min(len(words), int(binary.LittleEndian.Uint32(raw)))]
}

// WorkDir is a process's directory, or "" if that cannot be seen.
func WorkDir(int) string { return "" }
