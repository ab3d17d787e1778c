package install

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/install/hookfile"
)

// hooksDir is where git looks for hooks.
type hooksDir struct {
	// active is standard, unless a core.hooksPath is set in the config of that scope.
	active, standard, scope string
}

func findHooks(ctx context.Context, repo *git.Repo) (hooksDir, error) {
	dir := filepath.Join(repo.CommonDir(), "hooks")
	setting, err := repo.Config(ctx, "--show-scope", "--type=path", "core.hooksPath")
	if scope, path, _ := strings.Cut(setting, "\t"); scope != "" {
		return hooksDir{files.From(repo.Top, path), dir, scope}, err
	}
	return hooksDir{dir, dir, ""}, err
}

// script is the file that holds a hook's commands.
type script struct {
	name, path, content string
	runs, link          bool
	// theirs is set if the hook does something besides calling us.
	theirs bool
}

func scriptOf(dir, name string) script {
	path := filepath.Join(dir, name)
	hook, sourced := read(path), false
	theirs := runnable(path) && hookfile.RemoveFromScript(hook) != ""
	if filepath.Base(dir) == "_" && files.Exists(filepath.Join(dir, "h")) && strings.Contains(hook, `/h"`) {
		// husky rewrites its directory on every npm install, and runs the scripts in the one above.
		path, sourced = filepath.Join(filepath.Dir(dir), name), true
	} else if hookfile.Runs(hook, "hook-impl") && hookfile.Runs(read(path+".legacy"), "handoff-guard") {
		path += ".legacy" // pre-commit install moves a hook aside, and goes on running it
	}
	_, notLink := os.Readlink(path)
	return script{name, path, read(path), sourced || runnable(path), notLink == nil, theirs}
}

func (s script) isTheirs() bool { return s.theirs }

func (s script) calls(hook hookfile.GitHook) bool { return s.runs && hook.In(s.content) }

// isStale reports whether it has a line of ours that we would not write now.
func (s script) isStale() bool {
	// Behind a link may be one script for many hooks, which needs only to have this one's line.
	return hookfile.RenewScript(s.content, s.name) != s.content && (!s.link || !strings.Contains(s.content, hookfile.LineFor(s.name)))
}

// hooksIn names the hooks in dir whose scripts pass the test.
func hooksIn(dir string, test func(script) bool) (names []string) {
	entries, err := os.ReadDir(dir)
	debug.Dropped("listing git's hooks", err)
	for _, entry := range entries {
		if name := entry.Name(); !strings.Contains(name, ".") && test(scriptOf(dir, name)) {
			names = append(names, name)
		}
	}
	return names
}

// unwired names those of our hooks that do not call us from dir.
func unwired(dir string) (names []string) {
	for _, hook := range hookfile.GitHooks {
		if !scriptOf(dir, hook.Name).calls(hook) {
			names = append(names, hook.Name)
		}
	}
	return names
}

// silencedBy names the hooks in the git directory that nothing in dir runs or replaces.
func (h hooksDir) silencedBy(dir string) []string {
	return slices.DeleteFunc(hooksIn(h.standard, script.isTheirs), func(name string) bool {
		return scriptOf(dir, name).theirs || hookfile.Forward(name).In(read(filepath.Join(dir, name)))
	})
}

func runnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

// read is for looking at a file. Before one is written it is read again, and a fault is reported then.
func read(path string) string {
	content, err := files.ReadOptional(path)
	debug.Dropped("looking at a file", err)
	return string(content)
}
