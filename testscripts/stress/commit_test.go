package stress

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// agentWrites writes a file as a host does, with its events before and after.
func agentWrites(repo *testbed.Repo, session, name, content string) {
	after := testbed.Event("Write", session, repo.Dir, repo.Path(name))
	repo.Feed(strings.Replace(after, "PostToolUse", "PreToolUse", 1), "handoff-guard", "record")
	repo.Write(name, content)
	repo.Feed(after, "handoff-guard", "record")
}

// patiently runs git again for as long as it loses a race for one of git's own locks.
func patiently(repo *testbed.Repo, args ...string) (got testbed.Result) {
	for range 2000 {
		got = repo.Run(append([]string{"git"}, args...)...)
		if got.Code != 128 || !strings.Contains(got.Stderr, "lock") {
			break
		}
	}
	return got
}

func TestFiveSessionsInOneCheckout(t *testing.T) {
	t.Parallel()
	shared := testbed.NewRepo(t).Hooked()
	shared.Git("commit", "--allow-empty", "-m", "base")
	var sessions sync.WaitGroup
	for n := range 5 {
		sessions.Go(func() {
			me, random := fmt.Sprint("s", n), rand.New(rand.NewPCG(uint64(n), 1))
			repo := shared.With("HANDRAIL_SESSION=" + me)
			for i := range 40 {
				file := fmt.Sprintf("%s/%d.txt", me, random.IntN(6))
				agentWrites(repo, me, file, fmt.Sprintln(me, i))
				patiently(repo, "add", []string{file, "-A"}[random.IntN(2)])
				got := patiently(repo, "commit", []string{"-qm", "-qam"}[random.IntN(2)], me)
				if strings.Contains(got.Stderr, "refusing") {
					if listed, _, _ := strings.Cut(got.Stderr, "hint:"); strings.Contains(listed, me+"/") || !strings.Contains(listed, ".txt") {
						t.Errorf("%s was refused its own file: %s", me, got.Stderr)
					}
				}
				// git commit reads the index before it locks it, and so can drop an entry added meanwhile.
				for try := 0; got.Code != 0 && (try == 0 || try < 10 && strings.Contains(got.Stderr, "did not match")); try++ {
					patiently(repo, "add", file)
					got = patiently(repo, "commit", "-qm", me, "--", file)
				}
				if got.Code != 0 {
					t.Errorf("%s could not commit %s alone: %+v", me, file, got)
				}
			}
		})
	}
	sessions.Wait()
	commits := strings.Split(shared.Git("log", "--format=@%s", "--name-only", "--min-parents=1"), "@")[1:]
	if len(commits) != 200 {
		t.Errorf("%d commits, want 200", len(commits))
	}
	for _, commit := range commits {
		words := strings.Fields(commit)
		for _, file := range words[1:] {
			if !strings.HasPrefix(file, words[0]+"/") {
				t.Errorf("a commit of %s carries %s", words[0], file)
			}
		}
	}
}

func TestTwoWorktreesCommitAtOnce(t *testing.T) {
	t.Parallel()
	repo := testbed.NewRepo(t).Hooked()
	repo.Git("commit", "--allow-empty", "-m", "base")
	repo.Git("worktree", "add", "../linked")
	var trees sync.WaitGroup
	for name, tree := range map[string]*testbed.Repo{"main": repo, "linked": repo.In("../linked")} {
		trees.Go(func() {
			for i := range 5 {
				file, tail := fmt.Sprint(name, i, ".go"), "\n// one\n// two\n"
				tree.Write(file, "package  "+name+"\n"+tail)
				tree.Run("git", "add", file)
				tree.Write(file, "package  "+name+"\n"+tail+"// unstaged\n")
				tree.Run("git", "commit", "-m", file)
				want := "package " + name + "\n" + tail
				if committed := tree.Run("git", "show", "HEAD:"+file).Stdout; committed != want || tree.Read(file) != want+"// unstaged\n" {
					t.Errorf("%s: committed %q, left %q", file, committed, tree.Read(file))
				}
			}
		})
	}
	trees.Wait()
}

func TestKillingTheCommitHookAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	for _, commit := range []string{"-qm", "-qam"} {
		repo := testbed.NewRepo(t).Hooked()
		repo.Git("commit", "--allow-empty", "-m", "base")
		steps := repo.KillAtEachStep("format-and-lint", func(step int, doomed *testbed.Repo) {
			file, tail := fmt.Sprint("a", step, ".go"), "\n// one\n// two\n"
			repo.Write(file, "package  p\n"+tail)
			repo.Git("add", file)
			repo.Write(file, "package  p\n"+tail+"// unstaged\n")
			doomed.Run("sh", "-c", `"$REAL_GIT" -c core.hooksPath="$DOOMED_HOOKS" commit "$0" killed`, commit)
			if left := repo.Read(file); strings.Replace(left, "  ", " ", 1) != "package p\n"+tail+"// unstaged\n" {
				t.Errorf("step %d left %q", step, left)
			}
			repo.Git("commit", "--allow-empty", "-qam", "next")
			if status := repo.Git("status", "--porcelain", "--ignored") + repo.Git("stash", "list"); status != "" {
				t.Errorf("step %d left %q", step, status)
			}
		})
		if steps < 10 {
			t.Errorf("only %d steps were tried", steps)
		}
	}
}
