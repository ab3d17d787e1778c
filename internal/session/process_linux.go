package session

import (
	"os"
	"strconv"
	"strings"
)

func procFile(pid int, name string) string { return "/proc/" + strconv.Itoa(pid) + "/" + name }

func inspect(pid int) (Ancestor, bool) {
	stat, _ := os.ReadFile(procFile(pid, "stat")) // a process that has ended gives no fields
	// The program's name, in parentheses, may hold anything. See proc(5) for the rest.
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	if len(fields) < 20 || fields[0] == "Z" {
		return Ancestor{}, false
	}
	parent, _ := strconv.Atoi(fields[1]) // 0 ends the chain
	return Ancestor{Pid: pid, Parent: parent, Terminal: fields[4] != "0", Start: fields[19]}, true
}

func commandLine(pid int) []string {
	line, _ := os.ReadFile(procFile(pid, "cmdline")) // one that has ended, or is hidden, has none
	return strings.Split(strings.TrimRight(string(line), "\x00"), "\x00")
}

// WorkDir is a process's directory, or "" if that cannot be seen.
func WorkDir(pid int) string {
	dir, _ := os.Readlink(procFile(pid, "cwd"))
	return dir
}
