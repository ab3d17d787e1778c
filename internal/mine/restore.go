package mine

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/journal"
)

// ErrNoWipe is the error for a restore with nothing to bring back.
var ErrNoWipe = errors.New("nothing to restore")

// Wipes lists the wiped work within the paths that is not back, the latest first.
func Wipes(ctx context.Context, req Request) ([]journal.Wipe, error) {
	if req.Journal.Exists() {
		if err := req.Journal.Flush(ctx); err != nil {
			return nil, err
		}
	}
	return req.Journal.Wipes(ctx, func(_, path string, _ *journal.Owner) bool { return req.names(path) })
}

// Restore undoes the wipe with an id; else for paths that are named each one's latest; else the latest of the caller's
// lines. It changes nothing if a file has a conflict. more is set if a wipe that it would pick next is not back either.
func Restore(ctx context.Context, req Request, id string) (restored []journal.Wiped, more bool, err error) {
	if !req.Journal.Exists() {
		return nil, false, ErrNoWipe
	} else if err := req.Journal.Flush(ctx); err != nil {
		return nil, false, err
	}
	person := !req.Journal.Me.Agent()
	restored, err = req.Journal.Restore(ctx, func(wipe, path string, writer *journal.Owner) bool {
		return req.names(path) && (wipe == id || id == "" && (req.Specs != nil || writer == nil && person || writer != nil && writer.Me))
	}, func(wipes []journal.Wipe) (picked []journal.Wiped) {
		from := map[string]string{}
		for i, wipe := range wipes {
			for _, f := range wipe.Files {
				if from[f.Path] = cmp.Or(from[f.Path], wipe.ID); from[f.Path] == wipe.ID && (i == 0 || req.Specs != nil) {
					picked = append(picked, f)
				} else {
					more = true
				}
			}
		}
		return picked
	})
	if err == nil && restored == nil {
		err = ErrNoWipe
	}
	return restored, more, err
}

// names reports whether a path is within the request's. git cannot say: it may not know a file that is gone.
func (r Request) names(file string) bool {
	return r.Specs == nil || slices.ContainsFunc(r.Specs, func(spec string) bool {
		spec, literal := strings.CutPrefix(spec, ":(literal)")
		rel, _ := files.Below(r.Repo.Top, files.RealParent(files.From(r.Repo.Path(r.Prefix), spec)))
		_, within := files.Below(r.Repo.Path(rel), r.Repo.Path(file))
		dir, pattern := path.Split(rel) // as in git, a pattern matches in every directory below
		return within || !literal && strings.ContainsAny(pattern, "*?[") && doublestar.MatchUnvalidated(dir+"**/"+pattern, file)
	})
}
