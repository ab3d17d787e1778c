package weave

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/diff"
)

// The bits of the versions under comparison.
const (
	inBase uint8 = 1 << iota
	inTarget
	inThird
)

// Comparison is the difference between two versions, with each line's owner.
type Comparison struct {
	w    *Weave
	rows []*row
	// added and removed list each hunk's rows that are not in both versions.
	added, removed map[*Hunk][]*row
	// name is the row that creates, renames or deletes the file, if one does.
	name *row
}

type row struct {
	*line
	// add and del are the line's hunks, with each place's unknown history as a hunk of its own.
	add, del *Hunk
	// baseText is the line as the base spells it.
	baseText     string
	base, target bool
	// wasHeld is false for a line that HEAD was known to have lost before this comparison.
	wasHeld bool
	// region is the same for the rows between two unchanged lines, and number counts the target's lines of text.
	region, number int
}

func (r *row) changed() bool { return r.base != r.target }

// Compare is Between for a base that is HEAD's, which the weave takes note of.
func (w *Weave) Compare(head, target Version) *Comparison {
	c := w.Between(head, target)
	for _, r := range c.rows {
		// A line that is in the work tree and not in HEAD is unfinished work, whatever it once was.
		r.wasHeld, r.held, r.committed = r.held || !r.committed, r.base, r.base || r.committed && (!r.live || c.name != nil)
	}
	return c
}

// Committing notes that the target is about to be HEAD's.
func (c *Comparison) Committing() {
	for _, r := range c.rows {
		r.held, r.committed = r.target, r.committed || r.target
	}
	if !slices.ContainsFunc(c.rows, func(r *row) bool { return r.live != r.target }) {
		c.w.settled = c.w.lastID
	}
}

// Between finds both versions in the weave.
func (w *Weave) Between(base, target Version) *Comparison {
	w.embed(target, inTarget)
	w.embed(base, inBase)
	c := &Comparison{w: w, added: map[*Hunk][]*row{}, removed: map[*Hunk][]*row{}}
	region, number, earlier := 0, 0, &Hunk{}
	for _, l := range w.lines {
		r := &row{line: l, add: l.added, del: l.removed, base: l.in&inBase != 0, target: l.in&inTarget != 0, region: region}
		if r.target && IsText(l.text) {
			number++
		}
		if r.number = number; r.base {
			r.baseText, base = base[0], base[1:]
		}
		if c.rows = append(c.rows, r); r.base && r.target {
			region, earlier = region+1, &Hunk{}
			continue
		}
		if r.add == unknown {
			r.add = earlier
		}
		if r.del == unknown {
			r.del = earlier
		}
		if !r.base {
			c.added[r.add] = append(c.added[r.add], r)
		}
		if !r.target {
			c.removed[r.del] = append(c.removed[r.del], r)
		}
		if r.changed() && strings.HasPrefix(l.text, nameLine) && (c.name == nil || r.target) {
			c.name = r
		}
	}
	return c
}

// writer is the hunk that a hunk's lines go back to: a change of layout is whoever's wrote the lines.
func (c *Comparison) writer(h *Hunk) *Hunk {
	h = c.origin(h)
	// White space alone, from no one for sure, goes with the new lines beside it.
	if !h.Layout || h.Sure() {
		return h
	}
	if own := slices.Concat(c.added[h], c.removed[h]); len(own) > 0 && !slices.ContainsFunc(own, func(r *row) bool { return !Trivial(r.text) }) {
		for _, r := range c.region(own[0]) {
			if r.target && !Trivial(r.text) {
				return c.origin(r.add)
			}
		}
	}
	return h
}

func (c *Comparison) origin(h *Hunk) *Hunk {
	var first *row
	for _, r := range c.removed[h] {
		if h.Layout && !r.base && r.add.ID < h.ID && (first == nil || Trivial(first.text)) {
			first = r
		}
	}
	if first == nil {
		return h
	}
	return c.origin(first.add)
}

// remover is the hunk that answers for what a hunk removed: whoever rewrites all of its new lines takes its place.
func (c *Comparison) remover(h *Hunk) *Hunk {
	var heir *Hunk
	for _, r := range c.added[h] {
		if r.target || r.del.ID <= h.ID || heir != nil && r.del.Session != heir.Session {
			return c.writer(h)
		}
		heir = r.del
	}
	if heir == nil || len(c.removed[h]) > len(c.added[h]) && !h.Layout {
		return c.writer(h)
	}
	return c.remover(heir)
}

// unformatted finds, for lines that only the base has ever had, the hunk beside
// them that says the same: it was formatted on its way into a commit, and not on disk.
func (c *Comparison) unformatted(h *Hunk) *Hunk {
	if h.ID != 0 {
		return h
	}
	var said strings.Builder
	for _, r := range c.removed[h] {
		if r.base {
			said.WriteString(diff.Letters(r.text))
		}
	}
	beside := slices.DeleteFunc(slices.Clone(c.region(c.removed[h][0])), func(r *row) bool { return r.base || Trivial(r.text) })
	for i, first := range beside {
		rest, same := said.String(), true
		for n := i; same && n < len(beside); n++ {
			if rest, same = strings.CutPrefix(rest, diff.Letters(beside[n].text)); same && rest == "" {
				return first.add
			}
		}
	}
	return h
}

