package weave

import (
	"slices"
	"strings"
)

// Spared reports whether a hunk's removal of a line, with the lines that it put there, was meant and so loses nothing.
type Spared func(by, writer Author, old string, instead []string) bool

// flips calls found for each line that the change at a time took out or brought back, with whose work that undid.
func (w *Weave) flips(at int64, spared Spared, found func(l *line, victim *Hunk)) {
	instead := map[*Hunk][]string{}
	origins := map[*Hunk]*Hunk{}
	for _, l := range w.lines {
		if l.added.Time == at && l.live && l.flipped == unknown {
			instead[l.added] = append(instead[l.added], l.text)
		}
		if l.removed.Layout && !l.live && !l.committed && l.added.ID < l.removed.ID {
			origins[l.removed] = l.added
		}
	}
	for _, l := range w.lines {
		victim := l.added
		if l.live {
			victim = l.removed
		}
		for origins[victim] != nil {
			victim = origins[victim]
		}
		if h := l.flipped; h.Time == at && !h.Layout && !spared(h.Author, victim.Author, l.text, instead[h]) {
			found(l, victim)
		}
	}
}

// Suspects says, without HEAD, whether the change at a time may have undone a session's uncommitted work, or anyone's by a session's hand.
func (w *Weave) Suspects(at int64, spared Spared) (suspect bool) {
	w.flips(at, spared, func(l *line, victim *Hunk) {
		unfinished := l.live && (l.held || !l.committed) || !l.live && !l.committed
		suspect = suspect || unfinished && (victim.Sure() || l.flipped.typed())
	})
	return suspect
}

// Loss is the uncommitted work that one change undid.
type Loss struct {
	// Whole is the target with that work back in it.
	Whole Version
	// Victims wrote it, and By undid it.
	Victims []Author
	By      Author
	// Creator made the file, if HEAD has none.
	Creator Author
	// Replaced is set if the change left no line of the file and wrote others, so that there is nothing to merge.
	Replaced bool
	// Clash has what the change put in place of lines that the work had rewritten too.
	Clash Version
}

// Lost finds the work that the change at a time undid. The base is HEAD's, and the target the current version.
func (c *Comparison) Lost(at int64, spared Spared) (loss Loss) {
	undo, victims := map[*line]*Hunk{}, map[Author]bool{}
	c.w.flips(at, spared, func(l *line, victim *Hunk) { undo[l] = victim })
	// If HEAD has moved, not all that came from it takes the place of unfinished work.
	moved := slices.ContainsFunc(c.rows, func(r *row) bool {
		return r.flipped.Time == at && (!r.live && !r.base && r.committed || r.live && r.base && !r.wasHeld)
	})
	lostIn, removers, whole := map[int]bool{}, map[*Hunk]bool{}, false
	for _, r := range c.rows {
		victim, lost := undo[r.line], false
		if !r.base && strings.HasPrefix(r.text, nameLine) {
			loss.Creator = r.added.Author
		}
		switch fresh := r.live && r.added.Time == at && r.flipped == unknown; {
		case fresh && !moved && !r.added.Layout && (IsText(r.text) || !r.added.typed()) && (r.base || r.added.Git) && !spared(r.added.Author, Author{}, r.text, nil):
			victim, lost = unknown, r.base
		case victim == nil, r.live && !IsText(r.text) && r.flipped.typed():
			victim = nil
		case r.live && r.base && r.wasHeld, !r.live && !r.base && !r.committed:
			lost = true
		case !r.live || r.base:
			victim = nil
		}
		if lost && (!Trivial(r.text) || victim.Sure()) {
			by := Author{}
			if victim.Sure() {
				by.Session = victim.Session
			}
			if !victims[by] {
				loss.Victims, victims[by] = append(loss.Victims, by), true
			}
			if loss.By = r.flipped.Author; r.flipped == unknown {
				loss.By = r.added.Author
			}
			lostIn[r.region], removers[r.added] = lostIn[r.region] || !r.live, true
			whole = whole || strings.HasPrefix(r.text, digestLine)
		}
		if victim == nil {
			delete(undo, r.line)
		} else {
			undo[r.line] = victim
		}
	}
	var kept, wrote bool
	for _, r := range c.rows {
		if r.live && (IsText(r.text) || strings.HasPrefix(r.text, digestLine)) && !Trivial(r.text) {
			fresh := r.added.Time == at && !r.base && !r.added.Git && !r.added.Layout
			kept, wrote = kept || !fresh, wrote || fresh
		}
	}
	// A file that was deleted or replaced, or is owned whole, comes back as it was.
	loss.Replaced = wrote && !kept
	whole = whole || loss.Replaced || !c.w.Current().Exists()
	replaced := map[int]bool{}
	for _, r := range c.rows {
		flipped := undo[r.line] != nil
		if whole {
			flipped = r.flipped.Time == at || r.flipped == unknown && r.added.Time == at
		}
		if r.live != flipped {
			loss.Whole = append(loss.Whole, r.text)
		}
		replaced[r.region] = replaced[r.region] || r.base && !r.live && r.del.ID != 0 && removers[r.del]
		if !whole && lostIn[r.region] && replaced[r.region] && r.live && !r.base && !flipped && r.added.Time == at {
			loss.Clash = append(loss.Clash, r.text)
		}
	}
	return loss
}

// Recover is the current version with the wanted authors' part of what was lost at a time. The base
// is what the loss left, and the target is whole. What has come back since, even for a while, stays as it is.
func (c *Comparison) Recover(at int64, wanted func(Author) bool) (v Version, changed, conflict bool) {
	exists := c.w.Current().Exists()
	change, newer, replaced := map[*row]bool{}, map[int]bool{}, map[int]bool{}
	var returned, anyNewer bool
	back := map[*Hunk]bool{}
	for _, r := range c.rows {
		var by Author
		if r.changed() && r.target {
			by = c.writer(r.add).Author
		} else if r.changed() {
			by = c.remover(r.del).Author
		}
		if by.Likely || by.Git {
			by = Author{}
		}
		if r.changed() && r.live == r.base && r.flipped.Time <= at && wanted(by) && (exists || !r.held) {
			change[r], changed, back[r.added] = true, true, back[r.added] || r.target && r.added != unknown
		}
		newer[r.region] = newer[r.region] || r.live && !r.base && !r.target && (r.removed == unknown || !r.held)
		replaced[r.region] = replaced[r.region] || r.base && !r.target && !r.live && r.flipped.ID == r.removed.ID
		returned, anyNewer = returned || r.live && r.changed() && r.target && IsText(r.text), anyNewer || newer[r.region]
	}
	// What a deleted file had of HEAD's comes back with the first of its lines that does.
	deleted := c.name != nil && c.name.target && !exists
	for _, r := range c.rows {
		// A line that the work had replaced may have returned only after the loss.
		superseded := r.live && r.held && !r.base && !r.target && back[r.removed]
		if r.live != (change[r] || superseded || deleted && changed && r.target && !r.live && (r.held || !IsText(r.text))) {
			v = append(v, r.text)
		}
		conflict = conflict || change[r] && r.target && newer[r.region] && replaced[r.region]
	}
	createdAnew := c.name != nil && c.name.target && c.name.live && anyNewer && !returned
	deletesNewer := anyNewer && !v.Exists()
	return v, changed, changed && (conflict || createdAnew || deletesNewer || c.name == nil && !exists)
}
