package check

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/report"
)

// lintFake stands for a linter whose message quotes a line number.
func lintFake(content string) (found []report.Finding) {
	for i, line := range strings.Split(content, "\n") {
		if strings.Contains(line, "bad") {
			found = append(found, report.Finding{Line: i + 1, Rule: "R", Message: fmt.Sprint("bad on line ", i+1)})
		}
	}
	return found
}

func newLines(base, content string) (lines []int) {
	for _, f := range newFindings(content, lintFake(content), baseline{content: base, findings: lintFake(base)}) {
		lines = append(lines, f.Line)
	}
	return lines
}

func TestPairing(t *testing.T) {
	for _, c := range []struct {
		name, base, content string
		want                []int
	}{
		{"shifted", "bad\n", "x\nbad\n", nil},
		{"moved and indented", "bad\na\nb\nc\n", "a\nb\nc\n  bad\n", nil},
		{"its line edited", "a\nbad one\nb\n", "a\nbad two\nb\n", nil},
		{"a twin above", "a\nb\nbad\n", "bad\na\nb\nbad\n", []int{1}},
		{"one fixed, another made", "bad one\na\nb\n", "a\nb\nbad two\n", []int{3}},
		{"line ends changed", "bad\n", "bad\r\n", nil},
	} {
		if got := newLines(c.base, c.content); !slices.Equal(got, c.want) {
			t.Errorf("%s: new on lines %v, want %v", c.name, got, c.want)
		}
	}
}

func TestExactlyTheInsertedFindingIsNew(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 2000 {
		var lines []string
		for range random.IntN(30) {
			lines = append(lines, []string{"ok", "fine", "bad", "bad too"}[random.IntN(4)])
		}
		base := strings.Join(lines, "\n")
		random.Shuffle(len(lines)/2, func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
		at := random.IntN(len(lines) + 1)
		content := strings.Join(slices.Insert(lines, at, "bad and fresh"), "\n")
		if got := newLines(base, content); !slices.Equal(got, []int{at + 1}) {
			t.Fatalf("%q to %q: new on lines %v, want %d", base, content, got, at+1)
		}
	}
}

func TestADigitInANameCountsAndAQuotedNumberDoesNot(t *testing.T) {
	for messages, same := range map[[2]string]bool{
		{"Undefined name `sha1`", "Undefined name `sha256`"}:        false,
		{"Unknown class col-6", "Unknown class col-12"}:             false,
		{"Expected '==='", "Expected '!=='"}:                        false,
		{"Redefinition from line 3.", "Redefinition from line 12."}: true,
		{"Line too long (99 > 88)", "Line too long (100 > 88)"}:     true,
		{"duplicate of a.go:3-9", "duplicate of a.go:14-20"}:        true,
	} {
		old := baseline{content: "a\n", findings: []report.Finding{{Line: 1, Message: messages[0]}}}
		if got := newFindings("b\n", []report.Finding{{Line: 1, Message: messages[1]}}, old); (len(got) == 0) != same {
			t.Errorf("%q: new findings %v", messages, got)
		}
	}
}
