//go:build unix

package proc

import (
	"os"
	"os/exec"
	"syscall"
)

var userSignals = []os.Signal{syscall.SIGUSR1, syscall.SIGUSR2}

// isolate gives the program a process group of its own, and no terminal to prompt on.
func isolate(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}

func end(process *os.Process, graceful bool) error {
	signal := syscall.SIGKILL
	if graceful {
		signal = syscall.SIGTERM
	}
	if syscall.Kill(-process.Pid, signal) == nil {
		return nil
	}
	return process.Signal(signal)
}
