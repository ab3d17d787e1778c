// Package diff compares texts line by line, and picks the part of a
// formatter's work that belongs to an edit.
package diff

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// Span is the lines from Start up to, but not including, End, counted from 0.
// An empty span is the gap before line Start.
type Span struct{ Start, End int }

func (s Span) empty() bool { return s.Start == s.End }

func (s Span) of(lines []string) []string { return lines[s.Start:s.End] }

// Hunk replaces the lines Old of one text by the lines New of another.
type Hunk struct{ Old, New Span }

// Diff returns the hunks that turn before into after, in order, with an
// unchanged line between any two. The same texts always give the same hunks.
func Diff(before, after []string) []Hunk {
	found, _ := diff(before, after)
	return found
}

// diff also reports whether it is sure: among very many changes to lines that
// repeat, a hunk may take in lines that stayed.
func diff(before, after []string) (found []Hunk, sure bool) {
	matches, sure := align(before, after)
	i, j := 0, 0
	for _, m := range append(matches, match{len(before), len(after)}) {
		if m.old > i || m.new > j {
			found = append(found, Hunk{Span{i, m.old}, Span{j, m.new}})
		}
		i, j = m.old+1, m.new+1
	}
	return slide(before, after, found), sure
}

// Bare splits content into lines as an author sees them: a checkout may
// change line ends, a byte-order mark and git's $Id$ without anyone having edited.
func Bare(content string) []string {
	if strings.Contains(content, "$Id: ") {
		content = regexp.MustCompile(`\$Id: [0-9a-f]{40,64} \$`).ReplaceAllLiteralString(content, "$Id$")
	}
	return text.Lines(text.LF(strings.TrimPrefix(content, text.BOM)))
}

// Apply returns before with the given hunks of Diff(before, after) made.
func Apply(before, after []string, hunks []Hunk) string {
	var lines []string
	next := 0
	for _, hunk := range hunks {
		lines = append(lines, before[next:hunk.Old.Start]...)
		lines = append(lines, after[hunk.New.Start:hunk.New.End]...)
		next = hunk.Old.End
	}
	return strings.Join(append(lines, before[next:]...), "")
}

// Describe renders the change from before to after as a diff without context.
func Describe(before, after string) []string {
	a, b := Bare(before), Bare(after)
	var out []string
	for _, h := range Diff(a, b) {
		out = append(out, fmt.Sprintf("@@ -%d,%d +%d,%d @@", h.Old.Start+1, h.Old.End-h.Old.Start, h.New.Start+1, h.New.End-h.New.Start))
		for _, line := range a[h.Old.Start:h.Old.End] {
			out = append(out, "-"+strings.TrimSuffix(line, "\n"))
		}
		for _, line := range b[h.New.Start:h.New.End] {
			out = append(out, "+"+strings.TrimSuffix(line, "\n"))
		}
	}
	return out
}

// MostSimilar returns the index of the candidate that shares most of its lines
// with content, or -1 if none shares half. That is git's bar for a rename.
func MostSimilar(content string, candidates []string) int {
	if at := slices.Index(candidates, content); at >= 0 {
		return at
	}
	counts := map[string]int{}
	for _, line := range Bare(content) {
		counts[line]++
	}
	best, bestShare, size := -1, 0.499, len(text.LF(content))
	for i, candidate := range candidates {
		longer := float64(max(size, len(text.LF(candidate))))
		if float64(min(size, len(candidate)))/longer <= bestShare {
			continue
		}
		used, shared := map[string]int{}, 0
		for _, line := range Bare(candidate) {
			if used[line] < counts[line] {
				used[line]++
				shared += len(line)
			}
		}
		if share := float64(shared) / longer; share > bestShare {
			best, bestShare = i, share
		}
	}
	return best
}
