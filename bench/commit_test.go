package bench

import (
	"fmt"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// stage makes a clean edit in each of the first n modules, and stages those alone.
func stage(repo *testbed.Repo, n int) (names []string) {
	repo.Git("reset", "-q", "--hard")
	for i := range n {
		names = append(names, module(i))
		repo.Write(module(i), source(i)+"\n\nedited = 1\n")
	}
	repo.Git("add", "-u")
	return names
}

func ours(repo *testbed.Repo, command string) contender {
	return contender{name: "handrail", repo: repo, commands: []string{command}}
}

func BenchmarkCommit(b *testing.B) {
	repo := pythonRepo(b, 5000).Hooked().With("HANDRAIL_SESSION=one")
	for _, files := range []int{20, 1000} {
		names := stage(repo, files)
		if files == 20 {
			compare(b, "guard, 20 staged files", 50, emptyProgram(repo), ours(repo, "handoff-guard check"))
		}
		compare(b, fmt.Sprint(files, " staged files"), 4+400/files, bareRuff(repo, names...), ours(repo, "format-and-lint --staged"))
	}
}

func BenchmarkRecord(b *testing.B) {
	repo := pythonRepo(b, 5000).Hooked().With("HANDRAIL_SESSION=one")
	stage(repo, 20)
	// git status runs the hook only when it has something to refresh.
	for _, job := range [][3]string{
		{"git status", "status", "touch " + module(99)},
		{"git add FILE", "add notes.txt", "sh -c 'echo x >> notes.txt'"},
	} {
		compare(b, job[0], 20,
			contender{name: "no hook", repo: repo, commands: []string{"git -c core.hooksPath=/dev/null " + job[1]}, prepare: job[2]},
			contender{name: "handrail", repo: repo, commands: []string{"git " + job[1]}, prepare: job[2]})
	}
}
