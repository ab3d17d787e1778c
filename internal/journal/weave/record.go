package weave

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/handrail/handrail/internal/diff"
)

// Change is one place where a new version differs from the last.
type Change struct {
	Old, New []string
	// OldBy and NewBy say who removed and who added each line.
	OldBy, NewBy []Author
	// OldFrom says who had added the old ones.
	OldFrom []Author

	// gap is all that the weave has there, and again the removed line that each new one repeats, if any.
	gap, again []*line
}

// All is the attribution of every line to one author.
func All(by Author) func([]Change) {
	return func(changes []Change) {
		for i, c := range changes {
			changes[i].OldBy, changes[i].NewBy = slices.Repeat([]Author{by}, len(c.Old)), slices.Repeat([]Author{by}, len(c.New))
		}
	}
}

// Record makes v the current version, with the authors that attribute fills in, and returns the changes.
func (w *Weave) Record(v Version, now int64, attribute func([]Change)) []Change {
	changes := w.changes(v)
	if len(changes) == 0 {
		return nil
	}
	attribute(changes)
	r := recording{Weave: w, now: now, after: map[*line][]*line{}}
	for i := range changes {
		r.apply(&changes[i])
	}
	r.pairMoves()
	lines := r.after[nil]
	for _, l := range w.lines {
		lines = append(append(lines, l), r.after[l]...)
	}
	w.lines = lines
	return changes
}

func (w *Weave) changes(v Version) (changes []Change) {
	var c Change
	next := 0
	end := func(at int) {
		// The gap starts with the unchanged line before it, or nil.
		if c.gap = append([]*line{nil}, w.lines[next:at]...); next > 0 {
			c.gap[0] = w.lines[next-1]
		}
		for _, l := range c.gap[1:] {
			if l.live {
				c.OldFrom, c.Old = append(c.OldFrom, l.added.Author), append(c.Old, l.text)
			}
		}
		if len(c.Old)+len(c.New) > 0 {
			c.OldBy, c.NewBy = make([]Author, len(c.Old)), make([]Author, len(c.New))
			changes = append(changes, c)
		}
	}
	for j, i := range w.match(v, w.predict(v, true), true) {
		switch {
		case i < 0:
			c.New, c.again = append(c.New, v[j]), append(c.again, nil)
		case !w.lines[i].live:
			c.New, c.again = append(c.New, v[j]), append(c.again, w.lines[i])
		default:
			if i > next || len(c.New) > 0 {
				end(i)
			}
			w.lines[i].text, c, next = v[j], Change{}, i+1
		}
	}
	end(len(w.lines))
	return changes
}

// recording is one Record under way.
type recording struct {
	*Weave
	now int64
	// after has the new lines that go after each old one.
	after map[*line][]*line
	// left and came are the lines of the hunks that are more than layout.
	left, came []*line
}

// edit is a line that a change removes or adds.
type edit struct {
	*line
	by Author
}

// apply brings back the lines that return, and treats what lies between them as changes of their own.
func (r *recording) apply(c *Change) {
	returns, anchor, gap, oldBy := c.returning(), c.gap[0], c.gap[1:], c.OldBy
	revivals := map[Author]*Hunk{}
	var added []edit
	upTo := func(end *line) {
		var removed []edit
		for ; len(gap) > 0 && gap[0] != end; gap = gap[1:] {
			if gap[0].live {
				removed, oldBy = append(removed, edit{gap[0], oldBy[0]}), oldBy[1:]
			}
		}
		r.rewrite(anchor, removed, added)
		added = nil
	}
	for j, l := range c.again {
		if l == nil || !returns(l) {
			added = append(added, edit{&line{text: c.New[j], removed: unknown, flipped: unknown, live: true}, c.NewBy[j]})
			continue
		}
		upTo(l)
		h := r.hunkOf(revivals, c.NewBy[j])
		// What its writer has committed or given up is whoever's brings it back, unless git does and no commit removed it.
		if l.committed && (!l.held || h.typed()) || h.typed() && l.removed.Session == l.added.Session {
			l.added = h
		}
		l.text, l.live, l.flipped = c.New[j], true, h
		anchor, gap = l, gap[1:]
	}
	upTo(nil)
}

// returning tells the lines that come back from those that a new text happens to share with a removed one.
func (c *Change) returning() func(*line) bool {
	left, back, telling := map[*Hunk]int{}, map[*Hunk]int{}, map[*Hunk]int{}
	for _, l := range c.gap[1:] {
		if !l.live {
			left[l.flipped]++
		}
	}
	for _, l := range c.again {
		if l != nil {
			if back[l.flipped]++; !Trivial(l.text) {
				telling[l.flipped]++
			}
		}
	}
	only, typed := !slices.Contains(c.again, nil), slices.ContainsFunc(c.NewBy, Author.typed)
	return func(l *line) bool {
		whole, telling := back[l.flipped] == left[l.flipped], telling[l.flipped]
		return whole && only || telling > 0 && (whole || only) || telling > 1 && !typed || only && !typed
	}
}

