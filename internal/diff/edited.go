package diff

// reach is how many lines beyond an edit formatting may go.
const reach = 5

// Edit is the part of a text that its author changed.
type Edit struct {
	lines []int // per line, how many bases lack it
	gaps  []int // per gap, how many bases had lines there
	bases int
}

// Edited finds what content has that none of its bases has. A merge has
// several bases; a new file has none, and is all edit.
func Edited(content string, bases []string) Edit {
	lines := Bare(content)
	edit := Edit{make([]int, len(lines)), make([]int, len(lines)+1), len(bases)}
	for _, base := range bases {
		old := Bare(base)
		found, sure := diff(old, lines)
		// Where the diff cannot tell, only a line that the base has nowhere is an edit.
		doubtful := map[string]bool{}
		if !sure {
			for _, line := range old {
				doubtful[line] = true
			}
		}
		for _, hunk := range found {
			if hunk.New.empty() && sure {
				edit.gaps[hunk.New.Start]++
			}
			for line := hunk.New.Start; line < hunk.New.End; line++ {
				if !doubtful[lines[line]] {
					edit.lines[line]++
				}
			}
		}
	}
	return edit
}

// Has reports whether the line, counted from 0, was edited.
func (e Edit) Has(line int) bool {
	return line >= 0 && line < len(e.lines) && e.lines[line] == e.bases
}

func (e Edit) cutAt(gap int) bool {
	return gap >= 0 && gap < len(e.gaps) && e.gaps[gap] == e.bases
}

// touches counts a neighbour as touched only by a hunk that is mere spacing.
func (e Edit) touches(span Span, spacing bool) bool {
	for line := span.Start; line < span.End; line++ {
		if e.Has(line) || line > span.Start && e.cutAt(line) {
			return true
		}
	}
	return spacing && (e.Has(span.Start-1) || e.Has(span.End) || e.cutAt(span.Start) || e.cutAt(span.End))
}

func (e Edit) reaches(span Span) bool {
	for line := span.Start; line < span.End; line++ {
		near := false
		for other := line - reach; other <= line+reach; other++ {
			near = near || e.Has(other) || other > line-reach && e.cutAt(other)
		}
		if !near {
			return false
		}
	}
	return true
}
