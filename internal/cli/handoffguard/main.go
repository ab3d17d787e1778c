// Package handoffguard is the command line of handoff-guard.
package handoffguard

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/cli/owners"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/settings"
)

const help = `Keeps the workers in one checkout from committing each other's work.

usage: handoff-guard [check] [--own GLOB]... [--strict]
           refuse a commit with someone else's entries, or in the middle of an operation
       handoff-guard record [--strict]
           note who wrote, staged or rebases: from an agent's event, or from git's hooks
       handoff-guard status [--json]
           list the changed paths by owner
       handoff-guard adopt PATH...
           take changes over

       handoff-guard handoff-path LANE [--create]
           print the path of the lane's handoff; --create brings it up to date first
       handoff-guard write-handoff LANE (--whole FILE | --prepend FILE) --expect-digest SHA256
                     (--subject TEXT | --subject-file FILE) [--no-push]
           write, commit and push it; prints its path and new digest
       handoff-guard note ISSUE --reason REASON [--base REV]
           print a note for .agent/handoff/ISSUE.md
       handoff-guard verify-note ISSUE [--base REV] [--json]
           check that the committed note names the last work commit

       handoff-guard lock NAME [--pid PID] [-- COMMAND...]
           take a lock for this session, or for one command
       handoff-guard unlock NAME [--pid PID] [--force]

HANDRAIL_ALLOW=operation,foreign lifts either rule of check for one command.

exit:  0 allowed or done, 2 refused, 1 our fault, 64 usage
       write-handoff: 3 pushed but not confirmed, 6 not pushed, 7 the digest moved
`

const (
	exitFault       = 1
	exitRefused     = 2
	exitUnconfirmed = 3
	exitNotPushed   = 6
	exitDigestMoved = 7
)

// Main runs the program and returns its exit code.
func Main(args []string) int {
	p := &cli.Program{Help: help, FaultCode: exitFault}
	p.Program = "handoff-guard"
	return p.Main(func(ctx context.Context) error { return dispatch(ctx, p, args) })
}

func dispatch(ctx context.Context, p *cli.Program, args []string) error {
	verbs := map[string]func(context.Context, *cli.Program, []string) error{
		"check": check, "record": record, "status": owners.Status, "adopt": owners.Adopt,
		"handoff-path": handoffPath, "write-handoff": writeHandoff, "note": note, "verify-note": verifyNote,
		"lock": takeLock, "unlock": unlock,
	}
	switch {
	case len(args) > 0 && verbs[args[0]] != nil:
		return verbs[args[0]](ctx, p, args[1:])
	case len(args) == 1 && args[0] == "help":
		return check(ctx, p, []string{"--help"})
	case len(args) == 0, strings.HasPrefix(args[0], "-"), strings.Contains(args[0], "MSG") && files.Exists(args[0]):
		return check(ctx, p, args)
	}
	return p.Usage("unknown command %q; the nearest is %q", args[0], settings.Nearest(args[0], slices.Sorted(maps.Keys(verbs))))
}
