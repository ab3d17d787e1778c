package proc

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/handrail/handrail/internal/debug"
)

// RunAttachedIn is RunAttached in another work tree, with more variables. This process
// moves there first, so that the program is looked for as a shell there would.
func RunAttachedIn(dir string, env, argv []string, terminal bool) (code int, err error) {
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); withheld(variable) && strings.HasPrefix(name, "GIT_") {
			err = errors.Join(err, os.Unsetenv(name))
		}
	}
	for _, variable := range slices.Concat(env, []string{"PWD=" + dir}) {
		name, value, _ := strings.Cut(variable, "=")
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err = errors.Join(err, os.Chdir(dir)); err != nil {
		return 127, err
	}
	return RunAttached(argv, terminal)
}

// RunAttached runs a user's command as if in our place: on our streams, with
// our environment and signals. The code is the one that a shell would report.
// On a terminal Ctrl-C reaches the command by itself, and is not sent twice.
func RunAttached(argv []string, terminal bool) (code int, err error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	signals := interrupts(userSignals...)
	defer signal.Stop(signals)
	defer func(start time.Time) { // a user's arguments may hold secrets
		debug.Log("process", "path", argv[0], "exit", code, "took", time.Since(start))
	}(time.Now())
	if err := cmd.Start(); err != nil {
		return 127, err
	}
	go func() {
		for s := range signals {
			if typed := s == os.Interrupt || s == syscall.SIGQUIT; !typed || !terminal {
				_ = cmd.Process.Signal(s) // it may have ended
			}
		}
	}()
	_ = cmd.Wait() // the state below says how it ended
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal()), nil
	}
	return cmd.ProcessState.ExitCode(), nil
}
