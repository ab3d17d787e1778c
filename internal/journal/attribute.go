package journal

import (
	"cmp"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/journal/weave"
)

// lettersByLine keeps what quoting, patch marks and a formatter leave of a text's lines.
func lettersByLine(text string) (lines []string) {
	for line := range strings.Lines(text) {
		if letters := diff.Letters(line); letters != "" {
			lines = append(lines, letters)
		}
	}
	return lines
}

// witness is a call that names a changed file, and what its input says about the change.
type witness struct {
	*call
	lines map[string]bool
	// texts has each text whole, and edges their first and last lines, which may be parts of lines.
	texts, edges []string
	// scraps are the edges of a file tool that are too short to tell much, yet are all that it says of a line.
	scraps []string
	// landed is set if its input shows in the change, and replaces if it quotes what it takes out.
	landed, replaces bool
	// whole is set if its input is the whole file, which explains any line and so none in particular.
	// nearly is set if another change has come on top of that.
	whole, nearly bool
	// seen is set if its change to the file is on record already.
	seen bool
}

// How well a call's input explains a line.
const (
	hints = 1 + iota
	overlaps
	quotes
)

// shortest is the fewest letters that tell anything by being part of a line.
const shortest = 3

func newWitness(c *call) *witness {
	w := &witness{call: c, lines: map[string]bool{}}
	for _, lines := range c.Texts {
		w.texts, w.edges = append(w.texts, strings.Join(lines, "")), append(w.edges, lines[0], lines[len(lines)-1])
		for _, line := range lines {
			w.lines[line] = true
		}
	}
	return w
}

func (w *witness) explains(letters string) int {
	within := func(text string) bool { return len(letters) >= shortest && strings.Contains(text, letters) }
	holds := func(edge string) bool { return len(edge) >= shortest && strings.Contains(letters, edge) }
	switch {
	case w.lines[letters] || within(w.Command):
		return quotes
	case slices.ContainsFunc(w.texts, within) || slices.ContainsFunc(w.edges, holds):
		return overlaps
	case slices.ContainsFunc(w.scraps, func(scrap string) bool { return strings.Contains(letters, scrap) }):
		return hints
	}
	return 0
}

func (w *witness) findScraps(before, after weave.Version) {
	if w.scraps = slices.DeleteFunc(slices.Clone(w.edges), func(edge string) bool { return w.Opaque || len(edge) >= shortest }); len(w.scraps) > 0 {
		whole := lettersByLine(before.Text() + "\n" + after.Text())
		w.scraps = slices.DeleteFunc(w.scraps, func(edge string) bool { return slices.Contains(whole, edge) })
	}
}

// keeps reports whether an edit has the line both in what it replaces and in what it puts there.
func (w *witness) keeps(letters string) bool {
	return !w.Opaque && len(w.Texts) == 2 && slices.Contains(w.Texts[0], letters) && slices.Contains(w.Texts[1], letters)
}

// attribution says who made each change to one file, from the calls that were open meanwhile.
type attribution struct {
	// open has the calls that may have written the file, and named those of them that name it.
	open  []*call
	named []*witness
	// before and after are the file's versions.
	before, after weave.Version
}

func (a attribution) attribute(changes []weave.Change) {
	if len(a.named) == 0 {
		weave.All(a.bystander())(changes)
		return
	}
	before, after := diff.Letters(a.before.Text()), diff.Letters(a.after.Text())
	for _, w := range a.named {
		w.weigh(changes, before, after)
		w.findScraps(a.before, a.after)
		w.nearly = !w.whole && !w.Opaque && len(w.texts) == 1 && w.wroteBeneath(a.before, a.after)
	}
	for _, c := range changes {
		added := a.explain(c.New, nil, nil)
		removed := a.explain(c.Old, c.OldFrom, cmp.Or(added...))
		// An edit that only takes words out of a line may quote nothing of what is left.
		if by := cmp.Or(removed...); cmp.Or(added...) == nil && by != nil && by.ending {
			added = slices.Repeat([]*witness{by}, len(added))
		}
		a.fill(c.NewBy, c.New, added, cmp.Or(removed...), true)
		a.fill(c.OldBy, c.Old, removed, cmp.Or(added...), false)
	}
}

func (w *witness) weigh(changes []weave.Change, before, after string) {
	if w.whole = !w.Opaque && slices.Contains(w.texts, after) && after != before; w.whole {
		return
	}
	var wrote, missing bool
	for _, text := range w.texts {
		was, is := strings.Contains(before, text), strings.Contains(after, text)
		w.landed, w.replaces, missing = w.landed || was != is, w.replaces || was, missing || !was && !is
	}
	quoted := func(line string) bool { return w.lines[diff.Letters(line)] }
	for _, c := range changes {
		removes := slices.ContainsFunc(c.Old, quoted)
		w.landed, w.replaces, wrote = w.landed || removes, w.replaces || removes, wrote || slices.ContainsFunc(c.New, quoted)
	}
	// An edit that is only announced may yet be turned down, while someone else changes the lines that it quotes.
	switch {
	case w.ending:
		w.landed = w.landed || wrote
	case len(w.texts) == 1: // a patch, or a deletion
		w.landed = wrote && missing || !w.Passed && strings.Contains(before, w.texts[0]) && !strings.Contains(after, w.texts[0])
	default:
		w.landed = !missing && (wrote || w.landed && !w.Passed)
	}
}

