package githooks

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/install/hookfile"
)

// The words by which the scripts that pre-commit and prek, and lefthook, generate are known.
const framework, lefthook = "hook-impl", "call_lefthook"

// legacy ends the name of a hook that pre-commit or prek has moved aside. They go on running it.
const legacy = ".legacy"

// MovedAside has the endings that runners give to a hook whose place they take. Their uninstall brings it back.
var MovedAside = []string{legacy, ".old"}

// runners may fix files, and take unstaged work out of the tree while they run. Each is known by some words in a hook.
var runners = []struct {
	words, name string
	configs     []string
}{
	{framework, "pre-commit or prek", frameworkConfigs},
	{"pre-commit run", "pre-commit", frameworkConfigs},
	{"prek run", "prek", frameworkConfigs},
	{"lefthook", "lefthook", []string{"lefthook.yml", "lefthook.yaml", "lefthook.toml", "lefthook.json", ".lefthook.yml", ".config/lefthook.yml", "lefthook-local.yml"}},
	{"lint-staged", "lint-staged", []string{"package.json", ".lintstagedrc", ".lintstagedrc.json", "lint-staged.config.js", "lint-staged.config.mjs"}},
}

var frameworkConfigs = []string{".pre-commit-config.yaml", ".pre-commit-config.yml", "prek.toml"}

func runnerIn(script string) string {
	for _, runner := range runners {
		if hookfile.Runs(script, runner.words) {
			return runner.name
		}
	}
	return ""
}

// HidesWork reports whether handrail commit would run a Stasher.
func HidesWork(ctx context.Context, repo *git.Repo) bool {
	d, err := ForCommit(ctx, repo)
	debug.Dropped("looking for a hook runner", err)
	return d.Stasher() != ""
}

// Stasher names the runner that takes unstaged work out of the tree at each commit, if there is one.
func (d Dirs) Stasher() string {
	if script := d.Commands("pre-commit"); !hookfile.Runs(script, "--no-stash") {
		return runnerIn(script)
	}
	return ""
}

// Commands is the text of all the scripts that git runs for a hook.
func (d Dirs) Commands(name string) (all string) {
	s := ScriptOf(d.Active, name)
	if !s.Runs {
		return ""
	}
	if all = s.Content + "\n" + Read(filepath.Join(d.Active, name)); hookfile.Forward(name).In(all) {
		all += "\n" + Read(filepath.Join(d.Standard, name))
	}
	return all
}

// RunnerCalls reports whether the config of a runner in the pre-commit hook names the program.
func (d Dirs) RunnerCalls(repo *git.Repo, program string) bool {
	script := d.Commands("pre-commit")
	for _, runner := range runners {
		if hookfile.Runs(script, runner.words) && slices.ContainsFunc(runner.configs, func(name string) bool { return hookfile.Runs(Read(repo.Path(name)), program) }) {
			return true
		}
	}
	return false
}
