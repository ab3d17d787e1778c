package guard

import (
	"cmp"
	"flag"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/claims"
	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/decision/lineage"
	"github.com/handrail/handrail/internal/decision/settings"
	"github.com/handrail/handrail/internal/decision/shell"
	"github.com/handrail/handrail/internal/edge/cli"
	"github.com/handrail/handrail/internal/edge/git"
	"github.com/handrail/handrail/internal/edge/parallel"
	"github.com/handrail/handrail/internal/edge/state"
	"github.com/handrail/handrail/internal/edge/term"
	"github.com/handrail/handrail/internal/wiring/project"
)

// attempt is a commit that someone is about to make.
type attempt struct {
	own    settings.Globs
	strict bool
	// command is the git commit being run, if it can be seen.
	command lineage.Git
	// byGit is set if a rebase, merge, cherry-pick or revert makes the commit.
	byGit bool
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
	callers := project.GitCallers(g.repo)
	if len(callers) > 0 {
		a.command = callers[0]
	}
	a.first = len(hookArgs) == 0 && os.Getenv("PRE_COMMIT_COMMIT_MSG_SOURCE") == ""
	// Where git cannot be seen, prepare-commit-msg may be serving one of its own commits.
	a.byGit = slices.ContainsFunc(callers, lineage.Git.Replays) || len(callers) == 0 && g.repo.Index != "" && !a.first
	refusal, err := g.judge(&a)
	if refusal != nil {
		return g.refuse("commit", refusal)
	}
	return err
}

