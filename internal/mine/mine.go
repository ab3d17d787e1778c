// Package mine parts the caller's uncommitted changes from everyone else's, and acts on them alone.
package mine

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
)

// Request is who asks, and about which paths.
type Request struct {
	Repo    *git.Repo
	Journal *journal.Journal
	// Specs are pathspecs, read from the directory Prefix. With none it is the whole work tree.
	Prefix string
	Specs  []string
}

// Knot is a place where the caller's change cannot be parted from another's.
type Knot struct {
	Path string
	// Lines is empty if it is the file as a whole.
	Lines []Range
	// With is nil for no known owner.
	With *journal.Owner
}

// Knotted is the error for changes that cannot be parted.
type Knotted struct {
	Knots []Knot
	// Free has the caller's other files, and Alone those of them that hold no one else's change.
	Free, Alone []string
	// Untracked has the knotted files that git does not track.
	Untracked []string
	// WithAgents is set if another live agent has a part in a knot, or a line in its file.
	WithAgents bool
}

func (*Knotted) Error() string { return "your changes cannot be parted from another's" }

// ErrNothing is the error for a caller who has no changes.
var ErrNothing = errors.New("no uncommitted change is yours")

// part is the caller's share of one file.
type part struct {
	journal.View
	// Of these, one says what the file is with only that share.
	file           *weave.File
	staged, onDisk bool
}

// views records what has changed so far, and lists it.
func (r Request) views(ctx context.Context) ([]journal.View, error) {
	if r.Journal.Exists() {
		if err := r.Journal.Flush(ctx); err != nil {
			return nil, err
		}
	}
	changes, err := r.Repo.In(r.Prefix).Status(ctx, r.Specs...)
	if err != nil {
		return nil, err
	}
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return strings.HasSuffix(c.Path, "/") }) // a nested repository
	return r.Journal.Views(ctx, changes, journal.WorkTree)
}

// takes says whether a change is the caller's. A likely one is only if its path was named.
func (r Request) takes() func(weave.Author) bool {
	person, known := !r.Journal.Me.Agent(), map[weave.Author]bool{}
	return func(by weave.Author) bool {
		by.Call = ""
		if _, asked := known[by]; !asked {
			switch owner := r.Journal.Owner(by.Session); {
			case by.Session == "":
				known[by] = person
			case by.Likely && owner.Live:
				known[by] = r.Specs != nil && (owner.Me || person)
			default:
				known[by] = owner.Me
			}
		}
		return known[by]
	}
}

// parts finds the caller's share of each file. With knots, the shares are not exact.
func (r Request) parts(views []journal.View) (parts []part, knotted *Knotted) {
	take, person := r.takes(), !r.Journal.Me.Agent()
	rival := func(by weave.Author) bool { return r.Journal.Owner(by.Session).Foreign }
	knotted = &Knotted{}
	for _, v := range views {
		p, tangled := part{View: v}, false
		if v.Comparison != nil {
			share, found := v.Part(take, rival)
			if file := share.File(v.Path, v.Base, v.Target); file != v.Base && (v.Base.Path == v.Path || file.Mode != "") {
				p.file = &file
			}
			knotted.Knots, tangled = append(knotted.Knots, r.group(v.Path, found)...), found != nil
			knotted.WithAgents = knotted.WithAgents || tangled && (slices.ContainsFunc(v.Writers, func(o journal.Owner) bool { return o.Foreign }) ||
				slices.ContainsFunc(found, func(k weave.Knot) bool { return k.With.Sure() && rival(k.With) }))
		}
		switch mine, whole := r.ownsWhole(v); {
		case whole && !mine && person:
			continue
		case p.file != nil:
		case v.Writers == nil && v.Named && v.Mine() && v.New() != v.Old():
			p.staged = true
		case whole && mine:
			p.onDisk = true
		default:
			continue
		}
		if parts = append(parts, p); !tangled {
			knotted.Free = append(knotted.Free, v.Path)
		}
		if !tangled && (p.onDisk || p.file != nil && *p.file == v.Target) {
			knotted.Alone = append(knotted.Alone, v.Path)
		}
	}
	// Having staged a rename is no ground to commit half of it.
	taken := parts
	parts = nil
	for _, p := range taken {
		livesOn := func(v journal.View) bool { return v.Base.Path == p.Path && v.Path != p.Path }
		if !p.staged || !slices.ContainsFunc(views, livesOn) || slices.ContainsFunc(taken, func(other part) bool { return livesOn(other.View) }) {
			parts = append(parts, p)
		}
	}
	if knotted.Knots == nil {
		return parts, nil
	}
	return parts, knotted
}

// group makes one knot of all that a file has with one owner.
func (r Request) group(path string, found []weave.Knot) (knots []Knot) {
	at := map[journal.Owner]int{}
	slices.SortStableFunc(found, func(a, b weave.Knot) int { return a.Number - b.Number })
	for _, k := range found {
		knot, owner := Knot{Path: path}, journal.Owner{}
		if k.With.Sure() {
			owner = r.Journal.Owner(k.With.Session)
			knot.With = &owner
		}
		if _, listed := at[owner]; !listed {
			at[owner], knots = len(knots), append(knots, knot)
		}
		knots[at[owner]].Lines = withLine(knots[at[owner]].Lines, k.Number)
	}
	return knots
}

// Diff is the caller's changes as a patch against HEAD.
func Diff(ctx context.Context, req Request) (patch string, knotted *Knotted, err error) {
	head, headErr := req.Repo.Commit(ctx, "HEAD")
	views, err := req.views(ctx)
	parts, knotted := req.parts(views)
	if err = cmp.Or(headErr, err); err != nil || parts == nil {
		return "", knotted, err
	}
	index, cleanUp, _, err := compose(ctx, req.Repo, head, parts)
	if err != nil {
		return "", nil, err
	}
	defer cleanUp()
	patch, err = index.Patch(ctx)
	return patch, knotted, err
}

// Adopt makes the changes the caller's alone, and counts their paths.
func Adopt(ctx context.Context, req Request) (int, error) {
	changes, err := req.Repo.In(req.Prefix).Status(ctx, req.Specs...)
	if err != nil || len(changes) == 0 {
		return 0, err
	}
	debug.Log("adopt", "by", req.Journal.Me, "paths", len(changes))
	return len(changes), req.Journal.Adopt(ctx, changes)
}

// Paths lists the files that have knots.
func (k *Knotted) Paths() (paths []string) {
	for _, knot := range k.Knots {
		paths = append(paths, knot.Path)
	}
	return slices.Compact(paths)
}
