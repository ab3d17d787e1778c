package weave

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// file reads "a|b" as two lines; "-" is no file.
func file(lines string) File {
	switch lines {
	case "-":
		return File{Path: "f"}
	case "":
		return File{Path: "f", Mode: Plain}
	}
	return File{Path: "f", Mode: Plain, Content: strings.ReplaceAll(lines, "|", "\n") + "\n"}
}

func shown(v Version) string {
	if !v.Exists() {
		return "-"
	}
	return strings.ReplaceAll(strings.TrimSuffix(v.File("f").Content, "\n"), "\n", "|")
}

// play records steps such as "A:x|y". "git", "fmt" and "" are no sessions, and "HEAD" commits.
func play(t *testing.T, head string, steps ...string) (*Weave, Version) {
	t.Helper()
	w := New(file(head).Version())
	for i, step := range steps {
		who, content, _ := strings.Cut(step, ":")
		by := map[string]Author{"git": {Git: true}, "fmt": {Formatter: true}, "A": {Session: "A"}, "B": {Session: "B"}}[who]
		if who == "HEAD" {
			w.Compare(file(head).Version(), file(content).Version())
			head = content
		} else if w.Record(file(content).Version(), int64(i+1), All(by)); shown(w.Current()) != content {
			t.Fatalf("after %q it holds %q", step, shown(w.Current()))
		}
		w = reread(t, w)
	}
	return w, file(head).Version()
}

func reread(t *testing.T, w *Weave) *Weave {
	t.Helper()
	again, err := Decode(string(w.Encode(nil)))
	if err != nil {
		t.Fatal(err)
	}
	return again
}

func partOf(c *Comparison, who string) (Version, []Knot) {
	return c.Part(func(a Author) bool { return a.Session == who }, func(a Author) bool { return a.Session != who && a.Session != "" })
}

func TestEachSessionGetsItsOwnPart(t *testing.T) {
	const knot = "knot"
	for _, c := range []struct {
		name, head string
		steps      []string
		a, b       string
	}{
		{"apart", "x|y|z", []string{"A:a|x|y|z", "B:a|x|y|b"}, "a|x|y|z", "x|y|b"},
		{"neighbours", "x|y", []string{"A:a|y", "B:a|b"}, "a|y", "x|b"},
		{"both append", "x", []string{"A:x|a", "B:x|a|b"}, "x|a", "x|b"},
		{"before a rewritten line", "p|x", []string{"A:p|a", "B:p|b|a"}, "p|a", "p|b|x"},
		{"blocks that end alike", "f {|}", []string{"A:f {|}||a {|}", "B:f {|}||a {|}||b {|}"}, "f {|}||a {|}", "f {|}||b {|}"},
		{"after one has committed", "f {|}", []string{"A:f {|}||a {|}", "B:f {|}||a {|}||b {|}", "HEAD:f {|}||b {|}"}, "f {|}||a {|}||b {|}", "f {|}||b {|}"},
		{"a committed blank line", "x||y", []string{"A:x|||y", "HEAD:x|||y", "B:x|||y|b"}, "x|||y", "x|||y|b"},
		{"a rewritten line is its last writer's", "x|y", []string{"A:a|y", "B:b|y"}, knot, "b|y"},
		{"once that is committed", "x|y|z", []string{"A:a|y|c", "B:b|y|c", "HEAD:b|y|z"}, "b|y|c", "b|y|z"},
		{"part of a block", "x", []string{"A:x|a|c|d", "B:x|a|b|d"}, "x|a|c|d", knot},
		{"once the block is committed", "x", []string{"A:x|a|c|d", "B:x|a|b|d", "HEAD:x|a|c|d"}, "x|a|c|d", "x|a|b|d"},
		{"part of a block, by a person", "x", []string{"A:x|a|c|d", ":x|a|p|d"}, knot, "x"},
		{"inside a block", "x", []string{"A:x|a|c", "B:x|a|b|c"}, "x|a|c", knot},
		{"across a removed line", "x|y|z", []string{"A:x|z", "B:b|c"}, "x|z", knot},
		{"beside a removed line", "x|y|z", []string{"A:x|z", "B:b|z"}, "x|z", "b|y|z"},
		{"both have committed layouts", "x|y", []string{"A:a( 1)|y", "B:a( 1)|b( 2)", "HEAD:x|b(2)"}, "a( 1)|b(2)", "x|b( 2)"},
		{"another's new file", "-", []string{"A:a", "B:a|b"}, "a", knot},
		{"a deleted file", "x|y", []string{"A:x", "B:-"}, "x|y", "-"},
		{"a removal put back", "x|y|z", []string{"A:y|z|a", "B:x|y|z|a"}, knot, "x|y|z"},
		{"a new block where one was removed", "f {|nil|}|z", []string{"A:z", "B:g {|nil|}|z"}, "z", "g {|nil|}|f {|nil|}|z"},
		{"indented by another", "x|y", []string{"A:x|a|y", "B:if|  x|  a|  y"}, "x|a|y", "if|  x|  y"},
		{"and that is committed", "x|y", []string{"A:x|a|y", "B:if|  x|  a|  y", "HEAD:if|  x|  y"}, "if|  x|  a|  y", "if|  x|  y"},
		{"white space alone", "x", []string{"A:x|a( 1 )", "B:x|a(|1)"}, "x|a(|1)", "x"},
		{"a space between words", "x", []string{"A:x|ab|c", "B:x|a b|c"}, "x|ab|c", knot},
		{"our formatter", "x", []string{"A:x|a('1')", "B:b|x|a('1')", `fmt:b|x||a("1");`}, `x||a("1");`, "b|x"},
		{"formatted only in the commit", "x|y", []string{"A:x|a('1')|y", `HEAD:x|a(|"1")|y`, "A:x|a('1')|y|c"}, "x|a('1')|y|c", `x|a(|"1")|y`},
		{"sorted by it", "m|n|o", []string{"A:m|n|o|a", "fmt:a|m|n|o"}, "a|m|n|o", "m|n|o"},
		{"stash and pop", "x|y|z", []string{"A:a|y|z", "B:a|y|b||c", "git:x|y|z", ":a|y|b||c"}, "a|y|z", "x|y|b||c"},
		{"stashed", "x|y", []string{"A:a|y", "git:x|y", "B:x|b"}, "x|y", "x|b"},
		{"copied back", "x|y", []string{"A:a|x|y", "B:junk", "B:a|x|y"}, "a|x|y", "x|y"},
		{"an old line typed again", "x", []string{"A:x|a", "HEAD:x|a", "B:x", "HEAD:x", "B:x|a"}, "x", "x|a"},
		{"a person rewrites one change of two", "x|y|z", []string{"A:a|y|c", ":p|y|c"}, "x|y|c", "x|y|z"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, head := play(t, c.head, c.steps...)
			for who, want := range map[string]string{"A": c.a, "B": c.b} {
				v, knots := partOf(w.Compare(head, w.Current()), who)
				if got := map[bool]string{true: knot, false: shown(v)}[knots != nil]; got != want {
					t.Errorf("%s gets %q (%q), want %q", who, got, shown(v), want)
				}
			}
		})
	}
}

