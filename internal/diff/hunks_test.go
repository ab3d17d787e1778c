package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/text"
)

// tidy stands for a formatter: it spaces "=" and gives each statement a line.
func tidy(content string) (string, error) {
	return strings.NewReplacer(" = ", " = ", "=", " = ", ";", "\n").Replace(content), nil
}

func TestOnlyTheEditedLineIsFormatted(t *testing.T) {
	random := rand.New(rand.NewPCG(2, 2))
	for range 1000 {
		lines := make([]string, 1+random.IntN(40))
		for i := range lines {
			lines[i] = fmt.Sprintf([]string{"a%d=1\n", "a%d = 1\n", "a%d=1;b=2\n"}[random.IntN(3)], i)
		}
		base, at := strings.Join(lines, ""), random.IntN(len(lines))
		lines[at] = "edited=1;twice=2\n"
		content := strings.Join(lines, "")
		lines[at], _ = tidy(lines[at])
		formatted, _ := tidy(content)
		if got, _ := FormatEdited("a.py", content, formatted, Edited(content, []string{base}), tidy); got != strings.Join(lines, "") {
			t.Fatalf("line %d of\n%s\nbecame\n%s", at, content, got)
		}
	}
}

func TestAHunkThatReachesPastFiveLinesIsDropped(t *testing.T) {
	indentAll := func(content string) (string, error) {
		return strings.ReplaceAll(strings.ReplaceAll(content, "\t", ""), "x", "\tx"), nil
	}
	for after, formats := range map[int]bool{5: true, 6: false} {
		base, content := "x1\n"+strings.Repeat("x\n", after), "x2\n"+strings.Repeat("x\n", after)
		formatted, _ := indentAll(content)
		if got, _ := FormatEdited("a.py", content, formatted, Edited(content, []string{base}), indentAll); (got != content) != formats {
			t.Errorf("%d lines after the edit: %q", after, got)
		}
	}
}

func TestAPartialSortNeitherAddsNorDropsALine(t *testing.T) {
	sorted := func(content string) []string { return slices.Sorted(slices.Values(text.Lines(content))) }
	sortAndDropDuplicates := func(content string) (string, error) { return strings.Join(slices.Compact(sorted(content)), ""), nil }
	random, moved := rand.New(rand.NewPCG(5, 5)), 0
	for range 5000 {
		lines := make([]string, 2+random.IntN(20))
		for i := range lines {
			lines[i] = fmt.Sprintf("use %c.%c\n", 'a'+random.IntN(6), 'a'+random.IntN(6))
		}
		slices.Sort(lines[random.IntN(len(lines)):])
		content, at := strings.Join(lines, ""), random.IntN(len(lines))
		base := strings.Join(slices.Delete(lines, at, at+1), "")
		formatted, _ := sortAndDropDuplicates(content)
		got, _ := FormatEdited("a.c", content, formatted, Edited(content, []string{base}), sortAndDropDuplicates)
		if !slices.Equal(sorted(got), sorted(content)) {
			t.Fatalf("line %d of\n%s\nbecame\n%s", at, content, got)
		}
		if got != content {
			moved++
		}
	}
	if moved < 500 {
		t.Errorf("only %d moves were made", moved)
	}
}

func TestWithoutProofNothingChanges(t *testing.T) {
	content := "a=1\nkept\nb=2\n"
	differs := func(string) (string, error) { return "something else", nil }
	if got, _ := FormatEdited("a.py", content, "a = 1\nkept\nb = 2\n", Edited(content, []string{"kept\nb=2\n"}), differs); got != content {
		t.Errorf("got %q", got)
	}
}

func TestDeletingALineLeavesItsNeighboursAlone(t *testing.T) {
	content := "a=1\nc=3\n"
	formatted, _ := tidy(content)
	if got, _ := FormatEdited("a.py", content, formatted, Edited(content, []string{"a=1\nb=2\nc=3\n"}), tidy); got != content {
		t.Errorf("got %q", got)
	}
}

func TestInAMergeOnlyLinesOfNoParentAreEdited(t *testing.T) {
	edit := Edited("ours\ntheirs\nmine\n", []string{"ours\n", "theirs\n"})
	if got := []bool{edit.Has(0), edit.Has(1), edit.Has(2)}; !slices.Equal(got, []bool{false, false, true}) {
		t.Errorf("got %v", got)
	}
}

func TestMixedLineEndsStayWhereTheyWere(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 3))
	for range 500 {
		var original, want string
		for i := range 1 + random.IntN(10) {
			end := []string{"\n", "\r\n"}[random.IntN(2)]
			original += fmt.Sprint("kept", i, end, "a", i, "=1", end)
			want += fmt.Sprint("kept", i, end, "a", i, " = 1", end)
		}
		formatted, _ := tidy(text.LF(original))
		if got := KeepLineEnds(original, formatted); got != want {
			t.Fatalf("%q became %q", original, got)
		}
	}
}

func TestLinesThatStayArePiecesOfTheirOwn(t *testing.T) {
	for _, c := range [][2]string{{"a=1\n", "a = 1\n"}, {"f(a, b)\n", "f(a,\nf(a, b)\n"}, {"x\n", " x\nx\n"}} {
		before, after := Bare("top\nnext\n"+c[0]+"x\ny\nz\n"), Bare("top\nnext\n"+c[1]+"x\ny\nz\n")
		if all := pieces(before, after); slices.ContainsFunc(all, func(h Hunk) bool { return h.Old.End-h.Old.Start > 1 }) {
			t.Errorf("%q: %v", c, all)
		}
	}
}
