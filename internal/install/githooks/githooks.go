// Package githooks finds the scripts that git runs as hooks, and knows the hook runners that
// share them. It is apart from install so that a hook can use it without loading the tools.
package githooks

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/install/hookfile"
)

// Dirs is where git looks for hooks.
type Dirs struct {
	// Active is Standard, unless a core.hooksPath is set in the config of that Scope.
	Active, Standard, Scope string
	// Husky is that setting if it is husky's: an ignored directory, which each worktree needs for itself.
	Husky string
}

// Find asks git.
func Find(ctx context.Context, repo *git.Repo) (Dirs, error) {
	standard := filepath.Join(repo.CommonDir(), "hooks")
	d := Dirs{Active: standard, Standard: standard}
	setting, err := repo.Config(ctx, "--show-scope", "--type=path", "core.hooksPath")
	if scope, path, _ := strings.Cut(setting, "\t"); scope != "" {
		if d.Active, d.Scope = files.From(repo.Top, path), scope; filepath.IsLocal(path) && filepath.Base(path) == "_" {
			d.Husky = path
		}
	}
	return d, err
}

// ForCommit is Find for handrail commit, which runs the hooks even where a host has blanked core.hooksPath.
func ForCommit(ctx context.Context, repo *git.Repo) (Dirs, error) {
	d, err := Find(ctx, repo)
	if d.Scope == "command" {
		return Find(ctx, repo.WithEnv("GIT_CONFIG_COUNT=0"))
	}
	return d, err
}

// Shared reports whether core.hooksPath is set outside the repository, and so serves others too.
func (d Dirs) Shared() bool { return !slices.Contains([]string{"", "local", "worktree"}, d.Scope) }

// Wanted lists the hooks that need a line of ours.
func (d Dirs) Wanted() []hookfile.GitHook {
	if d.Husky != "" {
		return append(slices.Clone(hookfile.GitHooks), hookfile.NewWorktree)
	}
	return hookfile.GitHooks
}

// SilencedBy names the hooks in the git directory that nothing in dir runs or replaces.
func (d Dirs) SilencedBy(dir string) []string {
	return slices.DeleteFunc(In(d.Standard, Script.IsTheirs), func(name string) bool {
		return ScriptOf(dir, name).theirs || hookfile.Forward(name).In(Read(filepath.Join(dir, name)))
	})
}

// In names the hooks in dir whose scripts pass the test.
func In(dir string, test func(Script) bool) (names []string) {
	entries, err := os.ReadDir(dir)
	debug.Dropped("listing git's hooks", err)
	for _, entry := range entries {
		if name := entry.Name(); !strings.Contains(name, ".") && test(ScriptOf(dir, name)) {
			names = append(names, name)
		}
	}
	return names
}

// Unwired names those of the hooks that do not call us from dir.
func Unwired(dir string, hooks []hookfile.GitHook) (names []string) {
	for _, hook := range hooks {
		if !ScriptOf(dir, hook.Name).Calls(hook) {
			names = append(names, hook.Name)
		}
	}
	return names
}

// Read is for looking at a file. Before one is written it is read again, and a fault is reported then.
func Read(path string) string {
	content, err := files.ReadOptional(path)
	debug.Dropped("looking at a file", err)
	return string(content)
}
