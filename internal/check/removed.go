package check

import (
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/report"
)

// removed is what a change took out of one file, and so may have moved to
// another. Each line is under its number in the old file, and without its layout.
type removed map[int]string

// withoutLayout drops what a formatter may have changed. Operators and comment marks stay.
func withoutLayout(line string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsSpace(r) || strings.ContainsRune(`'",;(){}\`, r) {
			return -1
		}
		return r
	}, line)
}

// removedFrom finds the lines of before that after lacks.
func removedFrom(before, after string) removed {
	old, gone := diff.Bare(before), removed{}
	for _, h := range diff.Diff(old, diff.Bare(after)) {
		for i := h.Old.Start; i < h.Old.End; i++ {
			if diff.Letters(old[i]) != "" {
				gone[i+1] = withoutLayout(old[i])
			}
		}
	}
	return gone
}

// sameLine allows for a line that was wrapped, or joined with its neighbours.
func sameLine(a, b string) bool {
	return a != "" && b != "" && (strings.Contains(a, b) || strings.Contains(b, a))
}

// mayExplain reports whether one of content's findings stands on a removed line.
func (r removed) mayExplain(content string, found []report.Finding) bool {
	now := side{lines: diff.Bare(content)}
	return slices.ContainsFunc(found, func(f report.Finding) bool {
		code := withoutLayout(now.lineText(f))
		for _, line := range r {
			if sameLine(code, line) {
				return true
			}
		}
		return false
	})
}

// excuse drops those of content's findings that came with a removed line. old
// is the old file's baseline; each of its findings is spent by excusing one.
func (r removed) excuse(content string, found []report.Finding, old *baseline) []report.Finding {
	now, spent, blind := side{lines: diff.Bare(content)}, map[int]bool{}, old.blind()
	return slices.DeleteFunc(found, func(f report.Finding) bool {
		code, kind := withoutLayout(now.lineText(f)), kindOf(f)
		at := slices.IndexFunc(old.findings, func(o report.Finding) bool { return sameLine(code, r[o.Line]) && kindOf(o) == kind })
		if at >= 0 {
			old.findings = slices.Delete(old.findings, at, at+1)
			return true
		} else if !blind || f.Fatal {
			return false
		}
		// With no findings to go by, each removed line excuses one line just like it.
		for number, line := range r {
			if line == code && !spent[f.Line] {
				spent[f.Line] = true
				delete(r, number)
			}
		}
		return spent[f.Line]
	})
}
