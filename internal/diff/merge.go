package diff

import (
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/text"
)

// Merge returns base with the changes of both ours and theirs, unless they
// overlap. A clean merge says nothing about meaning: that needs a proof of its own.
func Merge(base, ours, theirs string) (merged string, clean bool) {
	type change struct {
		old   Span
		lines string
	}
	var changes []change
	before := text.Lines(base)
	for _, side := range []string{ours, theirs} {
		after := text.Lines(side)
		for _, h := range Diff(before, after) {
			changes = append(changes, change{h.Old, strings.Join(after[h.New.Start:h.New.End], "")})
		}
	}
	slices.SortStableFunc(changes, func(a, b change) int {
		if a.old.Start != b.old.Start {
			return a.old.Start - b.old.Start
		}
		return a.old.End - b.old.End
	})
	var out strings.Builder
	next := 0
	for i, c := range changes {
		// Two sides that remove the same line may each have moved it elsewhere.
		if i > 0 && c == changes[i-1] && Letters(c.lines) == Letters(strings.Join(before[c.old.Start:c.old.End], "")) {
			continue
		}
		if c.old.Start < next || i > 0 && c.old == changes[i-1].old {
			return "", false
		}
		out.WriteString(strings.Join(before[next:c.old.Start], "") + c.lines)
		next = c.old.End
	}
	return out.String() + strings.Join(before[next:], ""), true
}

// Letters keeps the letters and digits of a text, which a change of layout leaves alone.
func Letters(content string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, content)
}

// Middle is what is left of two texts between the start and the end that they share.
func Middle(a, b string) (string, string) {
	for a != "" && b != "" && a[0] == b[0] {
		a, b = a[1:], b[1:]
	}
	for a != "" && b != "" && a[len(a)-1] == b[len(b)-1] {
		a, b = a[:len(a)-1], b[:len(b)-1]
	}
	return a, b
}
