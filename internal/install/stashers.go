package install

import (
	"context"
	"path/filepath"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/install/hookfile"
)

// stashers take unstaged work out of the tree while they run. Each is known by some words in a hook.
var stashers = []struct{ words, name string }{
	{"hook-impl", "pre-commit or prek"}, {"pre-commit run", "pre-commit"}, {"prek run", "prek"}, {"lefthook", "lefthook"}, {"lint-staged", "lint-staged"},
}

// HidesWork reports whether a commit runs one of them.
func HidesWork(ctx context.Context, repo *git.Repo) bool {
	hooks, err := findHooks(ctx, repo)
	debug.Dropped("looking for a hook runner", err)
	// A host may have blanked core.hooksPath for its shell.
	if hooks.scope == "command" {
		hooks, _ = findHooks(ctx, repo.WithEnv("GIT_CONFIG_COUNT=0"))
	}
	return hooks.stasher() != ""
}

func (h hooksDir) preCommit() string {
	return scriptOf(h.active, "pre-commit").content + "\n" + read(filepath.Join(h.active, "pre-commit"))
}

func (h hooksDir) stasher() string {
	script := h.preCommit()
	if hookfile.Forward("pre-commit").In(script) {
		script += read(filepath.Join(h.standard, "pre-commit"))
	}
	for _, runner := range stashers {
		if hookfile.Runs(script, runner.words) && !hookfile.Runs(script, "--no-stash") {
			return runner.name
		}
	}
	return ""
}
