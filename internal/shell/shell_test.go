package shell

import (
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/text"
)

var awkward = []string{"", "a b", "it's", `"$(touch x)"`, "é*", "-n", "line\nbreak\\", "\x1b[2J\xffa", "~", "#", "!x"}

func TestARealShellReadsBackWhatJoinWrote(t *testing.T) {
	got := testbed.NewRepo(t).Must("bash", "-c", `printf '%s\0' `+Join(awkward...))
	if want := strings.Join(awkward, "\x00") + "\x00"; got != want {
		t.Errorf("got %q", got)
	}
}

func TestALinePastTheLimitsHasNoCommands(t *testing.T) {
	count := func(line string) int { return len(Parse(line, "/", "/", func(string) bool { return true })) }
	for _, shape := range [][2]string{
		{"$(", ")"}, {"( ", " )"}, {"((", "))"}, {"a && ", ""}, {"a | ", ""}, {"{ ", "; }"}, {`"${a:-`, `}"`}, {"$((1+", "))"}, {"if a; then ", "; fi"},
	} {
		nest := func(n int) string { return "first; " + strings.Repeat(shape[0], n) + "x" + strings.Repeat(shape[1], n) }
		if count(nest(100)) == 0 {
			t.Errorf("%q is refused at 100 levels", shape)
		}
		for _, n := range []int{1001, 20_000, 4_000_000} {
			if got := count(nest(n)) + count(strings.Repeat(shape[0], n)); got != 0 {
				t.Errorf("%q has %d commands at %d levels", shape, got, n)
			}
		}
	}
	if noise := strings.Repeat("$( (a && |", 5000); count("a '"+noise+"' <<'E' # "+noise+"\n"+noise+"\nE\n") != 1 {
		t.Error("quoted text counts as nesting")
	}
}

func FuzzParse(f *testing.F) {
	for _, word := range append(awkward, "cd a && (cd b; cat <<E\n$(x)\nE\n) | sh -c 'A=b env git add \"$x\"/y'") {
		f.Add(word)
	}
	f.Fuzz(func(t *testing.T, word string) {
		anyDir := func(string) bool { return true }
		for _, command := range Parse(word, "/", "/", anyDir) {
			command.Paths()
		}
		if got := Parse(Join("cat", word), "/", "/", anyDir); text.Escape(word) == word && (len(got) != 1 || !slices.Equal(got[0].Argv, []string{"cat", word})) {
			t.Errorf("%q reads back as %+v", word, got)
		}
	})
}

func TestAMessageIsNeitherAFlagNorAPath(t *testing.T) {
	got, _ := ParseGit([]string{"/usr/bin/git", "-C", "d", "-c", "a=b", "commit", "-qam", "--amend", "x", "--author", "A", "--", "-y"})
	if got.Verb != "commit" || got.Amends() || !slices.Equal(got.Operands, []string{"x", "-y"}) ||
		!slices.Equal(got.Options, []string{"-q", "-a", "-m--amend", "--author=A"}) {
		t.Errorf("got %+v", got)
	}
}
