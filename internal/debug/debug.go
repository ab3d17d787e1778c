// Package debug logs each decision and each process when HANDRAIL_DEBUG names
// a file, or is 1 for stderr. Nobody gives it a file's content, a tool's
// output or an agent's command line: all three may hold secrets.
package debug

import (
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync"
)

// logger is nil while the log is off.
var logger = sync.OnceValue(func() *slog.Logger {
	out := os.Stderr
	switch target := os.Getenv("HANDRAIL_DEBUG"); target {
	case "", "0":
		return nil
	case "1":
	default:
		var err error
		if out, err = os.OpenFile(target, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600); err != nil {
			fmt.Fprintf(os.Stderr, "handrail: cannot write to HANDRAIL_DEBUG: %q\n", err)
			return nil
		}
	}
	return slog.New(slog.NewTextHandler(out, nil)).With("program", filepath.Base(os.Args[0]), "pid", os.Getpid())
})

// On spares a hot loop the cost of Log's arguments.
func On() bool { return logger() != nil }

// Log writes one line. args are keys and values, as for slog.
func Log(message string, args ...any) {
	if log := logger(); log != nil {
		log.Info(message, args...)
	}
}

// Dropped logs an error that the caller can do without, if there is one.
func Dropped(doing string, err error) {
	if err != nil {
		Log("dropped error", "doing", doing, "error", err)
	}
}
