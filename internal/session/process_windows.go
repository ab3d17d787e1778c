package session

import (
	"fmt"
	"unsafe"

	"golang.org/x/sys/windows"
)

func open(pid int) (windows.Handle, error) {
	return windows.OpenProcess(windows.PROCESS_QUERY_LIMITED_INFORMATION, false, uint32(pid))
}

func inspect(pid int) (Ancestor, bool) {
	const stillActive = 259
	handle, err := open(pid)
	if err != nil {
		return Ancestor{}, false
	}
	defer windows.CloseHandle(handle)
	var code uint32
	var created, unused windows.Filetime
	var basic windows.PROCESS_BASIC_INFORMATION
	if windows.GetExitCodeProcess(handle, &code) != nil || code != stillActive ||
		windows.GetProcessTimes(handle, &created, &unused, &unused, &unused) != nil ||
		windows.NtQueryInformationProcess(handle, windows.ProcessBasicInformation, unsafe.Pointer(&basic), uint32(unsafe.Sizeof(basic)), nil) != nil {
		return Ancestor{}, false
	}
	return Ancestor{Pid: pid, Parent: int(basic.InheritedFromUniqueProcessId), Terminal: true, Start: fmt.Sprint(created.Nanoseconds())}, true
}

func commandLine(pid int) []string {
	handle, err := open(pid)
	if err != nil {
		return nil
	}
	defer windows.CloseHandle(handle)
	buffer := make([]uint64, 8200) // a header and 32,767 characters
	if windows.NtQueryInformationProcess(handle, windows.ProcessCommandLineInformation, unsafe.Pointer(&buffer[0]), uint32(8*len(buffer)), nil) != nil {
		return nil
	}
	argv, _ := windows.DecomposeCommandLine((*windows.NTUnicodeString)(unsafe.Pointer(&buffer[0])).String()) // one that does not parse is unknown
	return argv
}

// WorkDir is a process's directory, or "" if that cannot be seen.
func WorkDir(int) string { return "" }
