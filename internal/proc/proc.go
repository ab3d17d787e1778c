// Package proc is the only place that starts a process.
package proc

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
)

// OutputLimit keeps a tool that prints without end from exhausting memory.
const OutputLimit = 64 << 20

// Command is a program to run, with no shell in between.
type Command struct {
	Path  string
	Args  []string
	Dir   string
	Env   []string // added to ours, less git's hook variables
	Stdin string
	// In, Out and Err, if set, take the place of Stdin and of the result's Stdout and Stderr.
	In, Out, Err *os.File
	// Graceful lets the program clean up when we are interrupted.
	Graceful bool
	// Foreground leaves it in our process group, where it can use the terminal.
	Foreground bool
}

// Result is how a program ended. Code is -1 after a signal.
type Result struct {
	Stdout, Stderr string
	Code           int
	State          string // "exit status 2", "signal: killed"
}

// Run waits for the program. An exit code is no error; failing to start is,
// and so is the end of ctx, which kills the whole process group.
func Run(ctx context.Context, command Command) (Result, error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	stdout, stderr := &limitedBuffer{stop: stop}, &limitedBuffer{stop: stop}
	cmd := exec.CommandContext(ctx, command.Path, command.Args...)
	cmd.Dir, cmd.Stdout, cmd.Stderr = command.Dir, stdout, stderr
	cmd.Env = append(slices.DeleteFunc(cmd.Environ(), withheld), command.Env...)
	if command.Stdin != "" {
		cmd.Stdin = strings.NewReader(command.Stdin)
	}
	if command.In != nil {
		cmd.Stdin = command.In
	}
	if command.Err != nil {
		cmd.Stderr = command.Err
	}
	if command.Out != nil {
		cmd.Stdout = command.Out
	}
	if !command.Foreground {
		isolate(cmd)
	}
	cmd.Cancel = func() error { return end(cmd.Process, command.Graceful) }
	// A daemon that the program leaves behind may hold the pipes open.
	cmd.WaitDelay = time.Second
	start := time.Now()
	err := children.run(cmd, command.Graceful)
	debug.Log("process", "path", command.Path, "args", command.Args, "dir", command.Dir, "exit", cmd.ProcessState.ExitCode(), "took", time.Since(start))
	if ctx.Err() != nil && (err != nil || errors.Is(context.Cause(ctx), files.ErrTooLarge)) {
		return Result{}, context.Cause(ctx)
	}
	if cmd.ProcessState == nil {
		return Result{}, fmt.Errorf("could not start: %w", cmp.Or(errors.Unwrap(err), err))
	}
	return Result{stdout.content.String(), stderr.content.String(), cmd.ProcessState.ExitCode(), cmd.ProcessState.String()}, nil
}

// withheld picks the variables that git sets for its hooks, which would point a
// child's own git commands at the commit being made, and those that force colour.
func withheld(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	switch name {
	case "GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_IMPLICIT_WORK_TREE",
		"GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_REFLOG_ACTION",
		"GIT_LITERAL_PATHSPECS", "GIT_GLOB_PATHSPECS", "GIT_NOGLOB_PATHSPECS", "GIT_ICASE_PATHSPECS", "FORCE_COLOR", "CLICOLOR_FORCE":
		return true
	}
	return false
}

// Installed reports whether a program is on PATH.
func Installed(name string) bool {
	_, err := exec.LookPath(name)
	return err == nil
}

type limitedBuffer struct {
	content bytes.Buffer
	stop    context.CancelCauseFunc
}

func (b *limitedBuffer) Write(chunk []byte) (int, error) {
	if b.content.Len()+len(chunk) > OutputLimit {
		b.stop(fmt.Errorf("printed output %w of %d MiB", files.ErrTooLarge, OutputLimit>>20))
		return 0, os.ErrClosed
	}
	return b.content.Write(chunk)
}

// Batches splits arguments so that each part fits on a command line.
func Batches(args []string) (batches [][]string) {
	limit := 200_000
	if runtime.GOOS == "windows" {
		limit = 6_000 // npm's shims run in cmd.exe
	}
	size := limit
	for _, arg := range args {
		if size += len(arg) + 9; size > limit {
			batches, size = append(batches, nil), len(arg)
		}
		batches[len(batches)-1] = append(batches[len(batches)-1], arg)
	}
	return batches
}
