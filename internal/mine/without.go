package mine

import (
	"context"
	"slices"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
)

// Without returns each file that the caller has changed, as it would be had they not.
// The Digest of one that is too large to hold is its blob in git.
func Without(ctx context.Context, req Request) (files []weave.File, err error) {
	views, err := req.views(ctx)
	if err != nil {
		return nil, err
	}
	undone, err := req.without(ctx, views)
	for _, u := range undone {
		files = append(files, u.next)
	}
	return files, err
}

// undoing is a file, and what is left of it without the caller's changes.
type undoing struct {
	journal.View
	next weave.File
}

func (r Request) without(ctx context.Context, views []journal.View) (undone []undoing, err error) {
	take, knotted := r.takes(), &Knotted{}
	for _, v := range views {
		if v.Mode == git.Submodule || v.OldMode == git.Submodule {
			continue
		}
		var next weave.File
		if v.Comparison != nil {
			rest, knots := v.Without(take)
			// The knots name the side that is not taken, which here is the caller's.
			for i := range knots {
				knots[i].With = knots[i].Taken
			}
			if knotted.Knots = append(knotted.Knots, r.group(v.Path, knots)...); knots != nil {
				knotted.WithAgents = knotted.WithAgents || slices.ContainsFunc(v.Writers, func(o journal.Owner) bool { return o.Foreign })
				if v.Status == '?' {
					knotted.Untracked = append(knotted.Untracked, v.Path)
				}
				continue
			}
			next = r.Journal.Join(v.Path, rest, v.Target, v.Base)
		}
		switch mine, whole := r.ownsWhole(v); {
		case whole && mine:
			if v.Base, v.Target, err = r.Journal.Read(ctx, v.Change); err != nil {
				return nil, err
			}
			next = v.Base
		case whole || v.Comparison == nil || next == v.Target || !slices.ContainsFunc(v.Lines(), func(l weave.Owned) bool { return take(l.Author) }) && next.Version().Body() == v.Target.Version().Body():
			continue
		}
		undone, knotted.Free = append(undone, undoing{v, next}), append(knotted.Free, v.Path)
	}
	if knotted.Knots != nil {
		return nil, knotted
	}
	return undone, nil
}

// ownsWhole reports whether a file's change has no writer line by line, but is owned whole, and if so whether by the caller.
func (r Request) ownsWhole(v journal.View) (mine, whole bool) {
	if v.Comparison != nil && slices.ContainsFunc(v.Lines(), weave.Owned.Sure) {
		return false, false
	}
	mine, person := !slices.ContainsFunc(v.Owners(), func(o journal.Owner) bool { return !o.Me }), !r.Journal.Me.Agent()
	return mine, v.Writers != nil || person && (!mine || v.Comparison == nil)
}