// region lists the rows between the unchanged lines around one.
func (c *Comparison) region(around *row) []*row {
	start, _ := slices.BinarySearchFunc(c.rows, around.region, func(r *row, region int) int { return r.region - region })
	end := start
	for end < len(c.rows) && (!c.rows[end].base || !c.rows[end].target) {
		end++
	}
	return c.rows[start:end]
}

// owners gives each changed row the hunk that answers for it.
func (c *Comparison) owners() map[*row]*Hunk {
	owners, writers, removers := map[*row]*Hunk{}, map[*Hunk]*Hunk{}, map[*Hunk]*Hunk{}
	for _, r := range c.rows {
		switch {
		case !r.changed():
		case c.name != nil && !c.name.target && !r.live:
			owners[r] = c.name.del // whoever deletes a file removes all of it
		case c.name != nil && c.name.target && r.target && r.add.ID < c.name.add.ID && (r.add.ID == 0 || r.committed):
			owners[r] = c.name.add // old lines under a new name
		case r.target:
			if writers[r.add] == nil {
				writers[r.add] = c.writer(r.add)
			}
			owners[r] = writers[r.add]
		default:
			if removers[r.del] == nil {
				removers[r.del] = c.remover(c.unformatted(r.del))
			}
			owners[r] = removers[r.del]
		}
	}
	return owners
}

// Owned is one line that the target adds or removes.
type Owned struct {
	Author
	Text  string
	Added bool
	// Number is its line in the target or, if it is removed, the line before it. It is 0 for what is not text.
	Number int
	// Telling is set if it is evidence by itself: more than punctuation or layout, and not undone beside it.
	Telling bool
	// Present is set if the work tree has the change.
	Present bool
	// Undoes is who made the committed change that this reverses, though the work tree still has it.
	Undoes Author
}

// Lines lists the changed lines in order.
func (c *Comparison) Lines() (lines []Owned) {
	type place struct {
		region int
		key    string
		added  bool
	}
	owners, present := c.owners(), map[place]bool{}
	for r := range owners {
		present[place{r.region, r.key(), r.target}] = true
	}
	for _, r := range c.rows {
		h := owners[r]
		if h == nil {
			continue
		}
		o := Owned{Author: h.Author, Text: r.text, Added: r.target, Present: r.live == r.target}
		o.Telling = !Trivial(r.text) && r.text != crlfLine && (!h.Layout || h.Moved) && !present[place{r.region, r.key(), !r.target}]
		if IsText(r.text) {
			o.Number = max(r.number, 1)
		}
		if r.base && r.live && !r.del.Sure() {
			o.Author, o.Undoes = Author{}, r.add.Author
		} else if r.target && !r.live && r.committed {
			o.Author, o.Undoes = Author{}, r.del.Author
		}
		lines = append(lines, o)
	}
	return lines
}

// Adopt gives every changed line to one author, with the drafts that led to it.
func (c *Comparison) Adopt(by Author, now int64) {
	hunks := map[int]*Hunk{}
	for _, r := range c.rows {
		if r.base && r.target && r.live {
			r.removed = unknown
			continue
		}
		if hunks[r.region] == nil {
			hunks[r.region] = c.w.newHunk(by, now)
		}
		if !r.base && (r.target || !r.committed) {
			r.added = hunks[r.region]
		}
		if !r.live && (r.base || !r.committed) {
			r.removed, r.flipped = hunks[r.region], hunks[r.region]
		}
	}
}

// Rebase is next, a commit made on the base, plus those of the target's changes that are to stay.
func (c *Comparison) Rebase(next Version, stays func(Author) bool) (v Version) {
	owners, rows := c.owners(), map[*line]*row{}
	for _, r := range c.rows {
		rows[r.line] = r
	}
	c.w.embed(next, inThird)
	for _, l := range c.w.lines {
		text, has, r := l.text, l.in&inThird != 0, rows[l]
		if has {
			text, next = next[0], next[1:]
		}
		// A line that the commit has replaced does not stay beside its replacement.
		if h := owners[r]; h != nil && stays(h.Author) && (!r.target || r.live || stays(c.remover(r.del).Author)) {
			has = r.target
		} else if r != nil && !r.base && !r.target && !r.live && stays(c.writer(r.del).Author) &&
			slices.ContainsFunc(slices.Concat(c.added[r.del], c.added[r.add]), func(r *row) bool { return r.target }) {
			has = false // the commit has it as it was written, and the target what another made of it
		}
		if has {
			v = append(v, text)
		}
	}
	return v
}
