package journal

import (
	"cmp"
	"context"
	"slices"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
)

// WhileHidden runs a hook runner that takes unstaged work out of the tree, and then puts back whatever
// did not return. It returns those files. Changes that are handed to the hooks are theirs to undo.
func (j *Journal) WhileHidden(ctx context.Context, handed func(path string, by weave.Author) bool, run func()) (restored []string, err error) {
	hiding := &call{ID: state.Key(j.Me.Key(), "hiding")[:16], Session: j.Me.Key(), Opaque: true, Scans: true, Hides: true, Effects: shell.Effects{ByGit: true}}
	changes, err := j.repo.Dirty(ctx)
	if err = cmp.Or(err, j.enter(j.Me, false, func(*member) {})); err == nil {
		err = j.update(ctx, func(u *update) error {
			// Comparing puts HEAD's lines on record, so that they are known when they come back.
			_, err := u.views(changes, WorkTree, true)
			hiding.Started, u.opened = u.now+1, hiding
			return err
		})
	}
	if err != nil {
		return nil, err
	}
	run()
	now, err := j.repo.Dirty(ctx)
	var paths []string
	for _, change := range slices.Concat(changes, now) {
		paths = append(paths, change.Path)
	}
	slices.Sort(paths)
	head, headErr := j.repo.Entries(ctx, "HEAD", paths)
	updateErr := j.update(ctx, func(u *update) error {
		defer u.close(hiding)
		changes = nil
		for _, path := range slices.Compact(paths) {
			changes = append(changes, git.Change{Path: path, OldMode: head[path].Mode, OldBlob: head[path].Blob})
		}
		if err != nil || headErr != nil {
			return nil
		}
		views, err := u.views(changes, WorkTree, false)
		for _, v := range views {
			if v.Comparison == nil || err != nil {
				continue
			}
			whole := v.Unhide(hiding.Started, func(by weave.Author) bool { return !handed(v.Path, by) })
			if !slices.Equal(whole, v.Target.Version()) {
				restored, err = append(restored, v.Path), u.put(v.Target, u.Join(v.Path, whole, v.Target, v.Base), 0)
			}
		}
		return err
	})
	return restored, cmp.Or(err, headErr, updateErr)
}
