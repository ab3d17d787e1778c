package guard

import (
	"cmp"
	"context"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/text"
)

// Harm is what a command would do to another live agent.
type Harm int

// The harms.
const (
	// Wipes removes their uncommitted changes, and Stashes puts them away.
	Wipes Harm = iota + 1
	Stashes
	// TakesStash takes or destroys a stash entry, and RemovesWorkTree a work tree, that holds their work.
	TakesStash
	RemovesWorkTree
	// Switches leaves their uncommitted changes on another branch.
	Switches
	RewritesCommit
)

// Threat is the refusal of a command.
type Threat struct {
	Harm Harm
	// Command is the step of the line that would do it, in the directory Dir.
	Command []string
	Dir     string
	// Top is the work tree that the paths start from.
	Top    string
	Losses []Loss
	// Instead does what was wanted to the caller's own work alone.
	Instead Command
}

// Loss is a path, a commit or a stash entry, and the agents whose work it holds.
type Loss struct {
	Path, Name string
	Owners     []journal.Owner
}

// rehearsal is one work tree as the earlier steps of a line leave it.
type rehearsal struct {
	ctx    context.Context
	repo   *git.Repo
	record *journal.Journal
	// staging has the steps that are yet to be played on a copy of the index.
	staging []step
	cleanUp func()
	// gone has the paths whose changes an earlier step takes away.
	gone map[string]bool
	// Each of these is set once it is not known what the earlier steps leave of that.
	blind, blindIndex, blindHead, blindStash bool
	// pushed counts the caller's new stash entries.
	pushed int
	// wrote is set once an earlier step may have written a file.
	wrote bool
	// fetched is set once one may have made a ref.
	fetched bool
}

// checkLine judges each step of a line on what the earlier ones leave. What cannot be worked out passes.
func checkLine(ctx context.Context, caller Caller, steps []step) *Threat {
	trees := map[string]*rehearsal{}
	of := func(top string) *rehearsal {
		if trees[top] == nil {
			repo := git.Open(top)
			trees[top] = &rehearsal{ctx: ctx, repo: repo, record: caller.Journal(repo), gone: map[string]bool{}, cleanUp: func() {}}
		}
		return trees[top]
	}
	defer func() {
		for _, r := range trees {
			r.cleanUp()
		}
	}()
	for i, s := range steps {
		var threat *Threat
		switch {
		case s.Has("--help", "-h"):
		case s.Verb == "" && text.Among(s.program(), "rm unlink mv"):
			threat = checkRemoval(s, of)
		case s.top == "":
			for _, r := range trees {
				r.blind = r.blind || s.Verb != ""
			}
		case s.Verb == "worktree":
			threat = checkWorkTree(s, of)
		default:
			threat = of(s.top).check(s, steps[max(i-1, 0)])
		}
		if threat != nil && !s.allow.Lifts("foreign") {
			debug.Log("command refused", "program", s.program(), "verb", s.Verb, "harm", threat.Harm)
			threat.Command, threat.Dir = s.argv, s.dir
			return threat
		}
		if threat != nil {
			for _, loss := range threat.Losses {
				of(threat.Top).gone[loss.Path] = true
			}
		}
		if s.top != "" {
			of(s.top).after(s)
		}
	}
	return nil
}

// check picks the rule for a git command that can cost another their work.
func (r *rehearsal) check(s, previous step) *Threat {
	if r.blind || s.Has("-p", "--patch", "--interactive", "--pathspec-from-file") && s.Verb != "apply" {
		return nil
	}
	switch {
	case s.Verb == "checkout" || s.Verb == "switch":
		return r.checkout(s)
	case s.Verb == "restore" && s.destroys():
		source := cmp.Or(s.Flags["-s"], s.Flags["--source"])
		if source == "" && s.Has("-S", "--staged") {
			source = "HEAD"
		}
		return r.restoring(s, source, s.Operands, s.Has("--overlay"))
	case s.Verb == "reset":
		return r.reset(s)
	case s.Verb == "clean":
		return r.clean(s)
	case s.Verb == "stash":
		return r.stash(s)
	case s.Verb == "apply" && s.destroys():
		return r.reverse(s, previous)
	case s.Verb == "rm" && s.destroys() && !s.Has("--cached", "-n", "--dry-run") && len(s.Operands) > 0:
		return r.wiping(Wipes, s, s.Operands, func(c git.Change) bool { return tracked(c) && files.Exists(r.repo.Path(c.Path)) })
	case s.Verb == "mv" && s.destroys() && !s.Has("-n", "--dry-run"):
		return r.removing(overwritten(s.dir, s.Operands, nil), false)
	case s.Replays() && s.destroys():
		return r.replay(s)
	case s.commits() && s.Amends():
		return r.rewriting("-1", "HEAD")
	}
	return nil
}

