package weave

import (
	"slices"
	"strings"
)

// Knot is a place where a change that is taken cannot be parted from one that is not.
type Knot struct {
	// Number is the target's line at or before it, and 0 for the file as a whole.
	Number int
	// With is the author of the change that is not taken.
	With Author
}

// parting is one call of Part.
type parting struct {
	*Comparison
	take    func(Author) bool
	owner   map[*row]*Hunk
	pending map[*Hunk]bool
	// left has the times at which changes were recorded that are not taken.
	left map[int64]bool
}

// Part is the base with only the changes of the authors taken. It is exact unless
// there are knots. What a rival has done to a taken change is a knot even where
// nothing of that change is left; what anyone else has done then simply stands.
func (c *Comparison) Part(take, rival func(Author) bool) (v Version, knots []Knot) {
	p := parting{c, take, c.owners(), map[*Hunk]bool{}, map[int64]bool{}}
	for _, h := range p.owner {
		if p.pending[h] = true; !take(h.Author) {
			p.left[h.Time] = true
		}
	}
	for _, r := range c.rows {
		switch taken := r.changed() && take(p.owner[r].Author); {
		case r.base && (r.target || !taken || p.withheld(r.del)):
			v = append(v, r.baseText)
		case r.base || p.withheld(r.add):
		case taken, !r.target && !r.committed && r.flipped == r.del && p.withheld(r.del) && take(c.writer(r.add).Author):
			v = append(v, r.text)
		}
	}
	if name := c.name; name != nil && !name.target && take(p.owner[name].Author) {
		return v, nil
	}
	return v, slices.Concat(p.unnamed(), p.overwritten(rival), p.enclosed())
}

// withheld is true for another's new layout of taken lines, if that is part of
// a change that is not taken: an indented line makes no sense without its "if".
func (p parting) withheld(h *Hunk) bool {
	return h.Layout && !h.Formatter && !p.take(h.Author) && p.left[h.Time] &&
		!slices.ContainsFunc(p.added[h], func(r *row) bool { return !r.target })
}

// unnamed finds a change to a file that another has created or renamed.
func (p parting) unnamed() []Knot {
	if p.name != nil && p.name.target && !p.take(p.owner[p.name].Author) {
		for _, h := range p.owner {
			if p.take(h.Author) {
				return []Knot{{With: p.owner[p.name].Author}}
			}
		}
	}
	return nil
}

// overwritten finds the uncommitted lines that one side wrote and the other removed, or removed and the other put back.
func (p parting) overwritten(rival func(Author) bool) (knots []Knot) {
	// A rival's undoing leaves nothing to commit, so it holds until a later change is committed.
	newest := 0
	for _, r := range p.rows {
		if r.base && r.flipped != r.add {
			newest = max(newest, r.add.ID)
		} else if !r.base && !r.live && r.committed {
			newest = max(newest, r.del.ID)
		}
	}
	undoes := func(h *Hunk) bool { return h.typed() && rival(h.Author) && (p.pending[h] || h.ID > newest) }
	removers := map[*Hunk]*Hunk{}
	for _, r := range p.rows {
		if r.base && r.target && r.del.Sure() && p.take(r.del.Author) && r.flipped.ID > r.del.ID && undoes(r.flipped) {
			knots = append(knots, Knot{r.number, r.flipped.Author})
		}
		if r.base || r.target || r.committed || p.withheld(r.del) {
			continue
		}
		if removers[r.del] == nil {
			removers[r.del] = p.remover(r.del)
		}
		first, second := p.writer(r.add), removers[r.del]
		both := p.pending[first] && p.pending[second] && (!r.del.Layout || !Trivial(r.text))
		if mine := p.take(first.Author); mine && !p.take(second.Author) && (both || undoes(second)) {
			knots = append(knots, Knot{p.placeOf(r), second.Author})
		} else if !mine && p.take(second.Author) && both {
			knots = append(knots, Knot{p.placeOf(r), first.Author})
		}
	}
	return knots
}

// placeOf is the line that stands where a removed one stood.
func (p parting) placeOf(gone *row) int {
	if !IsText(gone.text) {
		return 0
	}
	for _, r := range p.added[gone.del] {
		if r.target {
			return r.number
		}
	}
	return max(gone.number, 1)
}

// enclosed finds the taken lines that were put inside a new block that is not taken.
func (p parting) enclosed() (knots []Knot) {
	var block *row
	var inside []*row
	for _, r := range p.rows {
		switch h := p.owner[r]; {
		case r.base && r.target:
			block, inside = nil, nil
		case !r.target || h.Layout:
		case p.take(h.Author):
			inside = append(inside, r)
		case strings.TrimSpace(r.text) != "":
			for _, mine := range inside {
				if block != nil && p.owner[block] == h && p.owner[mine].ID > h.ID {
					knots = append(knots, Knot{mine.number, h.Author})
				}
			}
			block, inside = r, nil
		}
	}
	return knots
}

// Unhide is the target, less what has been undone since a time by no one for sure:
// uncommitted lines that vanished are back, and committed ones that had been removed are gone again.
func (c *Comparison) Unhide(since int64, wanted func(Author) bool) (v Version) {
	for _, r := range c.rows {
		has := r.target
		if h := r.flipped; h.Time >= since && !h.typed() && !h.Layout && r.base == r.target && !slices.ContainsFunc(c.added[h], func(r *row) bool { return r.target }) {
			if r.base && wanted(r.del.Author) || !r.base && !r.committed && wanted(c.writer(r.add).Author) {
				has = !has
			}
		}
		if has {
			v = append(v, r.text)
		}
	}
	return v
}
