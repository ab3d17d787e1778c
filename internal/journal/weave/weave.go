// Package weave keeps the lines that one file has and has had, in one order,
// each with who added and who removed it. It is plain data and does no I/O.
package weave

import (
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/diff"
)

// Author is who made a change. The zero value is nobody.
type Author struct {
	Session string
	// Call is the tool call in which it was made.
	Call string
	// Likely is set if it merely happened during that call.
	Likely bool
	// Git is set if it may be git's work, which moves lines and writes none.
	Git       bool
	Formatter bool
}

// Sure reports whether a session is known to have made the change.
func (a Author) Sure() bool { return a.Session != "" && !a.Likely }

func (a Author) typed() bool { return a.Sure() && !a.Git }

// Hunk is one author's change at one place.
type Hunk struct {
	// ID grows with each hunk. 0 stands for all that happened before the file was first seen.
	ID int
	Author
	// Time, in Unix nanoseconds, is the same for the hunks of one Record.
	Time int64
	// Layout is set if its new lines say what its old ones did, and Moved if they say it elsewhere.
	Layout, Moved bool
}

var unknown = &Hunk{}

type line struct {
	text string
	// removed stays when the line comes back, for the day that git takes it out again.
	added, removed *Hunk
	// flipped last took the line out or brought it back.
	flipped *Hunk
	live    bool
	// committed is set once it has been seen in HEAD, and held if it was there when last looked for.
	committed, held bool
	// in has a bit for each of the versions under comparison that holds it.
	in uint8
}

func (l *line) key() string { return keyOf(l.text) }

// keyOf leaves out what a checkout may change without anyone having edited.
func keyOf(text string) string {
	if strings.HasSuffix(text, "\r\n") || strings.Contains(text, "$Id: ") {
		return diff.Bare(text)[0]
	}
	return text
}

// Trivial reports whether a line has no letter or digit.
func Trivial(text string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
}

// Weave is one file's lines.
type Weave struct {
	lines  []*line
	lastID int
	// settled is the latest hunk at a time when the file was as HEAD has it.
	settled int
}

// New starts a weave at a version that is nobody's.
func New(first Version) *Weave {
	w := &Weave{}
	for _, text := range first {
		w.lines = append(w.lines, &line{text: text, added: unknown, removed: unknown, flipped: unknown, live: true})
	}
	return w
}

// Current is the version last recorded.
func (w *Weave) Current() (v Version) {
	for _, l := range w.lines {
		if l.live {
			v = append(v, l.text)
		}
	}
	return v
}

// OwnedWhole reports whether a digest stands for the current version's content.
func (w *Weave) OwnedWhole() bool {
	return slices.ContainsFunc(w.lines, func(l *line) bool { return l.live && strings.HasPrefix(l.text, digestLine) })
}

// Settle notes that HEAD has the current version.
func (w *Weave) Settle() {
	for _, l := range w.lines {
		l.committed, l.held = l.committed || l.live, l.live
	}
	w.settled = w.lastID
}

// HasCommitted reports whether HEAD was last known to have a line of the current version that a session wrote.
func (w *Weave) HasCommitted() bool {
	return slices.ContainsFunc(w.lines, func(l *line) bool { return l.live && l.held && l.added.Sure() })
}

func (w *Weave) newHunk(by Author, now int64) *Hunk {
	w.lastID++
	return &Hunk{ID: w.lastID, Author: by, Time: now}
}

// Hunks lists those that some line refers to, oldest first. Their authors may be changed.
func (w *Weave) Hunks() (hunks []*Hunk) {
	seen := map[*Hunk]bool{unknown: true}
	for _, l := range w.lines {
		for _, h := range [...]*Hunk{l.added, l.removed, l.flipped} {
			if h != unknown && !seen[h] {
				hunks, seen[h] = append(hunks, h), true
			}
		}
	}
	slices.SortFunc(hunks, func(a, b *Hunk) int { return a.ID - b.ID })
	return hunks
}

// Claim gives an author the lines that were added or removed since a time by no one for sure, if wrote says so.
func (w *Weave) Claim(by Author, since int64, wrote func(was Author, text string, added bool) bool) (claimed bool) {
	mine := map[*Hunk]*Hunk{}
	for _, l := range w.lines {
		role := &l.added
		if !l.live {
			role = &l.removed
		}
		if h := *role; h != unknown && h.Time >= since && !h.Sure() && wrote(h.Author, l.text, l.live) {
			if mine[h] == nil {
				mine[h] = w.newHunk(by, h.Time)
				mine[h].Layout, mine[h].Moved = h.Layout, h.Moved
			}
			*role, claimed = mine[h], true
		}
	}
	return claimed
}

// How many removed lines are kept: of those that no commit is known to have held, and of the others.
const (
	mostDrafts  = 1000
	mostRemoved = 50000
)

// Forget drops the lines removed before a time, and the oldest past the caps. What the latest change removed stays.
func (w *Weave) Forget(before int64) {
	removed := slices.DeleteFunc(slices.Clone(w.lines), func(l *line) bool { return l.live })
	slices.SortStableFunc(removed, func(a, b *line) int { return b.flipped.ID - a.flipped.ID })
	drop, drafts := map[*line]bool{}, 0
	for i, l := range removed {
		draft := l.added != unknown && !l.committed
		if draft {
			drafts++
		}
		past := draft && drafts > mostDrafts || i > mostRemoved
		if past && l.flipped.Time != removed[0].flipped.Time || l.flipped != unknown && l.flipped.Time < before {
			drop[l] = true
		}
	}
	w.lines = slices.DeleteFunc(w.lines, func(l *line) bool { return drop[l] })
}
