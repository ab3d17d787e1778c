package diff

import (
	"slices"
	"unicode"

	"github.com/handrail/handrail/internal/text"
)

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

// share is before with those of the hunks made that belong to the edit.
func (e Edit) share(before, after []string, hunks []Hunk) string {
	return Apply(before, after, slices.DeleteFunc(hunks, func(h Hunk) bool {
		spacing := h.Old.empty() || blank(h.Old.of(before)...) && blank(h.New.of(after)...)
		return !e.touches(h.Old, spacing) || !e.reaches(h.Old)
	}))
}

// Covers reports whether the whole way from content to formatted belongs to the edit.
func (e Edit) Covers(content, formatted string) bool {
	before, after := text.Lines(content), text.Lines(formatted)
	return e.share(before, after, refine(before, after, Diff(before, after))) == formatted
}

// FormatEdited returns content with only the edit's share of the way to
// formatted. The proof that this share stands alone is that format takes it to
// formatted too. Without such a proof, content comes back as it is.
func FormatEdited(content, formatted string, edit Edit, format func(string) (string, error)) (string, error) {
	before, after := text.Lines(content), text.Lines(formatted)
	coarse := Diff(before, after)
	tried := content
	for _, hunks := range [][]Hunk{refine(before, after, coarse), coarse} {
		candidate := edit.share(before, after, hunks)
		if candidate == formatted {
			return candidate, nil
		}
		if candidate == content || candidate == tried {
			break
		}
		tried = candidate
		again, err := format(candidate)
		if err != nil || again == formatted {
			return candidate, err
		}
	}
	return content, nil
}

func refine(before, after []string, coarse []Hunk) (fine []Hunk) {
	for _, hunk := range coarse {
		fine = append(fine, split(before, after, hunk)...)
	}
	return fine
}

// split cuts a hunk wherever both sides start a line on the same word at the
// same indentation, so that untidy neighbours do not ride along with an edit.
func split(before, after []string, hunk Hunk) []Hunk {
	var parts []Hunk
	i, j, lead := hunk.Old.Start, hunk.New.Start, 0
	for i < hunk.Old.End && j < hunk.New.End {
		a, b := letters(before[i]), letters(after[j])
		switch {
		case lead < 0 || a == 0:
			lead, i = lead+a, i+1
		case lead > 0 || b == 0:
			lead, j = lead-b, j+1
		default:
			if (i > hunk.Old.Start || j > hunk.New.Start) && indent(before[i]) == indent(after[j]) {
				parts = append(parts, Hunk{Span{hunk.Old.Start, i}, Span{hunk.New.Start, j}})
				hunk.Old.Start, hunk.New.Start = i, j
			}
			lead, i, j = a-b, i+1, j+1
		}
	}
	return append(parts, hunk)
}

func letters(line string) (n int) {
	for _, r := range line {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			n++
		}
	}
	return n
}
