package check

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/report"
)

// kindOf leaves out numbers, because some messages quote a line or a count. The digits of a name stay.
func kindOf(f report.Finding) string {
	inWord := func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("_-.$", r) }
	kind := f.Rule + "\x00"
	for rest := f.Message; rest != ""; {
		after := strings.TrimLeftFunc(rest, inWord)
		if word := rest[:len(rest)-len(after)]; strings.Trim(word, "0123456789-.") != "" {
			kind += word
		}
		rest = strings.TrimLeftFunc(after, func(r rune) bool { return !inWord(r) })
		kind += after[:len(after)-len(rest)]
	}
	return kind
}

// baseline is a file before the change, and what the linter found in it.
type baseline struct {
	content  string
	findings []report.Finding
	// unlinted is set if the linter could not be run on it.
	unlinted bool
	// typed is set if a message may quote a type or a name that has changed elsewhere.
	typed bool
}

// blind reports whether findings may be missing, as a syntax error hides them.
func (b baseline) blind() bool {
	return b.unlinted || slices.ContainsFunc(b.findings, func(f report.Finding) bool { return f.Fatal })
}

// newFindings is the one definition of "new". It returns the findings of content that have no partner in the baseline.
// Each old finding excuses at most one. Where the baseline is blind, findings
// on lines that it has too count as old.
func newFindings(content string, current []report.Finding, earlier baseline) []report.Finding {
	base, old := earlier.content, earlier.findings
	before, after := diff.Bare(base), diff.Bare(content)
	hunks := diff.Diff(before, after)
	oldSide := side{before, places(len(before), hunks, func(h diff.Hunk) diff.Span { return h.Old })}
	newSide := side{after, places(len(after), hunks, func(h diff.Hunk) diff.Span { return h.New })}
	current, old = slices.Clone(current), slices.Clone(old)
	// From the surest sign of being the same finding to the weakest.
	for _, sign := range []func(side, report.Finding) string{side.spot, side.lineText, side.place, side.position} {
		current, old = unpaired(
			current, func(f report.Finding) string { return kindOf(f) + "\x00" + sign(newSide, f) },
			old, func(f report.Finding) string { return kindOf(f) + "\x00" + sign(oldSide, f) })
	}
	if earlier.typed {
		current, _ = unpaired(
			current, func(f report.Finding) string { return f.Rule + "\x00" + newSide.spot(f) },
			old, func(f report.Finding) string { return f.Rule + "\x00" + oldSide.spot(f) })
	}
	if earlier.blind() {
		current = slices.DeleteFunc(current, func(f report.Finding) bool { return !f.Fatal && newSide.has(f) && newSide.places[f.Line-1] > 0 })
		current = removedFrom(base, content).excuse(content, current, &baseline{unlinted: true})
	}
	return current
}

// unpaired removes from both lists the findings whose keys pair up.
func unpaired(a []report.Finding, keyA func(report.Finding) string, b []report.Finding, keyB func(report.Finding) string) (restA, restB []report.Finding) {
	waiting, paired := map[string]int{}, map[string]int{}
	for _, f := range b {
		waiting[keyB(f)]++
	}
	for _, f := range a {
		if key := keyA(f); paired[key] < waiting[key] {
			paired[key]++
		} else {
			restA = append(restA, f)
		}
	}
	for _, f := range b {
		if key := keyB(f); paired[key] > 0 {
			paired[key]--
		} else {
			restB = append(restB, f)
		}
	}
	return restA, restB
}

// side is one of the two texts being compared.
type side struct {
	lines  []string
	places []int
}

// places numbers lines so that both sides agree: the nth unchanged line is n,
// and every line of the nth hunk is -n.
func places(count int, hunks []diff.Hunk, span func(diff.Hunk) diff.Span) []int {
	numbers := make([]int, count)
	for n, hunk := range hunks {
		for line := span(hunk).Start; line < span(hunk).End; line++ {
			numbers[line] = -1 - n
		}
	}
	unchanged := 0
	for line := range numbers {
		if numbers[line] == 0 {
			unchanged++
			numbers[line] = unchanged
		}
	}
	return numbers
}

func (s side) has(f report.Finding) bool { return f.Cell == 0 && f.Line >= 1 && f.Line <= len(s.lines) }

func (s side) lineText(f report.Finding) string {
	if !s.has(f) {
		return ""
	}
	return strings.TrimSpace(s.lines[f.Line-1])
}

func (s side) place(f report.Finding) string {
	if !s.has(f) {
		return fmt.Sprint(f.Cell, ":", f.Line)
	}
	return fmt.Sprint(s.places[f.Line-1])
}

// position serves the rules on a whole file, which report at a fixed line whatever is on it.
func (side) position(f report.Finding) string { return fmt.Sprint(f.Cell, ":", f.Line, ":", f.Column) }

func (s side) spot(f report.Finding) string {
	return fmt.Sprint(s.place(f), "\x00", f.Column, "\x00", s.lineText(f))
}
