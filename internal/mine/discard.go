package mine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
)

// Discarded is what came of a discard.
type Discarded struct {
	// ID restores the Paths. It is "" if there was nothing to save, as for a staged deletion of a file that is still there.
	ID    string
	Paths []string
	// Left has what is still uncommitted in those files, and what is only likely the caller's.
	Left []File
}

// Discard undoes exactly the caller's uncommitted changes, staged ones too, and saves them first.
func Discard(ctx context.Context, req Request) (result Discarded, err error) {
	unlock, err := req.Journal.Lock("commit", commitWait)
	if err != nil {
		return result, err
	}
	defer unlock()
	views, err := req.views(ctx)
	if err != nil {
		return result, err
	}
	undone, err := req.without(ctx, views)
	if err != nil {
		return result, err
	}
	var old, next []weave.File
	for _, u := range undone {
		if u.Target.Digest != "" || u.next.Digest != "" {
			return result, fmt.Errorf("nothing was discarded: %s is too large to be saved first; name the other paths, or use git", u.Path)
		} else if u.Status == 'U' {
			return result, InProgress{"merge"}
		}
		old, next, result.Paths = append(old, u.Target), append(next, u.next), append(result.Paths, u.Path)
	}
	unstaged, err := req.staged(ctx, views)
	var onlyStaged []git.Change
	for _, c := range unstaged {
		if result.Paths = append(result.Paths, c.Path); c.Unstaged && c.Blob != "" {
			onlyStaged = append(onlyStaged, c)
		}
	}
	slices.Sort(result.Paths)
	if result.Paths = slices.Compact(result.Paths); err == nil && (old != nil || onlyStaged != nil) {
		result.ID, err = req.Journal.Discard(ctx, old, next, onlyStaged)
	}
	// The index goes last, once all is saved: after a kill, the next run finds the changes there.
	if err == nil && unstaged != nil {
		before, after := map[string]git.Entry{}, map[string]git.Entry{}
		for _, c := range unstaged {
			before[c.Path], after[c.Path] = c.New(), c.Old()
		}
		err = (&staging{repo: req.Repo}).swap(ctx, after, func(path string, now git.Entry) bool { return now == before[path] })
	}
	if err == nil {
		result.Left = req.left(ctx, result.Paths)
	}
	return result, err
}

// staged lists the index entries that hold the caller's changes, each as a change to the entry that lacks them.
func (r Request) staged(ctx context.Context, changed []journal.View) (unstaged []git.Change, err error) {
	var staged []git.Change
	for _, v := range changed {
		if v.New() != v.Old() && v.Status != 'U' {
			staged = append(staged, v.Change)
		}
	}
	views, err := r.Journal.Views(ctx, staged, journal.Index)
	take, entries := r.takes(), map[string]git.Entry{}
	var rewrites []rewrite
	for _, v := range views {
		if mine, whole := r.ownsWhole(v); mine && whole && !v.Unstaged {
			entries[v.Path] = v.Old()
		} else if v.Comparison != nil && v.Target.Digest == "" && slices.ContainsFunc(v.Lines(), func(l weave.Owned) bool { return take(l.Author) }) {
			rest, _ := v.Without(take)
			if next := rest.File(v.Path, v.Base, v.Target); next.Version().Same(v.Base.Version()) {
				entries[v.Path] = v.Old()
			} else {
				rewrites = append(rewrites, rewrite{v.New(), v.Target, next})
			}
		}
	}
	if err = cmp.Or(err, store(ctx, r.Repo, rewrites, entries)); err != nil || len(entries) == 0 {
		return nil, err
	}
	for _, c := range staged {
		if now, replaced := entries[c.Path]; replaced {
			c.OldMode, c.OldBlob = now.Mode, now.Blob
			unstaged = append(unstaged, c)
		}
	}
	return unstaged, nil
}
