package stress

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// linkedPages has a quick checker, an old error, and pages to delete, each with a link to it in a file of its own.
func linkedPages(t *testing.T, pages int) *testbed.Repo {
	repo := testbed.NewRepo(t)
	repo.Write(".handrail.toml", "limits.project_time = '10m'\n[tools.links]\nfiles = ['*.txt']\nlint = ['./links']\nproject = true\n")
	repo.Write("links", `#!/bin/sh
grep -n '' *.txt /dev/null | while IFS=: read -r page line target; do [ -e "$target" ] || echo "$page:$line: no such page: $target"; done
`)
	repo.Write("old.txt", "gone.txt\n")
	for n := range pages {
		repo.Write(fmt.Sprintf("page%d.txt", n), "")
		repo.Write(fmt.Sprintf("link%d.txt", n), fmt.Sprintf("page%d.txt\n", n))
	}
	repo.Must("handrail", "install", "git")
	repo.CommitAll()
	return repo
}

func deadLink(n int) string {
	return fmt.Sprintf("link%d.txt:1:1: no such page: page%[1]d.txt (links)", n)
}

func TestSessionsThatStopAtOnceEachHearOfTheirOwnBreak(t *testing.T) {
	t.Parallel()
	const sessions, rounds = 5, 3
	repo := linkedPages(t, sessions*rounds)
	var agents []*testbed.Claude
	for n := range sessions {
		agents = append(agents, repo.Claude(fmt.Sprint("s", n)))
	}
	for round := range rounds {
		for n, agent := range agents {
			agent.Bash(fmt.Sprintf("rm page%d.txt", round*sessions+n))
		}
		var all sync.WaitGroup
		for n, agent := range agents {
			all.Go(func() {
				if got, want := agent.Stop(), deadLink(round*sessions+n); got.Code != 2 || strings.TrimSpace(got.Stderr) != want {
					t.Errorf("%s heard %+v, want %s", agent.ID, got, want)
				}
			})
		}
		all.Wait()
	}
}

func TestAStopThatIsKilledLeavesItsCheckToTheNext(t *testing.T) {
	t.Parallel()
	const most = 100
	repo := linkedPages(t, most)
	agent := repo.Claude("one")
	steps := repo.KillAtEachStep("handrail", func(step int, doomed *testbed.Repo) {
		if got := agent.Bash(fmt.Sprintf("rm page%d.txt", step)); got.Code != 0 {
			t.Fatalf("step %d: %+v", step, got)
		}
		got := doomed.Feed(repo.ClaudeEvent(agent.ID, "Stop", nil), "handrail", "hook")
		if got.Code == -1 {
			got = agent.Stop()
		}
		if strings.TrimSpace(got.Stderr) != deadLink(step) {
			t.Fatalf("after a kill at step %d: %+v", step, got)
		}
	})
	if steps < 10 {
		t.Errorf("only %d steps", steps)
	}
}
