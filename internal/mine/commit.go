package mine

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
)

// Another handrail commit may be waiting for its hooks, or for its message.
const (
	commitWait = 10 * time.Minute
	attempts   = 8
)

// Commit is a request to commit the caller's changes.
type Commit struct {
	Request
	// Options are git commit's.
	Options []string
	// Hides is set if a hook runner takes unstaged work out of the tree.
	Hides bool
}

// Committed is what came of it, also after an error.
type Committed struct {
	// Left has what is still uncommitted in the files that were committed, and what is only likely the caller's.
	Left []File
	// Restored has the files that a hook runner did not put back whole.
	Restored []string
}

// InProgress is the error for a git operation that a commit of some changes would end half done.
type InProgress struct{ Verb string }

func (e InProgress) Error() string { return "a git " + e.Verb + " is in progress" }

// errMoved means that another commit landed while ours was being made.
var errMoved = errors.New("HEAD keeps moving: other commits land faster than this one can be made")

// Run commits through the repository's hooks, and leaves the work tree as it is.
func (c Commit) Run(ctx context.Context) (result Committed, err error) {
	unlock, err := c.Journal.Lock("commit", commitWait)
	if err != nil {
		return result, err
	}
	defer unlock()
	var paths []string
	for try := 1; ; try++ {
		if paths, err = c.attempt(ctx, &result); !errors.Is(err, errMoved) || try == attempts {
			break
		}
		debug.Log("HEAD moved", "try", try)
	}
	if err == nil || errors.Is(err, ErrNothing) {
		result.Left = c.left(ctx, paths)
	}
	return result, err
}

func (c Commit) attempt(ctx context.Context, result *Committed) (paths []string, err error) {
	head, err := c.Repo.Commit(ctx, "HEAD")
	if err != nil {
		return nil, err
	}
	moved := func() bool { now, err := c.Repo.Commit(ctx, "HEAD"); return err == nil && now != head }
	op, opErr := c.Repo.Operation(ctx)
	views, err := c.views(ctx)
	parts, knotted := c.parts(views)
	switch {
	case cmp.Or(opErr, err) != nil:
		return nil, cmp.Or(opErr, err)
	case moved():
		return nil, errMoved
	case len(op.Merging)+len(op.Picking) > 0 && op.Verb != "" && !op.Paused || slices.ContainsFunc(views, func(v journal.View) bool { return v.Status == 'U' }):
		return nil, InProgress{cmp.Or(op.Verb, "merge")}
	case knotted != nil:
		return nil, knotted
	case parts == nil:
		return nil, ErrNothing
	}
	index, cleanUp, entries, err := compose(ctx, c.Repo, head, parts)
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	shared, err := stage(ctx, c.Request, parts, entries)
	if err != nil {
		return nil, err
	}
	var made git.Commit
	if moved() {
		err = errMoved
	} else if err = c.throughHooks(ctx, index, entries, result); err == nil {
		made, err = c.find(ctx, index, head)
	} else if moved() {
		err = errMoved
	}
	if err != nil {
		debug.Dropped("putting the index back", shared.undo(ctx))
		return nil, err
	}
	if err := shared.settle(ctx, made); err != nil {
		return nil, fmt.Errorf("committed, but the index may lack what the hooks changed: %w", err)
	}
	return slices.Collect(maps.Keys(entries)), nil
}

func (c Commit) throughHooks(ctx context.Context, index *git.Repo, entries map[string]git.Entry, result *Committed) (err error) {
	commit := func() { err = index.In(c.Prefix).CommitIndex(ctx, c.Options) }
	if !c.Hides {
		commit()
		return err
	}
	take := c.takes()
	restored, hidingErr := c.Journal.WhileHidden(ctx, func(path string, by weave.Author) bool { _, in := entries[path]; return in && take(by) }, commit)
	result.Restored = append(result.Restored, restored...)
	return cmp.Or(err, hidingErr)
}

// find returns the commit that git made. If another slipped in before git
// began, ours would undo it, and is taken back while it is still the last.
func (c Commit) find(ctx context.Context, index *git.Repo, head string) (git.Commit, error) {
	args := []string{"--first-parent", "HEAD"}
	if head != "" {
		args = append(args, "^"+head)
	}
	commits, err := c.Repo.Log(ctx, args...)
	if err != nil || len(commits) == 0 {
		return git.Commit{}, cmp.Or(err, errors.New("the commit is no longer on this branch"))
	}
	first := commits[len(commits)-1:]
	if len(commits) > 1 {
		tree, err := index.Tree(ctx)
		is := func(commit git.Commit) bool {
			its, _ := c.Repo.TreeOf(ctx, commit.ID)
			return err == nil && its == tree
		}
		if last := commits[0]; !is(first[0]) && is(last) {
			return git.Commit{}, cmp.Or(c.Repo.MoveRef(ctx, "HEAD", last.Parents[0], "handrail: another commit came first", last.ID), errMoved)
		} else if !is(first[0]) && slices.ContainsFunc(commits, is) {
			return git.Commit{}, errors.New("committed, but another commit came first and this one may undo it: see git log -p")
		}
	}
	err = c.Repo.Describe(ctx, first)
	return first[0], err
}
