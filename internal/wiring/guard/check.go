package guard

import (
	"cmp"
	"context"
	"flag"
	"os"
	"slices"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/shell"
)

// attempt is a commit that someone is about to make.
type attempt struct {
	own    settings.Globs
	strict bool
	// command is the git commit being run, if it can be seen.
	command shell.Git
	// byGit is set if a rebase, merge, cherry-pick or revert makes the commit.
	byGit bool
	// continued is that verb, if it was run with --continue.
	continued string
	// first is set for the first of the two hooks that a commit passes.
	first bool

	op      git.Operation
	changes []git.Change
}

func (g *guard) check(args []string) error {
	var a attempt
	hookArgs, err := g.Parse(args, func(flags *flag.FlagSet) {
		flags.BoolVar(&a.strict, "strict", false, "")
		flags.Func("own", "", func(glob string) error { a.own = append(a.own, glob); return a.own.Validate() })
	})
	if err != nil || cli.Allowed("all") {
		return err
	}
	g.failOpen(a.strict)
	if err := g.open(); err != nil {
		return err
	}
	callers := g.repo.Callers()
	if len(callers) > 0 {
		a.command = callers[0]
	}
	a.first = len(hookArgs) == 0 && os.Getenv("PRE_COMMIT_COMMIT_MSG_SOURCE") == ""
	// Where git cannot be seen, prepare-commit-msg may be serving one of its own commits.
	a.byGit = slices.ContainsFunc(callers, shell.Git.Replays) || len(callers) == 0 && g.repo.Index != "" && !a.first
	if at := slices.IndexFunc(callers, func(c shell.Git) bool { return c.Replays() && c.Continues() }); at >= 0 {
		a.continued = callers[at].Verb
	}
	refusal, err := g.judge(&a)
	if refusal != nil {
		return g.refuse("commit", refusal)
	}
	return err
}

// judge applies both rules to the commit that the index holds.
func (g *guard) judge(a *attempt) (*commitrule.Refusal, error) {
	var opErr, stagedErr error
	parallel.Do(func() { a.op, opErr = g.repo.Operation(context.TODO()) }, func() { a.changes, stagedErr = g.repo.Staged(context.TODO()) })
	if err := cmp.Or(opErr, stagedErr); err != nil {
		return nil, err
	}
	if !cli.Allowed("operation") {
		if refusal, err := g.judgeOperation(a); refusal != nil || err != nil {
			return refusal, err
		}
	}
	if cli.Allowed("foreign") || len(a.changes) == 0 {
		return nil, nil
	}
	return g.judgeEntries(a)
}
