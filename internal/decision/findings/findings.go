// Package findings tells a linter's new findings from those that were there before.
package findings

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/diff"
)

// Finding is one thing that a linter reports. Lines and columns count from 1.
type Finding struct {
	Path    string `json:"path"`
	Cell    int    `json:"cell,omitempty"` // in a notebook, Line counts within this cell
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Tool    string `json:"tool"`
	Rule    string `json:"rule"`
	// Fatal marks a syntax or compile error, which hides other findings.
	Fatal bool `json:"fatal,omitempty"`
	// Advisory marks a warning that the linter itself would let pass.
	Advisory bool `json:"advisory,omitempty"`
}

func (f Finding) String() string {
	cell := ""
	if f.Cell > 0 {
		cell = fmt.Sprintf("cell %d: ", f.Cell)
	}
	return fmt.Sprintf("%s:%d:%d: %s%s (%s)", f.Path, f.Line, f.Column, cell, f.Message, strings.TrimSpace(f.Tool+" "+f.Rule))
}

// Compare orders findings by place.
func Compare(a, b Finding) int {
	return cmp.Or(cmp.Compare(a.Path, b.Path), a.Cell-b.Cell, a.Line-b.Line, a.Column-b.Column,
		cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
}

// Severity ranks a finding: 0 is the worst.
func (f Finding) Severity() int {
	switch {
	case f.Fatal:
		return 0
	case f.Advisory:
		return 2
	}
	return 1
}

// kind leaves out numbers, because some messages quote a line or a count. The digits of a name stay.
func (f Finding) kind() string {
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

// Baseline is a file before the change, and what the linter found in it.
type Baseline struct {
	Content  string
	Findings []Finding
	// Unlinted is set if the linter could not be run on it.
	Unlinted bool
}

// blind reports whether findings may be missing, as a syntax error hides them.
func (b Baseline) blind() bool {
	return b.Unlinted || slices.ContainsFunc(b.Findings, func(f Finding) bool { return f.Fatal })
}

// New returns the findings of content that have no partner in the baseline.
// Each old finding excuses at most one. Where the baseline is blind, findings
// on lines that it has too count as old.
func New(content string, current []Finding, baseline Baseline) []Finding {
	base, old := baseline.Content, baseline.Findings
	before, after := diff.Bare(base), diff.Bare(content)
	hunks := diff.Diff(before, after)
	oldSide := side{before, places(len(before), hunks, func(h diff.Hunk) diff.Span { return h.Old })}
	newSide := side{after, places(len(after), hunks, func(h diff.Hunk) diff.Span { return h.New })}
	current, old = slices.Clone(current), slices.Clone(old)
	// From the surest sign of being the same finding to the weakest.
	for _, sign := range []func(side, Finding) string{side.spot, side.lineText, side.place, side.position} {
		current, old = unpaired(
			current, func(f Finding) string { return f.kind() + "\x00" + sign(newSide, f) },
			old, func(f Finding) string { return f.kind() + "\x00" + sign(oldSide, f) })
	}
	if baseline.blind() {
		current = slices.DeleteFunc(current, func(f Finding) bool { return !f.Fatal && newSide.has(f) && newSide.places[f.Line-1] > 0 })
		current = RemovedFrom(base, content).Excuse(content, current, &Baseline{Unlinted: true})
	}
	return current
}

// unpaired removes from both lists the findings whose keys pair up.
func unpaired(a []Finding, keyA func(Finding) string, b []Finding, keyB func(Finding) string) (restA, restB []Finding) {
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

func (s side) has(f Finding) bool { return f.Cell == 0 && f.Line >= 1 && f.Line <= len(s.lines) }

func (s side) lineText(f Finding) string {
	if !s.has(f) {
		return ""
	}
	return strings.TrimSpace(s.lines[f.Line-1])
}

func (s side) place(f Finding) string {
	if !s.has(f) {
		return fmt.Sprint(f.Cell, ":", f.Line)
	}
	return fmt.Sprint(s.places[f.Line-1])
}

// position serves the rules on a whole file, which report at a fixed line whatever is on it.
func (side) position(f Finding) string { return fmt.Sprint(f.Cell, ":", f.Line, ":", f.Column) }

func (s side) spot(f Finding) string {
	return fmt.Sprint(s.place(f), "\x00", f.Column, "\x00", s.lineText(f))
}
