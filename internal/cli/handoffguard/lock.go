package handoffguard

import (
	"context"
	"errors"
	"flag"
	"os"
	"slices"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/cli/owners"
	"github.com/handrail/handrail/internal/lock"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
)

func namedLock(p *cli.Program, verb string, args []string, define func(*flag.FlagSet)) (named lock.Lock, err error) {
	var pid int
	names, err := p.Parse(args, func(flags *flag.FlagSet) { flags.IntVar(&pid, "pid", 0, ""); define(flags) })
	if err != nil {
		return named, err
	} else if len(names) != 1 || names[0] == "" {
		return named, p.Usage("%s needs one name", verb)
	}
	c, err := owners.Locate(p)
	if err != nil {
		return named, err
	}
	me := c.Caller.Session
	if pid != 0 {
		var running bool
		if me.Process, running = session.Identify(pid); !running && verb == "lock" {
			return named, p.Usage("--pid %d is not a running process", pid)
		}
	}
	return lock.New(c.Repo.CommonDir(), names[0], me), nil
}

func takeLock(_ context.Context, p *cli.Program, args []string) error {
	var command []string
	if at := slices.Index(args, "--"); at >= 0 {
		if args, command = args[:at], args[at+1:]; len(command) == 0 {
			return p.Usage("a command must follow --")
		}
	}
	named, err := namedLock(p, "lock", args, func(*flag.FlagSet) {})
	if err != nil {
		return err
	} else if command == nil {
		return refuseIfHeld(p, named.Take())
	}
	release, err := named.Borrow(0)
	if err != nil {
		return refuseIfHeld(p, err)
	}
	defer release()
	code, err := proc.RunAttached(command, term.IsTerminal(os.Stdin))
	if err != nil {
		p.Say(term.Bad, "%v", err)
	}
	return cli.Exit(code)
}

func unlock(_ context.Context, p *cli.Program, args []string) error {
	var force bool
	named, err := namedLock(p, "unlock", args, func(flags *flag.FlagSet) { flags.BoolVar(&force, "force", false, "") })
	if err != nil {
		return err
	}
	return refuseIfHeld(p, named.Release(force))
}

func refuseIfHeld(p *cli.Program, err error) error {
	held, ok := errors.AsType[*lock.Held](err)
	if !ok {
		return err
	}
	return fail(p, exitRefused, held.Error(), term.Hint{
		Text:    "try again later or, if you are sure that its work has stopped",
		Command: shell.Join("handoff-guard", "unlock", "--force", "--", held.Name),
	})
}

func fail(p *cli.Program, code int, text string, hints ...term.Hint) error {
	return p.Fail(code, term.Message{Text: text, Hints: hints})
}
