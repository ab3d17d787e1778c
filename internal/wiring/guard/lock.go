package guard

import (
	"errors"
	"flag"
	"os"
	"slices"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/lock"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
)

func (g *guard) namedLock(verb string, args []string, define func(*flag.FlagSet)) (held lock.Lock, err error) {
	var pid int
	names, err := g.Parse(args, func(flags *flag.FlagSet) { flags.IntVar(&pid, "pid", 0, ""); define(flags) })
	if err != nil {
		return held, err
	} else if len(names) != 1 || names[0] == "" {
		return held, g.Usage("%s needs one name", verb)
	}
	if err := g.open(); err != nil {
		return held, err
	}
	me := g.ledger.Me
	if pid != 0 {
		var running bool
		if me.Process, running = session.Identify(pid); !running && verb == "lock" {
			return held, g.Usage("--pid %d is not a running process", pid)
		}
	}
	return lock.New(g.repo.CommonDir(), names[0], me), nil
}

func (g *guard) lock(args []string) error {
	var command []string
	if at := slices.Index(args, "--"); at >= 0 {
		if args, command = args[:at], args[at+1:]; len(command) == 0 {
			return g.Usage("a command must follow --")
		}
	}
	lock, err := g.namedLock("lock", args, func(*flag.FlagSet) {})
	if err != nil {
		return err
	} else if command == nil {
		return g.refuseIfHeld(lock.Take())
	}
	release, err := lock.Borrow(0)
	if err != nil {
		return g.refuseIfHeld(err)
	}
	defer release()
	code, err := proc.RunAttached(command, term.IsTerminal(os.Stdin))
	if err != nil {
		g.Say(term.Bad, "%v", err)
	}
	return cli.Exit(code)
}

func (g *guard) unlock(args []string) error {
	var force bool
	lock, err := g.namedLock("unlock", args, func(flags *flag.FlagSet) { flags.BoolVar(&force, "force", false, "") })
	if err != nil {
		return err
	}
	return g.refuseIfHeld(lock.Release(force))
}

func (g *guard) refuseIfHeld(err error) error {
	held, ok := errors.AsType[*lock.Held](err)
	if !ok {
		return err
	}
	g.Say(term.Bad, "%v", held)
	g.Hint("try again later or, if you are sure that its work has stopped: handoff-guard unlock --force -- %s", shell.Join(held.Name))
	return exitRefused
}
