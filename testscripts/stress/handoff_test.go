package stress

import (
	"crypto/sha256"
	"fmt"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// withOrigin is a repository with one commit, pushed to the bare repository ../origin.
func withOrigin(t *testing.T) *testbed.Repo {
	repo := testbed.NewRepo(t)
	repo.CommitAll()
	repo.Git("clone", "--bare", ".", "../origin")
	repo.Git("remote", "add", "origin", repo.Path("../origin"))
	return repo
}

func publish(repo *testbed.Repo, lane, file, text string) testbed.Result {
	old, _ := os.ReadFile(file)
	return repo.Feed(text, "handoff-guard", "write-handoff", lane, "--whole", "-", "--subject", strings.TrimSpace(text),
		"--expect-digest", fmt.Sprintf("%x", sha256.Sum256(old)))
}

func TestEightLanesPublishAtOnce(t *testing.T) {
	t.Parallel()
	repo := withOrigin(t)
	repo.Write(".handrail.toml", "handoff.repo = '../origin'\n")
	var lanes sync.WaitGroup
	var published sync.Map
	for n := range 8 {
		lanes.Go(func() {
			lane := fmt.Sprint("lane", n)
			file := strings.TrimSpace(repo.Run("handoff-guard", "handoff-path", lane, "--create").Stdout)
			for i := range 25 {
				text := fmt.Sprintln(lane, i)
				switch got := publish(repo, lane, file, text); {
				case got.Code == 0:
					published.Store(text, true)
				case got.Code != 6 || repo.Read(file) != text:
					t.Errorf("%q was lost: %+v", text, got)
				}
			}
		})
	}
	lanes.Wait()
	origin, count := repo.In("../origin"), 0
	history := origin.Git("log", "-p", "--format=")
	for text := range published.Range {
		if count++; strings.Count(history, "\n+"+text.(string)) != 1 {
			t.Errorf("%q exited 0, but is not on origin once", text)
		}
	}
	if merges := origin.Git("log", "--merges"); merges != "" || count == 0 {
		t.Errorf("%d published; merges: %s", count, merges)
	}
	t.Logf("%d of 200 calls exited 0", count)
}

func TestKillingWriteHandoffAtAnyStepLeavesItWorking(t *testing.T) {
	t.Parallel()
	repo := withOrigin(t)
	repo.Git("clone", "../origin", "../peer")
	file := repo.Path(".agent/handoff/api.md")
	publish(repo, "api", file, "first\n")
	steps := repo.KillAtEachStep("handoff-guard", func(step int, doomed *testbed.Repo) {
		// A peer pushes just before us, so that the steps include a replay.
		repo.Write(".git/hooks/pre-push", "#!/bin/sh\nrm \"$0\"; cd ../peer; git pull -q; date +%N > other; git add other; git commit -qm peer; git push -q\n")
		old, text := repo.Read(file), fmt.Sprintln("killed at", step)
		publish(doomed, "api", file, text)
		if left := repo.Read(file); left != old && left != text {
			t.Errorf("step %d left %q", step, left)
		}
		_ = os.Remove(repo.Path(".git/hooks/pre-push"))
		text = fmt.Sprintln("after", step)
		if got := publish(repo, "api", file, text); got.Code != 0 || repo.Git("show", "origin/main:.agent/handoff/api.md") != text || repo.Git("status", "-s") != "" {
			t.Fatalf("after step %d: %+v", step, got)
		}
	})
	if steps < 40 {
		t.Errorf("only %d steps were tried", steps)
	}
}

func TestFiftySessionsRaceForALock(t *testing.T) {
	t.Parallel()
	repo := testbed.NewRepo(t)
	repo.Must("sh", "-c", "handoff-guard lock stale --pid $$; true")
	for _, name := range []string{"fresh", "stale"} {
		var racers sync.WaitGroup
		var exits [3]atomic.Int32
		for n := range 50 {
			racers.Go(func() {
				exits[repo.With(fmt.Sprint("HANDRAIL_SESSION=", n)).Run("handoff-guard", "lock", name).Code].Add(1)
			})
		}
		racers.Wait()
		if exits[0].Load() != 1 || exits[2].Load() != 49 {
			t.Errorf("%s lock: %d won and %d were refused", name, exits[0].Load(), exits[2].Load())
		}
	}
}
