package check

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/report"
)

// removed is what a change took out of one file, and so may have moved to
// another. Lines are compared by their letters, since the move may have been formatted.
// Each is under its number in the old file.
type removed map[int]string

// removedFrom finds the lines of before that after lacks.
func removedFrom(before, after string) removed {
	old, gone := diff.Bare(before), removed{}
	for _, h := range diff.Diff(old, diff.Bare(after)) {
		for i := h.Old.Start; i < h.Old.End; i++ {
			if letters := diff.Letters(old[i]); letters != "" {
				gone[i+1] = letters
			}
		}
	}
	return gone
}

// sameLine allows for a line that was wrapped, or joined with its neighbours.
func sameLine(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

func lettersAt(lines []string, f report.Finding) string {
	return diff.Letters(side{lines: lines}.lineText(f))
}

// mayExplain reports whether one of content's findings stands on a removed line.
func (r removed) mayExplain(content string, found []report.Finding) bool {
	lines := diff.Bare(content)
	return slices.ContainsFunc(found, func(f report.Finding) bool {
		letters := lettersAt(lines, f)
		for _, line := range r {
			if sameLine(letters, line) {
				return true
			}
		}
		return false
	})
}

// excuse drops those of content's findings that came with a removed line. old
// is the old file's baseline; each of its findings is spent by excusing one.
func (r removed) excuse(content string, found []report.Finding, old *baseline) []report.Finding {
	lines, spent := diff.Bare(content), map[int]bool{}
	return slices.DeleteFunc(found, func(f report.Finding) bool {
		letters := lettersAt(lines, f)
		at := slices.IndexFunc(old.findings, func(o report.Finding) bool { return kindOf(o) == kindOf(f) && sameLine(letters, r[o.Line]) })
		if at >= 0 {
			old.findings = slices.Delete(old.findings, at, at+1)
			return true
		}
		// With no findings to go by, each removed line excuses one line just like it.
		for number, line := range r {
			if old.blind() && !f.Fatal && !spent[f.Line] && line == letters {
				spent[f.Line] = true
				delete(r, number)
			}
		}
		return spent[f.Line] && !f.Fatal
	})
}