func TestWhoseLinesAnIndexCarries(t *testing.T) {
	for _, c := range []struct {
		name, head  string
		steps       []string
		index, want string
	}{
		{"partly staged", "x|y|z", []string{"A:a|y|z", "B:a|y|b"}, "a|y|z", "A"},
		{"staged and then rewritten", "x", []string{"A:a", "B:b"}, "a", "A"},
		{"rewritten and then staged", "x", []string{"A:a", "B:b"}, "b", "B"},
		{"a removal", "x|y", []string{"B:x"}, "x", "B"},
		{"punctuation", "x", []string{"B:x||}"}, "x||}", ""},
		{"layout of committed lines", "x", []string{"B:  x"}, "  x", ""},
		{"a move", "x|y|z", []string{"B:y|z|x"}, "y|z|x", "B"},
		{"stale", "x|y", []string{"B:b|y", "HEAD:b|y"}, "x|y", "undoes B"},
	} {
		t.Run(c.name, func(t *testing.T) {
			w, head := play(t, c.head, c.steps...)
			var got []string
			for _, l := range w.Compare(head, file(c.index).Version()).Lines() {
				if l.Telling && l.Undoes.Sure() {
					got = append(got, "undoes "+l.Undoes.Session)
				} else if l.Telling && l.Sure() {
					got = append(got, l.Session)
				}
			}
			if slices.Sort(got); strings.Join(slices.Compact(got), " ") != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestFilesSurviveAsPeopleSaveThem(t *testing.T) {
	for _, c := range []struct{ head, a, b, want string }{
		{"\ufeffx\r\ny\r\n", "\ufeffa\r\nx\r\ny\r\n", "\ufeffa\r\nx\r\ny\r\nb\r\n", "\ufeffx\r\ny\r\nb\r\n"},
		{"x", "x\na", "x\na\nb\n", "x\nb\n"},
		{"x\ny\n", "x\r\ny\r\n", "x\r\ny\r\nb\r\n", "x\ny\nb\n"},
		{"x\r\ny\n\xe9\n", "a\nx\r\ny\n\xe9\n", "a\nx\r\nb\n\xe9\n", "x\r\nb\n\xe9\n"},
		{"\x00x", "\x00a", "\x00b", "\x00b"},
	} {
		head, last := File{Path: "f", Mode: Plain, Content: c.head}, File{Path: "f", Mode: Plain, Content: c.b}
		w := New(head.Version())
		w.Record(File{Path: "f", Mode: Plain, Content: c.a}.Version(), 1, All(Author{Session: "A"}))
		w.Record(last.Version(), 2, All(Author{Session: "B"}))
		v, knots := partOf(reread(t, w).Compare(head.Version(), last.Version()), "B")
		if got := v.File("f", head, last).Content; got != c.want || knots != nil {
			t.Errorf("%+v: got %q, knots %v", c, got, knots)
		}
	}
}

// TestRandomWorkIsPartedExactly has an oracle that knows only who typed and who removed each line.
func TestRandomWorkIsPartedExactly(t *testing.T) {
	type typed struct {
		text, by, removedBy string
		committed           bool
	}
	for seed := range uint64(100) {
		random := rand.New(rand.NewPCG(seed, 1))
		var lines []*typed
		block := func(by string, n int) (b []*typed) {
			for _, text := range []string{fmt.Sprint("func ", by, n, " {"), "\treturn", "}", ""} {
				b = append(b, &typed{text: text, by: by, committed: by == ""})
			}
			return b
		}
		for n := range 4 {
			lines = append(lines, block("", n)...)
		}
		version := func(has func(*typed) bool) Version {
			f := File{Path: "f", Mode: Plain}
			for _, l := range lines {
				if has(l) {
					f.Content += l.text + "\n"
				}
			}
			return f.Version()
		}
		onDisk, inHead := func(l *typed) bool { return l.removedBy == "" }, func(l *typed) bool { return l.committed }
		w, log := New(version(onDisk)), ""
		for step := range 20 {
			who, at, now := string(rune('A'+random.IntN(3))), 4*random.IntN(len(lines)/4), int64(2*step+1)
			switch action := random.IntN(6); {
			case action < 2:
				// Before the blocks that are gone, since either side of them would be right.
				for at > 0 && !onDisk(lines[at-1]) {
					at -= 4
				}
				lines = slices.Insert(lines, at, block(who, step)...)
			case action == 2 && onDisk(lines[at]) && (lines[at].committed || lines[at].by == who):
				for _, l := range lines[at : at+4] {
					l.removedBy = who
				}
			case action == 3:
				w.Record(version(inHead), now-1, All(Author{Git: true}))
				who = ""
			case action == 4:
				mine := func(l *typed) bool { return (l.committed || l.by == who && onDisk(l)) && l.removedBy != who }
				got, knots := partOf(w.Compare(version(inHead), w.Current()), who)
				if want := version(mine); knots != nil || !slices.Equal(got, want) {
					t.Fatalf("seed %d:%s\n%s gets %q with knots %v\nwant   %q", seed, log, who, shown(got), knots, shown(want))
				}
				for _, l := range lines {
					l.committed = mine(l)
				}
				log += "\ncommit " + who
				continue
			}
			w.Record(version(onDisk), now, All(Author{Session: who}))
			w, log = reread(t, w), log+"\n"+cmp.Or(who, "pop")+": "+shown(w.Current())
		}
	}
}

// The weave starts at the file as an agent first finds it, which need not be HEAD's.
func TestWorkBesideEarlierUnrecordedWorkKeepsItsPlace(t *testing.T) {
	for seed := range uint64(500) {
		random := rand.New(rand.NewPCG(seed, 2))
		var head, found, want []string
		var edits [][2]string
		for n := range 6 {
			old, person, agent := fmt.Sprint("old", n), fmt.Sprint("person", n), fmt.Sprint("agent", n)
			seen, mine := old, old
			switch random.IntN(6) {
			case 0:
				seen = person
			case 1:
				seen = ""
			case 2:
				seen = old + "|" + person
			case 3, 4:
				mine, edits = agent, append(edits, [2]string{old, "draft"}, [2]string{"draft", agent})
			}
			if head, want = append(head, old), append(want, mine); seen != "" {
				found = append(found, seen)
			}
		}
		text, steps := strings.Join(found, "|"), []string{}
		for _, edit := range edits {
			text = strings.Replace(text, edit[0], edit[1], 1)
			steps = append(steps, "A:"+text)
		}
		w, _ := play(t, strings.Join(found, "|"), steps...)
		got, knots := partOf(w.Compare(file(strings.Join(head, "|")).Version(), w.Current()), "A")
		if shown(got) != strings.Join(want, "|") || knots != nil {
			t.Fatalf("seed %d: from %q to %q, A gets %q with knots %v, want %q", seed, found, text, shown(got), knots, want)
		}
	}
}

func TestWithoutUndoesOneSessionAlone(t *testing.T) {
	for _, c := range []struct {
		head  string
		steps []string
		want  string
	}{
		{"x|y|z", []string{"A:a|y|z", "B:a|y|b"}, "x|y|b"},
		{"x|y", []string{"B:b|y", "A:a|y"}, "b|y"},
		{"x", []string{"B:x|b|c|d", "A:x|b|a|d"}, "x|b|c|d"},
		{"x", []string{":x|p", "A:-"}, "x|p"},
		{"x|y", []string{"B:y", "A:x|y|a"}, "y"},
		{"x|y", []string{"B:x|b|y", "A:if|  x|  b|  y"}, "x|b|y"},
		{"-", []string{"A:a"}, "-"},
		{"-", []string{"A:a", "B:a|b"}, "knot"},
		{"x", []string{"A:x|a|c", "B:x|a|b|c"}, "knot"},
	} {
		w, head := play(t, c.head, c.steps...)
		v, knots := w.Compare(head, w.Current()).Without(func(a Author) bool { return a.Session == "A" })
		if got := map[bool]string{true: "knot", false: shown(v)}[knots != nil]; got != c.want {
			t.Errorf("%q: got %q, want %q", c.steps, got, c.want)
		}
	}
}
