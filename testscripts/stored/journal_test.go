package stored

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// journal1 lays the fixture out. Its sessions ran on another machine, and so count as live.
func journal1(t *testing.T) *testbed.Repo {
	t.Parallel()
	fixture, err := os.ReadFile("journal-1.txt")
	if err != nil {
		t.Fatal(err)
	}
	repo := testbed.NewRepo(t)
	for _, base := range []bool{true, false} {
		for line := range strings.Lines(strings.ReplaceAll(string(fixture), recordedTop, repo.Dir)) {
			name, quoted, _ := strings.Cut(strings.TrimSpace(line), " ")
			if name, committed := strings.CutPrefix(name, "base/"); name != "#" && committed == base {
				content, err := strconv.Unquote(quoted)
				if err != nil {
					t.Fatal(name, err)
				}
				repo.Write(name, content)
			}
		}
		if base {
			repo.CommitAll()
		}
	}
	return repo
}

func TestTheJournalKnowsWhoWroteWhat(t *testing.T) {
	repo := journal1(t)
	repo.Write("open.txt", "in a call\n")
	expect(t, repo.With("HANDRAIL_SESSION=first").Run("handrail", "diff"), 0, "@@ -1,4 +1,5 @@\n one\n+by first\n two\n three\n four\n")
	second := repo.With("HANDRAIL_SESSION=second")
	second.Must("handrail", "commit", "-qm", "second")
	if got := repo.Git("show", "--format=", "--numstat"); strings.TrimSpace(got) != "1\t1\tadopted.txt\n1\t0\topen.txt\n-\t-\tpicture.bin\n1\t1\tshared.txt" {
		t.Errorf("second committed:\n%s", got)
	}
}

func TestAWipeIsToldAndUndone(t *testing.T) {
	repo := journal1(t)
	expect(t, repo.Feed(repo.ClaudeEvent("first", "UserPromptSubmit", testbed.Fields{}), "handrail", "hook"), 0, "wiped.txt", "session second")
	expect(t, repo.With("HANDRAIL_SESSION=first").Run("handrail", "restore"), 0, "wiped.txt")
	if got := repo.Read("wiped.txt"); got != "alpha\nbeta\nwiped of first\n" {
		t.Errorf("restored %q", got)
	}
}
