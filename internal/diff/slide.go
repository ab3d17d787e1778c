package diff

import "strings"

// slide settles the hunks that only add or only remove lines, and could do so
// in several places. One joins a neighbour that it can reach. Otherwise it goes
// where it cuts the text best, and of equal places to the last.
func slide(before, after []string, hunks []Hunk) []Hunk {
	side := func(h Hunk) ([]string, Span) {
		if h.Old.empty() {
			return after, h.New
		}
		return before, h.Old
	}
	// slides reports whether h makes the same change one line up (-1) or down (1).
	slides := func(h Hunk, by int) bool {
		lines, span := side(h)
		first, last := span.Start+min(by, 0), span.End+min(by, 0)
		return (h.Old.empty() || h.New.empty()) && first >= 0 && last < len(lines) && lines[first] == lines[last]
	}
	cost := func(h Hunk) int {
		lines, span := side(h)
		return cutCost(lines, span.Start) + cutCost(lines, span.End)
	}
	var raised, settled []Hunk
	for _, h := range hunks {
		for slides(h, -1) {
			h = h.shifted(-1)
			if last := len(raised) - 1; last >= 0 && raised[last].Old.End == h.Old.Start {
				h, raised = raised[last].through(h), raised[:last]
			}
		}
		raised = append(raised, h)
	}
	for i := 0; i < len(raised); i++ {
		h, best := raised[i], raised[i]
		for slides(h, 1) {
			h = h.shifted(1)
			if i+1 < len(raised) && h.Old.End == raised[i+1].Old.Start {
				i++
				h = h.through(raised[i])
				best = h
			} else if cost(h) <= cost(best) {
				best = h
			}
		}
		settled = append(settled, best)
	}
	return settled
}

func (h Hunk) shifted(by int) Hunk {
	return Hunk{Span{h.Old.Start + by, h.Old.End + by}, Span{h.New.Start + by, h.New.End + by}}
}

// through is one hunk from the start of h to the end of last.
func (h Hunk) through(last Hunk) Hunk {
	return Hunk{Span{h.Old.Start, last.Old.End}, Span{h.New.Start, last.New.End}}
}

// cutCost is low for the gap before a line that starts a block: one that is
// little indented, follows a blank line and closes no bracket.
func cutCost(lines []string, gap int) int {
	const lookAhead = 8
	if gap == len(lines) {
		return 1
	}
	next, cost := gap, 0
	for next < min(gap+lookAhead, len(lines)-1) && blank(lines[next]) {
		next++
	}
	if gap > 0 && !blank(lines[gap-1]) {
		cost++
	}
	if next > gap {
		cost++
	}
	if strings.IndexAny(strings.TrimSpace(lines[next]), ")]}") == 0 {
		cost += 2
	}
	return cost + 4*len(indent(lines[next]))
}

func indent(line string) string {
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

func blank(lines ...string) bool {
	return strings.TrimSpace(strings.Join(lines, "")) == ""
}