// wroteBeneath reports whether the input is most of the file, and all that it would have changed has changed.
func (w *witness) wroteBeneath(before, after weave.Version) bool {
	was, is, shared := map[string]bool{}, map[string]bool{}, 0
	for _, line := range lettersByLine(after.Text()) {
		if w.lines[line] && !is[line] {
			shared++
		}
		is[line] = true
	}
	for _, line := range lettersByLine(before.Text()) {
		if was[line] = true; is[line] && !w.lines[line] {
			return false
		}
	}
	return 2*shared > len(is) && !slices.ContainsFunc(w.Texts[0], func(line string) bool { return !was[line] && !is[line] })
}

// explain finds the witness for each line; none removes a line that is from its own call. Between equals it takes the likely one, then the one that is ending.
func (a attribution) explain(lines []string, from []weave.Author, likely *witness) []*witness {
	found := make([]*witness, len(lines))
	for i, line := range lines {
		best, letters := 0, diff.Letters(line)
		for _, w := range a.named {
			if !weave.IsText(line) || !w.landed && !w.nearly && !w.Opaque || from != nil && (from[i].Call == w.ID || w.keeps(letters) && !slices.Contains(lettersByLine(a.after.Text()), letters)) {
				continue
			}
			score := 4 * w.explains(letters)
			switch {
			case w.nearly: // it added what it holds, and removed what it lacks
				score = map[bool]int{true: 1}[letters != "" && w.lines[letters] == (from == nil)]
			case score > 0 && w == likely:
				score += 2
			case score > 0 && w.ending:
				score++
			}
			if score > best {
				found[i], best = w, score
			} else if score == best && found[i] != nil && found[i].Session != w.Session {
				found[i] = nil
			}
		}
	}
	return found
}

// fill gives the lines their authors. One with no letters goes with the line before it, or after it, or across the change.
func (a attribution) fill(authors []weave.Author, lines []string, by []*witness, across *witness, added bool) {
	near, unexplained := cmp.Or(cmp.Or(by...), across), a.unexplained(added)
	for i, line := range lines {
		switch near = cmp.Or(by[i], near); {
		case by[i] != nil || near != nil && weave.Trivial(line):
			authors[i] = near.author()
		case weave.IsText(line) && !weave.Trivial(line):
			authors[i] = unexplained
		default:
			authors[i] = a.ofWholeFile(unexplained)
		}
	}
}

// ofWholeFile is who made a change that no input can show, such as a new file or a blank line.
func (a attribution) ofWholeFile(unexplained weave.Author) weave.Author {
	if at := slices.IndexFunc(a.named, func(w *witness) bool { return !w.Opaque && (w.ending || w.landed) }); at >= 0 && !unexplained.Sure() {
		return a.named[at].author()
	}
	return unexplained
}

// unexplained is who added or removed a line that no input shows: a call that names the file, and whose input need not show it.
func (a attribution) unexplained(added bool) weave.Author {
	if at := slices.IndexFunc(a.named, func(w *witness) bool { return w.whole }); at >= 0 {
		return a.named[at].author()
	}
	var suspects []*call
	for _, w := range a.named {
		if blind := !w.landed || !added && !w.replaces; w.ending && !w.Opaque && blind && !w.seen {
			return w.author()
		} else if w.Opaque || len(w.texts) == 0 {
			suspects = append(suspects, w.call)
		}
	}
	if slices.ContainsFunc(suspects, func(c *call) bool { return !c.Passed }) {
		suspects = slices.DeleteFunc(suspects, func(c *call) bool { return c.Passed })
	}
	if c := sole(suspects); c != nil && !slices.ContainsFunc(a.open, func(other *call) bool { return other.Effects.ByGit && other.Session != c.Session }) {
		if c.Passed {
			return weave.Author{Call: c.ID} // until its after-event claims it
		}
		return c.author()
	}
	return a.bystander()
}

// bystander is who a change is put down to that no call accounts for.
func (a attribution) bystander() weave.Author {
	if slices.ContainsFunc(a.open, func(c *call) bool { return c.Effects.ByGit }) {
		return weave.Author{Git: true}
	} else if c := sole(a.open); c != nil && c.Opaque && !c.Passed {
		return weave.Author{Session: c.Session, Call: c.ID, Likely: true}
	} else if c != nil {
		return weave.Author{Call: c.ID} // for its after-event to claim, if that has grounds to
	}
	return weave.Author{}
}

// sole picks one of the calls, if all are one session's.
func sole(calls []*call) *call {
	if len(calls) == 0 || slices.ContainsFunc(calls, func(c *call) bool { return c.Session != calls[0].Session }) {
		return nil
	}
	ending := slices.IndexFunc(calls, func(c *call) bool { return c.ending })
	if ending >= 0 {
		return calls[ending]
	}
	return calls[max(0, slices.IndexFunc(calls, func(c *call) bool { return !c.Passed }))]
}
