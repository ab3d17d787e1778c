package handoff

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestTheWalkEndsAtTheFirstCommitThatIsNotPure(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for range 1000 {
		pure, work, top := map[string]string{}, 0, 1+random.IntN(20)
		for commit := 1; commit <= top; commit++ {
			if random.IntN(3) > 0 {
				pure[fmt.Sprint(commit)] = fmt.Sprint(commit - 1)
			} else {
				work = commit
			}
		}
		if passed := walk(fmt.Sprint(top), pure); passed[len(passed)-1] != fmt.Sprint(work) || len(passed) != top-work+1 {
			t.Fatalf("from %d over %v: %v, want to end at %d", top, pure, passed, work)
		}
	}
}

func TestPrepend(t *testing.T) {
	for _, c := range [][3]string{
		{"new\n", "old\n", "new\n---\n\nold\n"},
		{"new", "", "new\n---\n\n"},
		{"\xef\xbb\xbfnew\r\n", "\xef\xbb\xbfold\r\n", "\xef\xbb\xbfnew\r\n---\r\n\r\nold\r\n"},
	} {
		if got, repeated := prepend([]byte(c[0]), []byte(c[1])); string(got) != c[2] || repeated {
			t.Errorf("%q above %q: %q", c[0], c[1], got)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add(Note{"7", "2026-10-13T10:19:46Z", "turn_limit", "41de6c3"}.String())
	f.Add("\xff\xfe*\x00")
	f.Fuzz(func(t *testing.T, content string) {
		read, err := parseNote([]byte(content), "7")
		if err != nil {
			return
		}
		if again, err := parseNote([]byte(read.String()), "7"); err != nil || again.Reason != read.Reason || !strings.HasPrefix(read.LastWork, again.LastWork) {
			t.Errorf("%+v reads back as %+v, %v", read, again, err)
		}
	})
}

func TestCheckNote(t *testing.T) {
	passed := []string{"aaaaaaa111", "bbbbbbb222"}
	good := Note{"7", "2026-10-13T10:19:46Z", "turn_limit", "bbbbbbb"}.String()
	for _, c := range []struct {
		from, to string
		onBase   bool
		problem  Problem
		undated  bool
	}{
		{from: "\n", to: "\r\n"},
		{from: "- last_work_commit: bbbbbbb", to: "* **Last work commit**: `BBBBBBB` Fix it"},
		{from: "bbbbbbb\n", to: "bbbbbbb\n- last_work_commit: ccccccc\n"},
		{from: "2026-10-13T", to: "today at ", undated: true},
		{from: "bbbbbbb", to: "aaaaaaa", onBase: true},
		{from: "bbbbbbb", to: "aaaaaaa", problem: Stale},
		{from: "bbbbbbb", to: "ccccccc", onBase: true, problem: Stale},
		{from: "bbbbbbb", to: "bbbbbb", problem: Malformed},
		{from: "issue: 7", to: "issue: 8", problem: Malformed},
		{from: "turn_limit", to: "bored", problem: Malformed},
	} {
		got := checkNote(strings.ReplaceAll(good, c.from, c.to), "7", passed, c.onBase)
		if got.Problem != c.problem || got.Valid != (c.problem == "") || (len(got.Warnings) > 0) != c.undated || got.Expected != passed[1] {
			t.Errorf("%+v: %+v", c, got)
		}
	}
}