// after notes what a step leaves for the next.
func (r *rehearsal) after(s step) {
	movesHead := s.commits() || s.Replays() || s.isOurs("commit") || text.Among(s.Verb, "reset checkout switch bisect") && s.Dashes < 0 && len(s.Args) > 0
	r.blindHead = r.blindHead || movesHead
	r.blind = r.blind || s.isOurs("adopt") || s.commits() && s.allow.Lifts("foreign") || text.Among(s.Verb, "init update-index read-tree")
	r.fetched = r.fetched || text.Among(s.Verb, "fetch remote branch tag")
	r.wrote = r.wrote || s.Verb == "" && !text.Among(s.program(), "cd")
	if s.Stages() || text.Among(s.Verb, "reset restore") {
		r.staging = append(r.staging, s)
		r.blindIndex = r.blindIndex || slices.ContainsFunc(s.Operands, unknown) || !foreseeable(s.Git, s.dir) || s.Has("-p", "--patch", "-i", "--interactive")
	}
}

// index is the work tree with its index as the earlier steps leave it.
func (r *rehearsal) index() *git.Repo {
	if len(r.staging) > 0 && r.repo.Index == "" {
		trial, cleanUp, err := r.repo.WithCopyOfIndex()
		if debug.Dropped("copying the index", err); err != nil {
			r.staging, r.blindIndex = nil, true
			return r.repo
		}
		r.repo, r.cleanUp = trial, cleanUp
	}
	for ; len(r.staging) > 0; r.staging = r.staging[1:] {
		r.repo.In(r.staging[0].prefix).Rehearse(r.ctx, r.staging[0].Git)
	}
	return r.repo
}

// changes lists the uncommitted changes within a step's pathspecs that pass a test. A pathspec that is not known matches nothing.
func (r *rehearsal) changes(s step, specs []string, keep func(git.Change) bool) []git.Change {
	if slices.ContainsFunc(specs, unknown) {
		specs = append(slices.DeleteFunc(slices.Clone(specs), unknown), noPath)
	}
	changes, err := r.index().In(s.prefix).Status(r.ctx, specs...)
	debug.Dropped("listing what a command would touch", err)
	return slices.DeleteFunc(changes, func(c git.Change) bool { return r.gone[c.Path] || !keep(c) })
}

func tracked(c git.Change) bool { return c.Status != '?' }

func anyChange(git.Change) bool { return true }

// losses picks the changes that hold another live agent's work, unless one of the commits has that too.
func (r *rehearsal) losses(changes []git.Change, side journal.Side, commits ...string) (losses []Loss) {
	views, err := r.record.Views(r.ctx, changes, side)
	debug.Dropped("finding whose work a command would touch", err)
	for _, v := range views {
		owners := v.Owners()
		if v.Comparison != nil && (side == journal.Unstaged || commits != nil && len(foreign(owners)) > 0) {
			owners = writersIn(r.record, v, r.notIn(v.Path, commits))
		}
		if owners = foreign(owners); len(owners) > 0 && (v.Comparison != nil || side != journal.Unstaged || v.Writers != nil) {
			losses = append(losses, Loss{Path: v.Path, Owners: owners})
		}
	}
	return losses
}

// notIn tests whether a changed line is in none of the commits.
func (r *rehearsal) notIn(path string, commits []string) func(weave.Owned) bool {
	var versions []map[string]bool
	for _, commit := range commits {
		content, err := r.repo.Content(r.ctx, commit+":"+path, path)
		if lines := setOf(diff.Bare(content)); err == nil {
			versions = append(versions, lines)
		}
	}
	return func(l weave.Owned) bool {
		return !slices.ContainsFunc(versions, func(has map[string]bool) bool {
			return has[text.LF(l.Text)] == l.Added || !weave.IsText(l.Text) && l.Added
		})
	}
}

func writersIn(record *journal.Journal, v journal.View, counts func(weave.Owned) bool) (owners []journal.Owner) {
	seen := map[string]bool{}
	for _, l := range v.Lines() {
		if l.Telling && l.Sure() && !seen[l.Session] && counts(l) {
			if seen[l.Session] = true; !slices.Contains(owners, record.Owner(l.Session)) {
				owners = append(owners, record.Owner(l.Session))
			}
		}
	}
	return owners
}

func foreign(owners []journal.Owner) []journal.Owner {
	return slices.DeleteFunc(slices.Clone(owners), func(o journal.Owner) bool { return !o.Foreign || !o.Agent() })
}

// threat is nil if nothing would be lost. Instead discards the caller's part of the changes, or with none given of all.
func (r *rehearsal) threat(harm Harm, losses []Loss, changes []git.Change) *Threat {
	if losses == nil {
		return nil
	}
	t := &Threat{Harm: harm, Top: r.repo.Top, Losses: losses, Instead: Command{Args: []string{"handrail", "discard"}}}
	for _, c := range changes {
		t.Instead.Paths = append(t.Instead.Paths, c.Path)
	}
	return t
}

// wiping is for a step that puts the changes within its pathspecs back as HEAD has them.
func (r *rehearsal) wiping(harm Harm, s step, specs []string, keep func(git.Change) bool, commits ...string) *Threat {
	changes := r.changes(s, specs, keep)
	losses := r.losses(changes, journal.WorkTree, commits...)
	if specs == nil {
		changes = nil
	}
	return r.threat(harm, losses, changes)
}
