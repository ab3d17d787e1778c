package proc

import (
	"os"
	"os/exec"
	"strconv"
)

var userSignals []os.Signal

func isolate(*exec.Cmd) {}

func end(process *os.Process, _ bool) error {
	if exec.Command("taskkill", "/T", "/F", "/PID", strconv.Itoa(process.Pid)).Run() == nil {
		return nil
	}
	return process.Kill()
}
