// Package guard is the handoff-guard program: one file for each verb.
package guard

import (
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/ledger"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/term"
)

const help = `Keeps the workers in one checkout from committing each other's work.

usage: handoff-guard [check] [--own GLOB]... [--strict]
           refuse a commit with someone else's entries, or in the middle of an operation
       handoff-guard record [--strict]
           note who wrote, staged or rebases: from an agent's event, or from git's hooks
       handoff-guard status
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
	exitFault   = 1
	exitRefused = cli.Exit(2)
)

type guard struct {
	cli.Program
	repo   *git.Repo
	ledger *ledger.Ledger
	// dir is where the caller is, which for a hook is not where it runs.
	dir string
	// eventStart is set while an agent waits.
	eventStart time.Time
}

// Main runs the program and returns its exit code.
func Main(args []string) int {
	g := newGuard()
	return g.Main(func(context.Context) error { return g.dispatch(args) })
}

func newGuard() *guard {
	g := &guard{}
	g.Program.Program, g.Help, g.FaultCode = "handoff-guard", help, exitFault
	return g
}

func (g *guard) dispatch(args []string) error {
	verbs := map[string]func([]string) error{
		"check": g.check, "record": g.record, "status": g.status, "adopt": g.adopt,
		"handoff-path": g.handoffPath, "write-handoff": g.writeHandoff, "note": g.note, "verify-note": g.verifyNote,
		"lock": g.lock, "unlock": g.unlock,
	}
	switch {
	case len(args) > 0 && verbs[args[0]] != nil:
		return verbs[args[0]](args[1:])
	case len(args) == 1 && args[0] == "help":
		return g.check([]string{"--help"})
	case len(args) == 0, strings.HasPrefix(args[0], "-"), strings.Contains(args[0], "MSG") && files.Exists(args[0]):
		return g.check(args)
	}
	return g.Usage("unknown command %q; the nearest is %q", args[0], settings.Nearest(args[0], slices.Sorted(maps.Keys(verbs))))
}

// failOpen keeps a fault of ours from standing in the way of a hook's caller.
func (g *guard) failOpen(strict bool) {
	if !strict {
		g.FaultCode = 0
	}
}

// open finds the repository that the process is in.
func (g *guard) open() (err error) {
	repo, err := git.ForCommit()
	if err != nil {
		return err
	}
	g.use(repo, session.Current("", ""))
	if !g.ledger.Me.Agent() && os.Getenv("GEMINI_CLI") != "" {
		g.ledger.Recognize("gemini") // its shell has no session id
	}
	if g.dir, err = files.WorkDir(); g.dir == repo.Top && repo.Index != "" {
		g.dir = repo.Path(os.Getenv("GIT_PREFIX"))
	}
	return err
}

func (g *guard) use(repo *git.Repo, me session.Session) {
	g.repo, g.ledger = repo, ledger.Open(repo.Dir, me, func(err error) { g.Say(term.Caution, "%v", err) })
}

func (g *guard) settings() (settings.Settings, error) {
	s, warnings, err := settings.Load(g.repo.Top)
	for _, warning := range warnings {
		g.Say(term.Caution, "%s", warning)
	}
	return s, err
}

func (g *guard) refuse(action string, refusal *commitrule.Refusal) error {
	g.Say(term.Bad, "refusing to %s: %s", action, refusal.Reason)
	g.List(refusal.Items)
	for _, hint := range refusal.Hints {
		g.Hint("%s", hint)
	}
	return exitRefused
}