func (r *recording) hunkOf(hunks map[Author]*Hunk, by Author) *Hunk {
	if hunks[by] == nil {
		hunks[by] = r.newHunk(by, r.now)
	}
	return hunks[by]
}

// gist is what a change of layout leaves of some lines: white space counts only between two words.
func gist(edits ...edit) string {
	var out strings.Builder
	last := ' '
	for _, e := range edits {
		if e.by.Formatter {
			out.WriteString(diff.Letters(e.text))
		} else if e.text != crlfLine {
			for word := range strings.FieldsSeq(e.text) {
				if first, _ := utf8.DecodeRuneInString(word); !Trivial(string(last)) && !Trivial(string(first)) {
					out.WriteByte(' ')
				}
				out.WriteString(word)
				last, _ = utf8.DecodeLastRuneInString(word)
			}
		}
	}
	return out.String()
}

// rewrite makes a hunk of each line that is only laid out anew, and of each run of lines between those.
func (r *recording) rewrite(anchor *line, removed, added []edit) {
	gists := func(edits []edit, side string) (all []string) {
		for i, e := range edits {
			if all = append(all, gist(e)); all[i] == "" {
				all[i] = fmt.Sprint("\n", side, i) // pairs with nothing
			}
		}
		return all
	}
	at, _ := pairs(gists(removed, "-"), gists(added, "+"))
	i, j := 0, 0
	for to, from := range at {
		if from >= 0 {
			anchor = r.replace(anchor, removed[i:from], added[j:to])
			anchor = r.replace(anchor, removed[from:from+1], added[to:to+1])
			i, j = from+1, to+1
		}
	}
	r.replace(anchor, removed[i:], added[j:])
}

// replace puts each added line after those that its author removed, else after anchor, and returns the anchor for the next.
func (r *recording) replace(anchor *line, removed, added []edit) *line {
	hunks, layout := map[Author]*Hunk{}, gist(removed...) == gist(added...)
	var sole *Hunk // a change of layout has one author, so that its two sides stay linked
	hunkOf := func(e edit) *Hunk {
		if sole != nil {
			return sole
		}
		h := r.hunkOf(hunks, e.by)
		if h.Layout = layout || e.by.Formatter; h.Layout {
			sole = h
		}
		return h
	}
	for _, e := range added {
		e.added = hunkOf(e)
		if !layout {
			r.came = append(r.came, e.line)
		}
	}
	last, at := map[*Hunk]int{}, -1
	for i, e := range removed {
		h := hunkOf(e)
		// After a stash and its pop, the removal is again whose it was.
		if again := e.removed.Sure() && !e.flipped.typed() && !h.typed(); !again || len(added) > 0 {
			e.removed = h
		}
		e.live, e.flipped, last[h] = false, h, i
		if !layout && e.removed == h {
			r.left = append(r.left, e.line)
		}
	}
	for _, e := range added {
		if i, replaces := last[e.added]; replaces && i > at {
			at, anchor = i, removed[i].line
		}
		r.after[anchor] = append(r.after[anchor], e.line)
	}
	if len(removed) > 0 {
		return removed[len(removed)-1].line
	}
	return anchor
}

// pairMoves links each line that left one place and came to another. It starts
// from those that did so once, and goes on to their equal neighbours.
func (r *recording) pairMoves() {
	once := func(lines []*line) map[string]int {
		places := map[string]int{}
		for i, l := range lines {
			if _, twice := places[l.key()]; twice {
				i = -1
			}
			places[l.key()] = i
		}
		return places
	}
	from, to := once(r.left), once(r.came)
	for j, l := range r.came {
		i, found := from[l.key()]
		if !found || i < 0 || to[l.key()] < 0 || Trivial(l.text) || l.added.Moved || r.left[i].removed.Moved {
			continue
		}
		gone, come := r.left[i].removed, l.added
		together := func(i, j int) bool {
			return i >= 0 && j >= 0 && i < len(r.left) && j < len(r.came) &&
				r.left[i].removed == gone && r.came[j].added == come && r.left[i].key() == r.came[j].key()
		}
		for together(i-1, j-1) {
			i, j = i-1, j-1
		}
		for ; together(i, j) && gone.Author == come.Author; i, j = i+1, j+1 {
			h := r.newHunk(come.Author, r.now)
			h.Layout, h.Moved = true, true
			r.left[i].removed, r.left[i].flipped, r.came[j].added = h, h, h
		}
	}
}
