// Package cli turns flags into calls, and their results into words and exit
// codes. It decides nothing. Each binary has a package below this one, so that
// none pays at start-up for what only another needs.
package cli

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"runtime/debug"
	"strings"

	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/term"
)

// Version is a constant because pre-commit builds without -ldflags.
const Version = "0.1.0"

// ExitUsage is the exit code for a wrong command line.
const ExitUsage = 64

// Program is one run of one of the binaries.
type Program struct {
	term.Printer
	Help string
	// FaultCode is the exit code for our own fault or bad input.
	FaultCode int
}

// Exit is an error that has been reported already, and only sets the exit code.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit %d", int(e)) }

// Main runs main and turns its error or panic into a line and an exit code.
func (p *Program) Main(main func(context.Context) error) (code int) {
	defer func() {
		if cause := recover(); cause != nil {
			p.Say(term.Bad, "internal error: %v", cause)
			code = p.FaultCode
		}
	}()
	// Collecting garbage only costs time in a process that lives for milliseconds.
	debug.SetGCPercent(400)
	debug.SetMemoryLimit(64 << 20)
	err := main(context.Background())
	if exit, ok := errors.AsType[Exit](err); ok || err == nil {
		return int(exit)
	}
	p.Say(term.Bad, "%v", err)
	return p.FaultCode
}

// Usage reports a wrong command line.
func (p *Program) Usage(format string, args ...any) error {
	return p.Fail(ExitUsage, term.Message{Text: fmt.Sprintf(format, args...), Hints: []term.Hint{{Text: "see " + p.Program + " --help"}}})
}

// Fail prints a refusal or a failure, and sets the exit code.
func (p *Program) Fail(code int, message term.Message) error {
	p.Print(term.Bad, message)
	return Exit(code)
}

// Parse reads the flags that define declares, wherever they stand before "--",
// and returns the other arguments.
func (p *Program) Parse(args []string, define func(*flag.FlagSet)) (operands []string, err error) {
	flags := flag.NewFlagSet(p.Program, flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	version := flags.Bool("version", false, "")
	if define != nil {
		define(flags)
	}
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Print(p.Help)
			return nil, Exit(0)
		} else if err != nil {
			return nil, p.Usage("%s", strings.Replace(err.Error(), ": -", ": --", 1))
		}
		used := len(args) - flags.NArg()
		if flags.NArg() == 0 || used > 0 && args[used-1] == "--" {
			operands = append(operands, flags.Args()...)
			break
		}
		operands, args = append(operands, flags.Arg(0)), flags.Args()[1:]
	}
	if *version {
		fmt.Println(p.Program, Version)
		return nil, Exit(0)
	}
	return operands, nil
}

// Allowed reports whether HANDRAIL_ALLOW lifts the rule. "all" lifts every one.
func Allowed(rule string) bool { return guard.Allow(os.Getenv("HANDRAIL_ALLOW")).Lifts(rule) }
