package guard

import (
	"context"
	"os"
	"slices"

	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/ledger"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
)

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
	foreign := commitrule.Foreign(commit)
	if len(foreign) > 0 {
		g.releaseUncommitted(a, commit.Entries)
		foreign = commitrule.Foreign(commit)
	}
	if len(foreign) > 0 {
		return g.foreignRefusal(a, foreign), nil
	}
	if mixed := commitrule.Mixed(commit); mixed != nil && (a.first || a.command.Has("-n", "--no-verify")) {
		g.Say(term.Caution, "this commit mixes the work of several agents")
		g.List(g.grouped(mixed))
	}
	if len(commit.Own) == 0 && !g.ledger.Exists() {
		g.admitBlindness()
	}
	return nil, nil
}

func (g *guard) entries(a *attempt) (entries []commitrule.Entry, err error) {
	brought := map[string]bool{}
	if len(a.op.Merging)+len(a.op.Picking) > 0 {
		paths, err := g.repo.Brought(context.TODO(), a.op)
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
	if undone, _ := g.repo.Contains(context.TODO(), "ORIG_HEAD", "HEAD"); !undone {
		return
	}
	since, err := g.repo.StagedSince(context.TODO(), "ORIG_HEAD")
	differs := map[string]bool{}
	for _, c := range since {
		differs[c.Path], differs[c.OldPath] = true, true
	}
	for i, c := range a.changes {
		entries[i].Brought = entries[i].Brought || err == nil && !differs[c.Path]
	}
}

func (g *guard) evidence(path, head, staged string) ledger.Evidence {
	held := g.ledger.Claims(path)
	if held == nil {
		return ledger.Evidence{}
	}
	now := ledger.State{Head: head, Staged: staged}
	if slices.ContainsFunc(held, func(c ledger.Claim) bool { return c.Base != head }) {
		now.Modified, now.AtHead = g.modified(path), g.isAt(path, head)
	}
	return ledger.Weigh(held, now, g.ledger.Owner)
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
