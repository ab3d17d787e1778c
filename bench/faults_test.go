package bench

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

const (
	middle   = "b = 1\nc = 1\nd = 1\ne = 1\nf = 1\ng = 1\nh = 1\ni = 1\n"
	unstaged = "unstaged = 1\n"
)

// meddler is the real ruff, except that $MEANWHILE runs once, just before it first formats.
const meddler = `#!/bin/sh
if [ "$1" = format ] && mkdir "$HOME/once-${PWD##*/}" 2>/dev/null; then sh -c "$MEANWHILE"; fi
exec "$TOOLS/conda/bin/ruff" "$@"
`

// BenchmarkFaults puts us and each peer through the same accidents, and prints what it observes.
func BenchmarkFaults(b *testing.B) {
	testbed.Need(b, "lint-staged")
	header("", "handrail", "pre-commit", "prek", "lefthook", "lint-staged")
	for _, scenario := range []struct {
		name string
		play func(*testbed.Repo) string
	}{
		{"the file is edited while the hook runs", editMeanwhile},
		{"`kill -9` in the hook", killMeanwhile},
		{"a partly staged file needs formatting", partlyStaged},
		{"two worktrees commit at once", twoWorktrees},
		{"another session's entry is staged", foreignEntry},
		{"a commit at a rebase conflict", midRebase},
	} {
		row := "| " + scenario.name + " |"
		for _, install := range []string{
			"handrail install git", "pre-commit install", prek(testbed.NewRepo(b)) + " install", "lefthook install",
			`printf '#!/bin/sh\nexec lint-staged\n' > .git/hooks/pre-commit; chmod +x .git/hooks/pre-commit`,
		} {
			repo := project(b, python, 0)
			repo.Write("a.py", "a = 1\n"+middle)
			repo.CommitAll()
			repo.Write(repo.Home+"/bin/ruff", meddler)
			repo = repo.With("PATH="+repo.Home+"/bin:"+testbed.Bin+":"+os.Getenv("PATH"), "TOOLS="+testbed.Tools())
			repo.Must("sh", "-c", install)
			row += " " + scenario.play(repo) + " |"
		}
		fmt.Println(row)
	}
}

// stagePart stages a line that needs formatting, and leaves another unstaged.
func stagePart(repo *testbed.Repo, line string) {
	repo.Write("a.py", "a=2\n"+middle)
	repo.Git("add", "a.py")
	repo.Write("a.py", "a=2\n"+middle+line)
}

// fate says where the lines are now, by the worst case among them.
func fate(repo *testbed.Repo, lines ...string) string {
	worst := "kept"
	for _, line := range lines {
		if strings.Contains(repo.Read("a.py"), line) {
			continue
		}
		saved := repo.Run("sh", "-c", `git stash list -p; git log -1 -p; find "$HOME" "$(git rev-parse --git-common-dir)" -type f -name '*patch*' -exec cat {} +`).Stdout
		if !strings.Contains(saved, line) {
			return "**lost**"
		}
		worst = "to recover by hand"
	}
	return worst
}

func editMeanwhile(repo *testbed.Repo) string {
	stagePart(repo, unstaged)
	repo.With("MEANWHILE=echo 'typed = 1' >> a.py").Run("git", "commit", "-m", "x")
	return fate(repo, unstaged, "typed = 1\n")
}

func killMeanwhile(repo *testbed.Repo) string {
	stagePart(repo, unstaged)
	// Every process from the tool up to git dies at once.
	const kill = `p=$PPID; while [ "$p" != "$LEADER" ] && [ "$p" -gt 1 ]; do all="$p $all"; p=$(ps -o ppid= -p $p | tr -d ' '); done; [ "$p" = "$LEADER" ] && kill -9 $p $all`
	repo.With("MEANWHILE="+kill).Run("sh", "-c", "export LEADER=$$; exec git commit -m x")
	return fate(repo, unstaged)
}

func partlyStaged(repo *testbed.Repo) string {
	stagePart(repo, unstaged)
	repo.Run("git", "commit", "-m", "x")
	if repo.Git("show", "HEAD:a.py") == "a = 2\n"+middle {
		return "committed formatted; rest " + fate(repo, unstaged)
	}
	return "commit stopped; rest " + fate(repo, unstaged)
}

func twoWorktrees(repo *testbed.Repo) string {
	repo.Git("worktree", "add", "../linked")
	// The second commit starts while the first is in its formatter, and ends after it.
	wait := func(file string) string {
		return `n=0; until [ -e "$HOME/` + file + `" ] || [ $((n+=1)) -gt 200 ]; do sleep 0.05; done`
	}
	first, second := repo.With("MEANWHILE="+wait("once-linked")), repo.In("../linked").With("MEANWHILE="+wait("done"))
	stagePart(first, "first = 1\n")
	stagePart(second, "second = 1\n")
	var commits sync.WaitGroup
	commits.Go(func() { first.Run("sh", "-c", `git commit -m x; touch "$HOME/done"`) })
	commits.Go(func() { second.Run("sh", "-c", wait("once-repo")+"; git commit -m x") })
	commits.Wait()
	if outcome := fate(first, "first = 1\n"); outcome != "kept" {
		return outcome
	}
	return fate(second, "second = 1\n")
}

func verdict(repo *testbed.Repo) string {
	if repo.Run("git", "commit", "-m", "x").Code == 0 {
		return "committed"
	}
	return "refused"
}

func foreignEntry(repo *testbed.Repo) string {
	for _, session := range []string{"two", "one"} {
		repo.Write(session+".py", "x = 1\n")
		repo.With("HANDRAIL_SESSION="+session).Git("add", session+".py")
	}
	return verdict(repo)
}

func midRebase(repo *testbed.Repo) string {
	for _, branch := range []string{"one", "two"} {
		repo.Git("switch", "-c", branch, "main")
		repo.Write("notes.txt", branch)
		repo.CommitAll()
	}
	repo.Run("git", "rebase", "one")
	repo.Write("notes.txt", "resolved")
	repo.Git("add", "notes.txt")
	return verdict(repo)
}
