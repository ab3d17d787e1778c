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
	With, Taken Author
}

// parting is one call of Part.
type parting struct {
	*Comparison
	take, rival func(Author) bool
	owner       map[*row]*Hunk
	pending     map[*Hunk]bool
	// left has the times at which changes were recorded that are not taken, and blocks those of the taken ones.
	left   map[int64]bool
	blocks map[block]bool
	// newest is the latest hunk that is known to be committed.
	newest   int
	removers map[*Hunk]*Hunk
	// undoing is set if all that a rival did to the taken changes is to be undone.
	undoing bool
}

// block is what was written at one time in one place.
type block struct {
	region int
	time   int64
}

// Part is the base with only the changes of the authors taken. It is exact unless there are knots.
// A taken block that a rival has changed in part is taken as it was written, which leaves the rival's
// change on top of it. One that a rival has undone altogether is a knot; by anyone else, it is just gone.
func (c *Comparison) Part(take, rival func(Author) bool) (Version, []Knot) {
	return c.part(take, rival, false)
}

// Without is the target less the changes of some authors. What those overwrote is back.
func (c *Comparison) Without(dropped func(Author) bool) (Version, []Knot) {
	return c.part(func(by Author) bool { return !dropped(by) }, dropped, true)
}

func (c *Comparison) part(take, rival func(Author) bool, undoing bool) (v Version, knots []Knot) {
	p := &parting{c, take, rival, c.owners(), map[*Hunk]bool{}, map[int64]bool{}, map[block]bool{}, c.w.settled, map[*Hunk]*Hunk{}, undoing}
	for _, r := range c.rows {
		switch h := p.owner[r]; {
		case h != nil && take(h.Author):
			p.pending[h], p.blocks[block{r.region, h.Time}] = true, true
		case h != nil:
			p.pending[h], p.left[h.Time] = true, true
		}
		if r.base && r.flipped != r.add {
			p.newest = max(p.newest, r.add.ID)
		} else if !r.base && !r.live && r.committed {
			p.newest = max(p.newest, r.del.ID, p.remover(r.del).ID)
		}
	}
	for _, r := range c.rows {
		switch taken := r.changed() && take(p.owner[r].Author); {
		case undoing && p.putBack(r):
		case r.base && (r.target || p.withheld(r.del) || !taken && !p.asWritten(r, r.del, r.del)):
			v = append(v, r.baseText)
		case r.base || p.withheld(r.add):
		case taken, !r.target && !r.committed && (p.restored(r) || r.flipped == r.del && p.withheld(r.del) && take(c.writer(r.add).Author)):
			v = append(v, r.text)
		}
	}
	if name := c.name; name != nil && !name.target && take(p.owner[name].Author) {
		return v, nil
	}
	return v, slices.Concat(p.unnamed(), p.overwritten(), p.enclosed(), p.straddled())
}

func (p *parting) remover(h *Hunk) *Hunk {
	if p.removers[h] == nil {
		p.removers[h] = p.Comparison.remover(h)
	}
	return p.removers[h]
}

// undoes is true for a rival's hunk until it is committed. One that leaves nothing to commit holds until a later one is.
func (p *parting) undoes(h *Hunk) bool {
	return h.typed() && !p.take(h.Author) && p.rival(h.Author) && (p.pending[h] || h.ID > p.newest)
}

// asWritten reports whether a taken hunk belongs to a block that stands in part, and a rival has had the last word.
func (p *parting) asWritten(r *row, first, then *Hunk) bool {
	first = p.writer(first)
	return p.take(first.Author) && (p.undoing || p.blocks[block{r.region, first.Time}]) && p.undoes(p.remover(then))
}

// restored is true for the lines of such a block that the rival took out.
func (p *parting) restored(r *row) bool {
	return (p.undoing || IsText(r.text)) && p.asWritten(r, r.add, r.del) && !p.take(p.writer(r.del).Author)
}

// putBack is true for a line whose removal is taken, and which a rival has put back.
func (p *parting) putBack(r *row) bool {
	return r.base && r.target && r.del.Sure() && p.take(r.del.Author) && r.flipped.ID > r.del.ID && p.undoes(r.flipped)
}

// withheld is true for another's new layout of taken lines, if that is part of
// a change that is not taken: an indented line makes no sense without its "if".
func (p *parting) withheld(h *Hunk) bool {
	return h.Layout && !h.Formatter && !p.take(h.Author) && p.left[h.Time] &&
		!slices.ContainsFunc(p.added[h], func(r *row) bool { return !r.target })
}

// unnamed finds a change to a file that another has created or renamed.
func (p *parting) unnamed() []Knot {
	if p.name != nil && p.name.target && !p.take(p.owner[p.name].Author) {
		for _, h := range p.owner {
			if p.take(h.Author) {
				return []Knot{{0, p.owner[p.name].Author, h.Author}}
			}
		}
	}
	return nil
}

// overwritten finds the uncommitted lines that one side wrote and the other removed, or removed and the other put back.
func (p *parting) overwritten() (knots []Knot) {
	for _, r := range p.rows {
		if !p.undoing && p.putBack(r) {
			knots = append(knots, Knot{r.number, r.flipped.Author, r.del.Author})
		}
		if r.base || r.target || r.committed || p.withheld(r.del) {
			continue
		}
		first, second := p.writer(r.add), p.remover(r.del)
		// A second rename cannot go before the first, which has the old name's removal.
		renamedTwice := strings.HasPrefix(r.text, nameLine) && p.rival(first.Author) && slices.ContainsFunc(p.removed[r.add], func(old *row) bool { return old.base })
		both := (p.pending[first] || renamedTwice && !p.undoing) && p.pending[second] && (!r.del.Layout || !Trivial(r.text))
		if mine := p.take(first.Author); mine && !p.take(second.Author) && (both || p.undoes(second)) && !p.asWritten(r, r.add, r.del) {
			knots = append(knots, Knot{p.placeOf(r), second.Author, first.Author})
		} else if !mine && p.take(second.Author) && both {
			knots = append(knots, Knot{p.placeOf(r), first.Author, second.Author})
		}
	}
	return knots
}

// placeOf is the line that stands where a removed one stood.
func (p *parting) placeOf(gone *row) int {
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
func (p *parting) enclosed() (knots []Knot) {
	var outer *row
	var inside []*row
	for _, r := range p.rows {
		switch h := p.owner[r]; {
		case r.base && (r.target || p.take(h.Author)):
			outer, inside = nil, nil
		case !r.target || h.Layout:
		case p.take(h.Author):
			inside = append(inside, r)
		case strings.TrimSpace(r.text) != "":
			for _, mine := range inside {
				if outer != nil && p.owner[outer] == h && p.owner[mine].ID > h.ID {
					knots = append(knots, Knot{mine.number, h.Author, p.owner[mine].Author})
				}
			}
			outer, inside = r, nil
		}
	}
	return knots
}

// straddled finds the lines that are to stay though they lay amid those that a taken change rewrote:
// nothing says which of its new lines go before them.
func (p *parting) straddled() (knots []Knot) {
	var above, amid *row
	for _, r := range p.rows {
		switch {
		case !r.base:
		case r.target:
			above, amid = nil, nil
		case !p.take(p.owner[r].Author):
			amid = r
		default:
			if above != nil && amid != nil && above.del == r.del && amid.del.ID < r.del.ID && !Trivial(amid.text) &&
				slices.ContainsFunc(p.added[r.del], func(r *row) bool { return r.target }) {
				knots = append(knots, Knot{p.placeOf(r), p.owner[amid].Author, p.owner[r].Author})
			}
			above, amid = r, nil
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
