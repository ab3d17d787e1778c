// Package stress holds the slow tests: races, kills at every step, and a soak.
package stress

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

func TestMain(m *testing.M) { os.Exit(testbed.Build(m).Run()) }

// model is what the work tree, the index and HEAD must hold: for each file, its variables in order.
type model struct{ work, index, head map[string][]string }

var variable = regexp.MustCompile(`v\d+`)

// observe reads the variables back. place is "--untracked", "--cached" or "HEAD".
func observe(repo *testbed.Repo, place string) map[string][]string {
	seen := map[string][]string{}
	for line := range strings.Lines(repo.Run("git", "grep", "-e", "^var", place).Stdout) {
		file, code, _ := strings.Cut(strings.TrimPrefix(line, "HEAD:"), ":")
		seen[file] = append(seen[file], variable.FindString(code))
	}
	return seen
}

func TestSoak(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "gofmt", "timeout")
	shared, random := testbed.NewRepo(t), rand.New(rand.NewPCG(8, 8))
	shared.Must("handrail", "install", "git")
	// Each hook that may write is killed once $LIFE seconds have passed.
	shared.Write(".git/hooks/pre-commit", "#!/bin/sh\nhandoff-guard check && exec timeout --foreground -s KILL $LIFE format-and-lint --staged\n")
	shared.CommitAll()
	want := model{map[string][]string{}, map[string][]string{}, map[string][]string{}}
	outcomes := map[string]int{}
	for step := range 1000 {
		me := fmt.Sprint("s", random.IntN(5))
		file, life := fmt.Sprintf("%s/f%d.go", me, random.IntN(3)), "60"
		if random.IntN(4) == 0 {
			life = fmt.Sprintf("0.%03d", 1+random.IntN(60))
		}
		repo := shared.With("HANDRAIL_SESSION="+me, "LIFE="+life)
		switch action := random.IntN(10); {
		case action < 4 || want.work[file] == nil:
			old, _ := os.ReadFile(repo.Path(file))
			if old == nil {
				old = []byte("package p\n")
			}
			agentWrites(repo, me, file, fmt.Sprintf("%s\nvar v%d=1\n", old, step))
			want.work[file] = append(slices.Clone(want.work[file]), fmt.Sprint("v", step))
			if action%2 == 0 {
				repo.Feed(testbed.Event("Edit", me, repo.Dir, repo.Path(file)), "timeout", "--foreground", "-s", "KILL", life, "format-and-lint")
			}
			outcomes["edits"]++
		case action < 6:
			patiently(repo, "add", file)
			want.index[file] = want.work[file]
			outcomes["stagings"]++
		default:
			outcomes[want.commit(t, repo, me, file, action-6)]++
		}
		for place, files := range map[string]map[string][]string{"--untracked": want.work, "--cached": want.index, "HEAD": want.head} {
			if got := observe(shared, place); !maps.EqualFunc(got, files, slices.Equal) {
				t.Fatalf("step %d, %s:\n got %v\nwant %v", step, place, got, files)
			}
		}
	}
	if stray := shared.Git("ls-files", "--others", "--exclude=*.go") + shared.Git("stash", "list"); stray != "" || len(outcomes) < 6 {
		t.Errorf("left %q after %v", stray, outcomes)
	}
	t.Log(outcomes)
}

// commit tries one of the ways to commit, checks the verdict against the model, and names the outcome.
func (m *model) commit(t *testing.T, repo *testbed.Repo, me, file string, way int) string {
	args, next, index := []string{"commit", "-m", me}, maps.Clone(m.index), maps.Clone(m.index)
	switch {
	case way == 0:
		args = append(args, "-a")
		for name := range next {
			next[name], index[name] = m.work[name], m.work[name]
		}
	case way > 1 && m.index[file] != nil:
		args, next = append(args, "--", file), maps.Clone(m.head)
		next[file], index[file] = m.work[file], m.work[file]
	}
	foreign := false
	for name := range next {
		foreign = foreign || !strings.HasPrefix(name, me) && !slices.Equal(next[name], m.head[name])
	}
	got := patiently(repo, args...)
	if refused := strings.Contains(got.Stderr, "refusing"); foreign && !refused {
		t.Fatalf("%s was not refused another's file: %+v", me, got)
	} else if refused {
		if listed, _, _ := strings.Cut(got.Stderr, "hint:"); strings.Contains(listed, me+"/") {
			t.Fatalf("%s was refused its own file: %s", me, got.Stderr)
		}
		return "refusals"
	}
	switch {
	case got.Code == 0:
		m.head, m.index = next, index
		return "commits"
	case maps.EqualFunc(next, m.head, slices.Equal):
		return "empty commits"
	}
	return "killed commits"
}
