package check

import (
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/git"
)

func TestFindingsThatMovedHereAreOld(t *testing.T) {
	for _, c := range []struct {
		name, before, after, here string
		unlinted                  bool
		left                      int
	}{
		{"moved", "a\nbad(x)\n", "a\n", "bad(x)\n", false, 0},
		{"moved and wrapped", "a\nbad(x,y)\n", "a\n", "bad(\n  x,\n  y)\n", false, 0},
		{"copied", "a\nbad(x)\n", "a\nbad(x)\n", "bad(x)\n", false, 1},
		{"moved, and copied again", "bad(x)\n", "", "bad(x)\nbad(x)\n", false, 1},
		{"another line", "bad(x)\n", "", "bad(y)\n", false, 1},
		{"moved, with no baseline", "bad(x)\n", "", "bad( x )\nbad(x)\n", true, 1},
		{"no longer discarded", "_ = bad(x)\n", "", "bad(x)\n", true, 1},
		{"no longer a comment", "// bad(x)\n", "", "bad(x)\n", true, 1},
		{"another operator", "bad(x < y)\n", "", "bad(x > y)\n", true, 1},
		{"moved and formatted, with no baseline", "bad('x',)\n", "", "bad(\"x\");\n", true, 0},
	} {
		old := baseline{unlinted: c.unlinted}
		if !c.unlinted {
			old.findings = lintFake(c.before)
		}
		if left := removedFrom(c.before, c.after).excuse(c.here, lintFake(c.here), &old); len(left) != c.left {
			t.Errorf("%s: left %v", c.name, left)
		}
	}
}

func BenchmarkNewFindingsAmongManyThatMoved(b *testing.B) {
	moved := strings.Repeat("bad(x)\n", 2000)
	here := strings.Repeat("bad(y)\n", 2000) + moved
	for b.Loop() {
		removedFrom(moved, "").excuse(here, lintFake(here), &baseline{findings: lintFake(moved)})
	}
}

func TestTheLikeliestOriginsOfANewFileComeFirst(t *testing.T) {
	var changes []git.Change
	for _, c := range []string{"Dnotes.txt", "Mother.py", "Mnotes.md", "Dgone.py", "Dold/a.py", "Aadded.py"} {
		changes = append(changes, git.Change{Status: c[0], Path: c[1:], OldMode: "100644"})
	}
	var got []string
	for _, c := range likelyOrigins(changes, []string{"new/a.py"}) {
		got = append(got, c.Path)
	}
	if !slices.Equal(got, []string{"old/a.py", "gone.py", "other.py", "notes.txt"}) {
		t.Errorf("got %v", got)
	}
}
