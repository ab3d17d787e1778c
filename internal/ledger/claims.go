package ledger

import (
	"slices"
	"time"
)

// Act is what a session did to a path.
type Act string

// The acts.
const (
	// Announced is a write that a host is about to make. It covers the moment
	// between the write and its report, and lapses if the write never happens.
	Announced Act = "announced"
	Wrote     Act = "wrote"
	Adopted   Act = "adopted"
	// Staged is for a path named to git, Swept for one that a wider pathspec took in.
	Staged Act = "staged"
	Swept  Act = "swept"
)

const announcementLasts = time.Minute

// Claim is one session's part in a path's uncommitted change.
type Claim struct {
	Session string `json:"by"`
	Act     Act    `json:"act"`
	// Base is HEAD's blob at the time, "" for none. When that moves, the change has been committed.
	Base string `json:"base,omitempty"`
	// Blob is what was staged, "" for a deletion.
	Blob string `json:"blob,omitempty"`
	// Time is the file's modification time, or when an announcement was made, in Unix nanoseconds.
	Time int64 `json:"time,omitempty"`
}

func (c Claim) stages() bool { return c.Act == Staged || c.Act == Swept }

// Owner is a live session.
type Owner struct {
	Name      string
	Agent, Me bool
}

// State is a path as it stands.
type State struct {
	// Head and Staged are blobs, "" for none.
	Head, Staged string
	// Modified is the file's time, as in a Claim.
	Modified int64
	// AtHead is set if the file is as HEAD has it.
	AtHead bool
	// chosen is set if someone is on record as having staged this blob.
	chosen bool
}

func (c Claim) holds(now State) bool {
	switch {
	case c.Act == Announced:
		return time.Since(time.Unix(0, c.Time)) < announcementLasts
	case c.stages():
		return c.Base == now.Head && c.Blob == now.Staged
	}
	// Though HEAD has moved, an untouched file may still wait, if an earlier version
	// was committed. Or a racing git has written back a stale index, which would undo the write.
	untouched := c.Time != 0 && c.Time == now.Modified
	return c.Base == now.Head || untouched && (!now.AtHead || c.Base == now.Staged && !now.chosen)
}

// Evidence is what the claims that still hold say about a path.
type Evidence struct {
	Writers []Owner
	Stager  *Owner
	// Adopted is set if the caller took the path over.
	Adopted bool
}

// Weigh gathers the evidence. owner describes a session, if it is live.
func Weigh(held []Claim, now State, owner func(session string) (Owner, bool)) (e Evidence) {
	now.chosen = slices.ContainsFunc(held, func(c Claim) bool { return c.stages() && c.holds(now) })
	for _, c := range held {
		who, live := owner(c.Session)
		switch {
		case !live || !c.holds(now):
		case c.stages():
			e.Stager = &who
		default:
			e.Adopted = e.Adopted || c.Act == Adopted && who.Me
			if !slices.Contains(e.Writers, who) {
				e.Writers = append(e.Writers, who)
			}
		}
	}
	return e
}

// Owners are the path's writers or, with none known, whoever staged it.
func (e Evidence) Owners() []Owner {
	if e.Writers == nil && e.Stager != nil {
		return []Owner{*e.Stager}
	}
	return e.Writers
}

// Mine reports whether the caller is among the owners.
func (e Evidence) Mine() bool {
	return slices.ContainsFunc(e.Owners(), func(o Owner) bool { return o.Me })
}

// Write adds a claim of a write, or of its announcement.
func Write(held []Claim, claim Claim) []Claim {
	if claim.Act == Wrote && slices.ContainsFunc(held, func(c Claim) bool {
		return c.Session == claim.Session && c.Act == Adopted && c.Base == claim.Base
	}) {
		claim.Act = Adopted
	}
	return append(slices.DeleteFunc(held, func(c Claim) bool {
		if claim.Act == Announced {
			return c.Act == Announced && c.Session == claim.Session
		}
		return c.Session == claim.Session && !c.stages() || c.Act != Announced && c.Base != claim.Base
	}), claim)
}

// Stage adds a claim of staging, unless that very blob is on record. Naming a
// path still takes it from a sweep, whose hook may just have run first.
func Stage(held []Claim, claim Claim) []Claim {
	for _, c := range held {
		if c.stages() && c.Base == claim.Base && c.Blob == claim.Blob && (c.Act == Staged || claim.Act == Swept) {
			return held
		}
	}
	return append(slices.DeleteFunc(held, func(c Claim) bool {
		return c.stages() || !c.holds(State{Head: claim.Base, Modified: claim.Time, AtHead: claim.Blob == "" || claim.Blob == claim.Base, chosen: true})
	}), claim)
}

// Revert ends the claims whose change is gone: the file is blob again, as when
// they were made. What is staged outlives that, unless the index was reset too.
func Revert(held []Claim, blob string, unstaged bool) []Claim {
	return slices.DeleteFunc(held, func(c Claim) bool { return c.Act != Announced && c.Base == blob && (unstaged || !c.stages()) })
}

// Restage carries a staging claim over to the formatted blob.
func Restage(held []Claim, from, to string) []Claim {
	for i, c := range held {
		if c.stages() && c.Blob == from {
			held[i].Blob = to
		}
	}
	return held
}
