package findings

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/diff"
)

// Removed is what a change took out of one file, and so may have moved to
// another. Lines are compared by their letters, since the move may have been formatted.
type Removed struct {
	// lines has the letters of each removed line, by its number in the old file.
	lines map[int]string
}

// RemovedFrom finds the lines of before that after lacks.
func RemovedFrom(before, after string) Removed {
	old, removed := diff.Bare(before), Removed{map[int]string{}}
	for _, h := range diff.Diff(old, diff.Bare(after)) {
		for i := h.Old.Start; i < h.Old.End; i++ {
			if letters := diff.Letters(old[i]); letters != "" {
				removed.lines[i+1] = letters
			}
		}
	}
	return removed
}

// sameLine allows for a line that was wrapped, or joined with its neighbours.
func sameLine(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

func lettersAt(lines []string, f Finding) string {
	return diff.Letters(side{lines: lines}.lineText(f))
}

// MayExplain reports whether one of content's findings stands on a removed line.
func (r Removed) MayExplain(content string, found []Finding) bool {
	lines := diff.Bare(content)
	return slices.ContainsFunc(found, func(f Finding) bool {
		letters := lettersAt(lines, f)
		for _, removed := range r.lines {
			if sameLine(letters, removed) {
				return true
			}
		}
		return false
	})
}

// Excuse drops those of content's findings that came with a removed line. old
// is the old file's baseline; each of its findings is spent by excusing one.
func (r Removed) Excuse(content string, found []Finding, old *Baseline) []Finding {
	lines, spent := diff.Bare(content), map[int]bool{}
	return slices.DeleteFunc(found, func(f Finding) bool {
		letters := lettersAt(lines, f)
		at := slices.IndexFunc(old.Findings, func(o Finding) bool { return o.kind() == f.kind() && sameLine(letters, r.lines[o.Line]) })
		if at >= 0 {
			old.Findings = slices.Delete(old.Findings, at, at+1)
			return true
		}
		// With no findings to go by, each removed line excuses one line just like it.
		for number, removed := range r.lines {
			if old.blind() && !f.Fatal && !spent[f.Line] && removed == letters {
				spent[f.Line] = true
				delete(r.lines, number)
			}
		}
		return spent[f.Line] && !f.Fatal
	})
}
