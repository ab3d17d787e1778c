package diff

import (
	"slices"
	"strings"
)

// level is one indentation, as the formatter has it and as the file does.
type level struct{ formatted, written string }

// indentedLikeNeighbours returns the formatted lines, with those of share
// indented like the untouched lines of their block. Otherwise, in a file with
// another style of indentation, an edited line would stick out.
func (l layouts) indentedLikeNeighbours(all, share []Hunk) []string {
	untouched := map[int]level{} // by formatted line
	for _, h := range all {
		if !h.Old.empty() && !h.New.empty() && !blank(l.after[h.New.Start]) {
			untouched[h.New.Start] = level{indent(l.after[h.New.Start]), indent(l.before[h.Old.Start])}
		}
	}
	shared := make([]bool, len(l.after))
	for _, h := range share {
		for j := h.New.Start; j < h.New.End; j++ {
			// A line that has the formatter's indentation already keeps it.
			if at, known := untouched[j]; !known || at.written != at.formatted {
				shared[j] = !blank(l.after[j])
				delete(untouched, j)
			}
		}
	}
	// sibling is the next untouched line at j's depth in j's block.
	sibling := func(j int) (level, bool) {
		for depth := indent(l.after[j]); j < len(l.after) && (blank(l.after[j]) || strings.HasPrefix(l.after[j], depth)); j++ {
			if at, known := untouched[j]; known && at.formatted == depth {
				return at, true
			}
		}
		return level{}, false
	}
	step := usualStep(untouched, len(l.after))
	outer, lines := []level{{}}, slices.Clone(l.after)
	for j, line := range l.after {
		at, known := untouched[j]
		if !known && !shared[j] {
			continue
		}
		formatted := indent(line)
		for !strings.HasPrefix(formatted, outer[len(outer)-1].formatted) {
			outer = outer[:len(outer)-1]
		}
		if shared[j] {
			above := outer[len(outer)-1]
			deeper := formatted[len(above.formatted):]
			if deeper == step.formatted && (above.written != above.formatted || above.written == "") {
				deeper = step.written
			}
			at = level{formatted, above.written + deeper}
			if formatted != above.formatted {
				if below, found := sibling(j); found {
					at = below
				}
			}
			lines[j] = at.written + line[len(formatted):]
		}
		if formatted != "" {
			outer = append(outer, at)
		}
	}
	return lines
}

// usualStep is how much deeper a block most often is than the line that opens it.
func usualStep(lines map[int]level, count int) (usual level) {
	votes := map[level]int{}
	for j := range count {
		opener, hasOpener := lines[j]
		formatted, deeper := strings.CutPrefix(lines[j+1].formatted, opener.formatted)
		written, alike := strings.CutPrefix(lines[j+1].written, opener.written)
		// One space is the margin of a block comment.
		if step := (level{formatted, written}); hasOpener && deeper && alike && formatted != "" && formatted != " " {
			if votes[step]++; votes[step] > votes[usual] {
				usual = step
			}
		}
	}
	return usual
}
