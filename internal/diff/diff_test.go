package diff

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func randomLines(random *rand.Rand, count, kinds int) []string {
	lines := make([]string, count)
	for i := range lines {
		lines[i] = []string{"\n", "}\n", "  x\n", fmt.Sprintln(random.IntN(kinds))}[min(3, random.IntN(kinds))]
	}
	return lines
}

func TestDiffThenApplyGivesTheOtherText(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for round := range 20000 {
		size, kinds := 30, 1+random.IntN(30)
		if round%1000 == 0 {
			size = 10 * maxCost
		}
		a, b := randomLines(random, random.IntN(size), kinds), randomLines(random, random.IntN(size), kinds)
		found := Diff(a, b)
		if got := Apply(a, b, found); got != strings.Join(b, "") {
			t.Fatalf("%q to %q gave %q", a, b, got)
		}
		for i, h := range found {
			if h.Old.empty() && h.New.empty() || i > 0 && h.Old.Start <= found[i-1].Old.End {
				t.Fatalf("%q to %q has empty or touching hunks: %v", a, b, found)
			}
		}
	}
}

func TestDiffAlignsAsAReaderWould(t *testing.T) {
	for name, c := range map[string]struct{ before, after, want string }{
		"a function is added whole":    {"a {| x|}||c {| x|}", "a {| x|}||b {| x|}||c {| x|}", "@@ -5,0 +5,4 @@|+b {|+ x|+}|+"},
		"with its comment":             {"/*| a|*/|a||/*| c|*/|c", "/*| a|*/|a||/*| b|*/|b||/*| c|*/|c", "@@ -6,0 +6,5 @@|+/*|+ b|+*/|+b|+"},
		"with its decorator":           {"@d|def a:| x", "@d|def b:| y||@d|def a:| x", "@@ -1,0 +1,4 @@|+@d|+def b:|+ y|+"},
		"at the end":                   {"a {| x|}", "a {| x|}||b {| x|}", "@@ -4,0 +4,4 @@|+|+b {|+ x|+}"},
		"a moved function stays whole": {"a {| 1|}|b {| 2| 3|}", "b {| 2| 3|}|a {| 1|}", "@@ -1,3 +1,0 @@|-a {|- 1|-}|@@ -8,0 +5,3 @@|+a {|+ 1|+}"},
		"one of equal lines, the last": {"a|x|x|b", "a|x|x|x|b", "@@ -4,0 +4,1 @@|+x"},
		"one of equal lines, replaced": {"x|x|x|x", "x|y|x|x", "@@ -2,1 +2,1 @@|-x|+y"},
		"a rare line past common ones": {"a|x|x|x|x", "x|x|x|x|a", "@@ -1,1 +1,0 @@|-a|@@ -6,0 +5,1 @@|+a"},
	} {
		content := func(lines string) string { return strings.ReplaceAll(lines, "|", "\n") + "\n" }
		if got := strings.Join(Describe(content(c.before), content(c.after)), "|"); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

// everyThird returns 45,000 lines of so many kinds, and the same with every third one edited.
func everyThird(kinds int, edit func(random *rand.Rand, line string) string) (before, after []string) {
	random := rand.New(rand.NewPCG(4, 4))
	for range 45000 {
		before = append(before, fmt.Sprintf("a%d=1\n", random.IntN(kinds)))
	}
	after = slices.Clone(before)
	for i := 0; i < len(after); i += 3 {
		after[i] = edit(random, after[i])
	}
	return before, after
}

func renamed(_ *rand.Rand, line string) string { return "new_" + line }

func reused(random *rand.Rand, _ string) string { return fmt.Sprintf("a%d=1\n", random.IntN(7)) }

func TestAHugeEditIsFoundLineForLine(t *testing.T) {
	for _, kinds := range []int{1, 7, 1000, 1 << 30} {
		before, after := everyThird(kinds, renamed)
		edit := Edited(strings.Join(after, ""), []string{strings.Join(before, "")})
		for i := range after {
			if edit.Has(i) != (i%3 == 0) {
				t.Fatalf("%d kinds of line: line %d counts as edited: %v", kinds, i, edit.Has(i))
			}
		}
	}
}

func TestWhereTheDiffCannotTellNothingIsEdited(t *testing.T) {
	before, after := everyThird(7, reused)
	edit := Edited(strings.Join(after, ""), []string{strings.Join(before, "")})
	for i := range after {
		if edit.Has(i) || edit.cutAt(i) {
			t.Fatalf("line %d counts as edited", i)
		}
	}
}

func BenchmarkDiff(b *testing.B) {
	for _, kinds := range []int{1, 7, 1000, 1 << 30} {
		for name, edit := range map[string]func(*rand.Rand, string) string{"renamed": renamed, "reused": reused} {
			before, after := everyThird(kinds, edit)
			b.Run(fmt.Sprint(kinds, "/", name), func(b *testing.B) {
				for b.Loop() {
					Diff(before, after)
				}
			})
		}
	}
}
