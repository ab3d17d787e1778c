package weave

import (
	"slices"
	"strings"
	"testing"
)

func noneSpared(Author, Author, string, []string) bool { return false }

func TestWhatTheLastChangeLost(t *testing.T) {
	for _, c := range []struct {
		name, head string
		steps      []string
		// victims is "" if nothing was lost, and has ? for no one known.
		victims, whole string
	}{
		{"a reset", "x|y", []string{"A:a|y", "git:x|y"}, "A", "a|y"},
		{"of two writers", "x|y|z", []string{"A:a|y|z", "B:a|y|b", "git:x|y|z"}, "A B", "a|y|b"},
		{"of a person", "x|y", []string{":x|y|p", "git:x|y"}, "?", "x|y|p"},
		{"of a removal", "x|y", []string{"A:x", "git:x|y"}, "A", "x"},
		{"a new file", "-", []string{"A:a|b", "git:-"}, "A", "a|b"},
		{"a deletion", "x", []string{"A:-", "git:x"}, "A", "-"},
		{"a write from stale text", "x|y", []string{"A:a|x|y", "B:x|y|b"}, "A", "a|x|y|b"},
		{"braces and blank lines", "f {|}", []string{"A:f {|}||a {|}", "git:f {|}"}, "A", "f {|}||a {|}"},
		{"an addition", "x", []string{"A:x|a", "B:x|a|b"}, "", ""},
		{"a committed line", "x|y", []string{"A:x|y|a", "HEAD:x|y|a", "B:x|y"}, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, head := play(t, c.head, c.steps...)
			loss := w.Compare(head, w.Current()).Lost(int64(len(c.steps)), noneSpared)
			var victims []string
			for _, by := range loss.Victims {
				victims = append(victims, map[bool]string{true: "?", false: by.Session}[by.Session == ""])
			}
			slices.Sort(victims)
			if got := strings.Join(victims, " "); got != c.victims || got != "" && shown(loss.Whole) != c.whole {
				t.Errorf("%q lost work, and with it the file is %q; want %q and %q", got, shown(loss.Whole), c.victims, c.whole)
			}
		})
	}
}

func TestASessionRecoversItsOwnLines(t *testing.T) {
	const conflict, nothing = "conflict", "nothing"
	// Each case goes on from a reset of both sessions' work.
	const head, whole = "x|y|z", "a|y|b"
	wiped := []string{"A:a|y|z", "B:" + whole, "git:" + head}
	for _, c := range []struct {
		name  string
		since []string
		a, b  string
	}{
		{"at once", nil, "a|y|z", "x|y|b"},
		{"around a later change", []string{":x|p|z"}, "a|p|z", "x|p|b"},
		{"after the other has", []string{"git:a|y|z"}, nothing, whole},
		{"when its line was rewritten", []string{":p|y|z"}, conflict, "p|y|b"},
		{"when it came back and was changed", []string{"git:" + whole, "A:c|y|b"}, nothing, nothing},
		{"when the file is gone", []string{":-"}, conflict, conflict},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, _ := play(t, head, slices.Concat(wiped, c.since)...)
			for who, want := range map[string]string{"A": c.a, "B": c.b} {
				v, changed, clash := w.Between(file(head).Version(), file(whole).Version()).Recover(int64(len(wiped)), func(by Author) bool { return by.Session == who })
				got := shown(v)
				if clash {
					got = conflict
				} else if !changed {
					got = nothing
				}
				if got != want {
					t.Errorf("%s gets %q, want %q", who, got, want)
				}
			}
		})
	}
}