// judge applies both rules to the commit that the index holds.
func (g *guard) judge(a *attempt) (*commitrule.Refusal, error) {
	var opErr, stagedErr error
	parallel.Do(func() { a.op, opErr = g.repo.Operation() }, func() { a.changes, stagedErr = g.repo.Staged() })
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

func (g *guard) judgeOperation(a *attempt) (refusal *commitrule.Refusal, err error) {
	s := commitrule.Situation{
		Operation: a.op.Verb, Applying: a.op.Applying, Sequencing: a.op.Sequencing,
		// For a commit that became empty, git itself suggests git commit --allow-empty.
		Invited: a.op.Paused || len(a.changes) == 0 && a.command.Has("--allow-empty") && !a.command.Amends() && len(a.op.Picking) > 1,
		ByGit:   a.byGit, ByAgent: g.ledger.Me.Agent(), ByPathspec: g.repo.ByPathspec(), Amends: a.command.Amends(), Strict: a.strict,
	}
	if a.op.RebasedFrom != "" {
		if rebaser, known := g.ledger.Rebaser(a.op.RebasedFrom); known {
			s.Rebaser = &rebaser
		}
	} else if incoming := slices.Concat(a.op.Merging, a.op.Picking); len(incoming) > 0 && !a.byGit {
		if s.Marked, err = g.withNewMarkers(incoming); err != nil {
			return nil, err
		}
	}
	if refusal = commitrule.Operation(s); refusal != nil && (s.Rebaser == nil || s.Rebaser.Me || !s.ByAgent) {
		again := commitAgain(a.command)
		if a.command.Verb == "commit" && len(a.command.Operands) > 0 {
			again += " -- " + shell.Join(a.command.Operands...)
		}
		refusal.Hints = append(refusal.Hints, "or, if you do mean to commit here: HANDRAIL_ALLOW=operation "+again)
	}
	return refusal, nil
}

// withNewMarkers lists the staged files that have more conflict markers than
// HEAD or any incoming commit gives them.
func (g *guard) withNewMarkers(incoming []string) (paths []string, err error) {
	changes, err := g.repo.StagedMatching("^(<<<<<<<|>>>>>>>) ")
	for _, c := range changes {
		if c.Blob == "" || strings.Contains(c.Path, "\n") {
			continue
		}
		versions := []string{c.Blob, c.OldBlob}
		for _, commit := range incoming {
			versions = append(versions, commit+":"+c.Path)
			if len(g.repo.Parents()) == 1 {
				versions = append(versions, commit+"^:"+c.Path) // what a revert brings back
			}
		}
		contents, err := g.repo.RawContents(versions)
		if err != nil {
			return nil, err
		}
		markers := func(content string) int {
			return min(strings.Count("\n"+content, "\n<<<<<<< "), strings.Count(content, "\n>>>>>>> "))
		}
		if !slices.ContainsFunc(contents[1:], func(old string) bool { return markers(old) >= markers(contents[0]) }) {
			paths = append(paths, g.show(c.Path))
		}
	}
	return paths, err
}

func (g *guard) judgeEntries(a *attempt) (*commitrule.Refusal, error) {
	s, err := g.settings()
	if err != nil && a.strict {
		return nil, err
	} else if err != nil {
		g.Say(term.Caution, "going on with the default settings: %v", err)
	}
	commit := commitrule.Commit{
		Own: a.own, ByAgent: g.ledger.Me.Agent(),
		Gathers: a.byGit || len(a.op.Merging) > 0 || a.op.Unnamed || a.op.Unborn,
	}
	if commit.Own == nil {
		commit.Own = s.Guard.Own
	}
	if commit.Entries, err = g.entries(a); err != nil {
		return nil, err
	}
	if len(commitrule.Foreign(commit)) > 0 {
		g.releaseUncommitted(a, commit.Entries)
	}
	if foreign := commitrule.Foreign(commit); len(foreign) > 0 {
		return g.foreignRefusal(a, foreign), nil
	}
	if mixed := commitrule.Mixed(commit); mixed != nil && (a.first || a.command.Has("-n", "--no-verify")) {
		g.Say(term.Caution, "this commit mixes the work of several agents")
		for _, line := range g.grouped(mixed) {
			g.Item(line)
		}
	}
	if len(commit.Own) == 0 && !g.ledger.Exists() {
		g.admitBlindness()
	}
	return nil, nil
}

func (g *guard) entries(a *attempt) (entries []commitrule.Entry, err error) {
	brought := map[string]bool{}
	if len(a.op.Merging)+len(a.op.Picking) > 0 {
		paths, err := g.repo.Brought(a.op)
		if err != nil {
			return nil, err
		}
		for _, path := range paths {
			brought[path] = true
		}
	}
	for _, c := range a.changes {
		evidence := g.evidence(c.Path, c.OldBlob, c.Blob)
		// Where git names no source, all that nobody is known to have staged is its own.
		unclaimed := evidence.Stager == nil && (a.byGit || a.op.Unnamed && evidence.Writers == nil)
		entries = append(entries, commitrule.Entry{Path: c.Path, Deleted: c.Status == 'D', Brought: brought[c.Path] || unclaimed, Evidence: evidence})
	}
	return entries, nil
}

// releaseUncommitted marks as nobody's the entries that git reset took back
// out of commits: their claims ended when those were made.
func (g *guard) releaseUncommitted(a *attempt, entries []commitrule.Entry) {
	if undone, _ := g.repo.Contains("ORIG_HEAD", "HEAD"); !undone {
		return
	}
	since, err := g.repo.StagedSince("ORIG_HEAD")
	differs := map[string]bool{}
	for _, c := range since {
		differs[c.Path], differs[c.OldPath] = true, true
	}
	for i, c := range a.changes {
		entries[i].Brought = entries[i].Brought || err == nil && !differs[c.Path]
	}
}

func (g *guard) evidence(path, head, staged string) claims.Evidence {
	held := g.ledger.Claims(path)
	if held == nil {
		return claims.Evidence{}
	}
	now := claims.State{Head: head, Staged: staged}
	if slices.ContainsFunc(held, func(c claims.Claim) bool { return c.Base != head }) && !g.isAt(path, head) {
		now.Modified = g.modified(path)
	}
	return claims.Weigh(held, now, g.ledger.Owner)
}

func (g *guard) modified(path string) int64 {
	if info, err := os.Lstat(g.repo.Path(path)); err == nil {
		return info.ModTime().UnixNano()
	}
	return 0
}

func (g *guard) admitBlindness() {
	if first, _ := state.InGit(g.repo.CommonDir()).Once("told-no-ledger"); first {
		g.Say(term.Caution, "nothing records who stages what in this clone, so another session's staged entries cannot be caught")
		g.Hint("run handrail install, or name your paths with --own GLOB (said once)")
	}
}
