package guard

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/text"
)

// rewriting is for a step that takes commits off the branch; args select them for git rev-list.
func (r *rehearsal) rewriting(args ...string) *Threat {
	if r.blindHead {
		return nil
	}
	commits, err := r.repo.Log(r.ctx, slices.Concat([]string{"--max-count=200"}, args, []string{"--"})...)
	if err == nil && len(commits) > 0 {
		err = r.repo.Describe(r.ctx, commits)
	}
	debug.Dropped("listing the commits that a command would rewrite", err)
	var losses []Loss
	for _, c := range commits {
		if maker := r.record.Maker(journal.CommitKey(cmp.Or(c.Parents...), c.Changes)); maker != nil && maker.Foreign {
			losses = append(losses, Loss{Name: "commit " + c.ID[:7], Owners: []journal.Owner{*maker}})
			for _, change := range c.Changes {
				losses = append(losses, Loss{Path: change.Path, Name: "commit " + c.ID[:7], Owners: []journal.Owner{*maker}})
			}
		}
	}
	if losses == nil {
		return nil
	}
	return &Threat{Harm: RewritesCommit, Top: r.repo.Top, Losses: losses, Instead: Command{Args: []string{"handrail", "commit", "-m", "MESSAGE"}}}
}

func (r *rehearsal) stash(s step) *Threat {
	verb, operands := s.subcommand(), s.Operands
	if verb != "" {
		operands = operands[1:]
	}
	if s.pushesStash() {
		if len(operands) == 0 || verb == "save" {
			operands = nil
		}
		takes := func(c git.Change) bool {
			if s.Has("-S", "--staged") {
				return inIndex(c)
			}
			return tracked(c) && (c.Unstaged || !s.Has("-k", "--keep-index")) || !tracked(c) && s.Has("-u", "--include-untracked", "-a", "--all")
		}
		if r.wrote || slices.ContainsFunc(operands, unknown) || len(r.changes(s, operands, takes)) > 0 {
			r.pushed++
		}
		return r.wiping(Stashes, s, operands, takes)
	}
	if !text.Among(verb, "pop drop clear branch") || r.blindStash {
		return nil
	}
	if verb == "branch" && len(operands) > 0 {
		operands = operands[1:]
	}
	at, err := strconv.Atoi(strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(cmp.Or(cmp.Or(operands...), "0"), "refs/"), "stash@{"), "}"))
	if err != nil || at < r.pushed && verb != "clear" {
		r.pushed, r.blindStash = max(r.pushed-1, 0), err != nil
		return nil
	}
	entries, err := r.repo.Stashes(r.ctx)
	debug.Dropped("listing the stash", err)
	var losses []Loss
	instead := gitOn(nil, "stash", "list")
	for n, entry := range slices.Backward(entries) {
		name, maker := fmt.Sprintf("stash@{%d}", n), r.record.Maker(entry.ID)
		if maker != nil && maker.Me {
			instead = gitOn(nil, "stash", strings.NewReplacer("clear", "drop", "branch", "pop").Replace(verb), name)
		}
		// Popping one's own entry gives others' lines in it back to them.
		if (n == at-r.pushed || verb == "clear") && (maker == nil || !maker.Me || verb == "drop" || verb == "clear") {
			losses = append(losses, r.stashed(entry, name, maker)...)
		}
	}
	r.blindStash = true
	if losses == nil {
		return nil
	}
	return &Threat{Harm: TakesStash, Top: r.repo.Top, Losses: losses, Instead: instead}
}

// stashed lists what a stash entry holds of other live agents: all of it if one made it, else the lines that they wrote and no longer have.
func (r *rehearsal) stashed(entry git.Commit, name string, maker *journal.Owner) (losses []Loss) {
	commits := []git.Commit{entry}
	if len(entry.Parents) > 2 { // the third holds the untracked files
		commits = append(commits, git.Commit{ID: entry.Parents[2]})
	}
	debug.Dropped("reading a stash entry", r.repo.Describe(r.ctx, commits))
	var changes []git.Change
	for _, c := range commits {
		changes = append(changes, c.Changes...)
	}
	if maker != nil && maker.Foreign {
		losses = append(losses, Loss{Name: name, Owners: []journal.Owner{*maker}})
		for _, change := range changes {
			losses = append(losses, Loss{Path: change.Path, Name: name, Owners: []journal.Owner{*maker}})
		}
		return losses
	}
	for _, record := range r.record.Siblings() {
		views, err := record.Stashed(r.ctx, changes)
		debug.Dropped("finding whose work a stash entry holds", err)
		for _, v := range slices.DeleteFunc(views, func(v journal.View) bool { return v.Comparison == nil }) {
			if owners := foreign(writersIn(record, v, func(l weave.Owned) bool { return !l.Present })); len(owners) > 0 {
				losses = append(losses, Loss{Path: v.Path, Name: name, Owners: owners})
			}
		}
	}
	return losses
}

// checkWorkTree is for git worktree remove --force.
func checkWorkTree(s step, of func(top string) *rehearsal) *Threat {
	if s.subcommand() != "remove" || len(s.Operands) != 2 || !s.Has("-f", "--force") {
		return nil
	}
	for _, other := range git.Open(s.top).WorkTrees() {
		if other.Top == files.Real(files.From(s.dir, s.Operands[1])) || strings.HasSuffix(filepath.ToSlash(other.Top), "/"+s.Operands[1]) {
			if threat := of(other.Top).wiping(RemovesWorkTree, step{}, nil, anyChange); threat != nil {
				threat.Instead = gitOn(nil, "worktree", "list")
				return threat
			}
		}
	}
	return nil
}

// recordMade notes the stash entries that a line has made and, where no hook of git's saw them, its commits.
func recordMade(ctx context.Context, caller Caller, steps []step, started time.Time, unhooked bool) (err error) {
	for _, s := range steps {
		var made []git.Commit
		var listErr error
		switch {
		case s.top == "":
			continue
		case s.pushesStash():
			made, listErr = git.Open(s.top).Stashes(ctx)
		case s.commits() && unhooked:
			if made, listErr = git.Open(s.top).Log(ctx, "-1", "--ignore-missing", "HEAD", "--"); len(made) > 0 {
				listErr = git.Open(s.top).Describe(ctx, made)
			}
		}
		if err = cmp.Or(err, listErr); len(made) == 0 || made[0].Time < started.Unix() {
			continue
		}
		record, key := caller.Journal(git.Open(s.top)), made[0].ID
		if s.commits() {
			key = journal.CommitKey(cmp.Or(made[0].Parents...), made[0].Changes)
		}
		if record.Maker(key) == nil {
			err = cmp.Or(err, record.Make(key))
		}
	}
	return err
}
