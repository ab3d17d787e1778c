package setup

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/hookfile"
	"github.com/handrail/handrail/internal/files"
)

func (s *setup) defaultHooksDir() string { return filepath.Join(s.repo.CommonDir(), "hooks") }

// hooksDir is where git looks for hooks, and the scope of the core.hooksPath that says so, if any.
func (s *setup) hooksDir() (dir, scope string, err error) {
	setting, err := s.repo.Config(context.TODO(), "--show-scope", "--type=path", "core.hooksPath")
	if scope, dir, _ = strings.Cut(setting, "\t"); scope == "" {
		return s.defaultHooksDir(), "", err
	}
	return files.From(s.repo.Top, dir), scope, err
}

// scriptFor is the file that holds a hook's commands. husky rewrites its hooks
// directory on every npm install, and runs the scripts in the one above.
func scriptFor(dir, name string) (path string, sourced bool) {
	if filepath.Base(dir) == "_" && files.Exists(filepath.Join(dir, "h")) && strings.Contains(read(filepath.Join(dir, name)), `/h"`) {
		return filepath.Join(filepath.Dir(dir), name), true
	}
	// pre-commit install moves a hook aside, and goes on running it.
	if legacy := filepath.Join(dir, name+".legacy"); hookfile.Runs(read(filepath.Join(dir, name)), "hook-impl") && hookfile.Runs(read(legacy), "handoff-guard") {
		return legacy, false
	}
	return filepath.Join(dir, name), false
}

func runnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}

// activeHooks lists the hooks in dir that do something besides calling us.
func activeHooks(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := filepath.Join(dir, entry.Name()); !strings.Contains(entry.Name(), ".") && runnable(path) && hookfile.RemoveFromScript(read(path)) != "" {
			names = append(names, entry.Name())
		}
	}
	return names
}

func (s *setup) wireGit(w *writer, hooksPath string) error {
	dir, scope, err := s.hooksDir()
	if err != nil {
		return err
	}
	own := scope == "" || scope == "local" || scope == "worktree"
	if hooksPath == "" {
		if own {
			s.addLines(w, dir, hookfile.GitHooks)
		} else {
			s.declineGit(dir, fmt.Sprintf("core.hooksPath is set in your %s config, and handrail changes this repository only", scope))
		}
		return nil
	}
	cwd, err := files.WorkDir()
	if err != nil {
		return err
	}
	target := files.Real(files.From(cwd, hooksPath))
	rel, inside := files.Below(s.repo.Top, target)
	switch {
	case !inside || rel == "." || rel == ".git" || strings.HasPrefix(rel, ".git/"):
		return s.Usage("--hooks-path must name a directory of the work tree, not %s", hooksPath)
	case scope != "" && files.Real(dir) != target && (own || len(activeHooks(dir)) > 0):
		s.decline("left core.hooksPath alone: it is set already, and another would silence the hooks in %s", s.show(dir))
		s.Hint("run handrail install without --hooks-path")
		return nil
	}
	hooks := slices.Clone(hookfile.GitHooks)
	var forwarded []string
	if scope == "" {
		forwarded = activeHooks(dir)
	} else if own {
		forwarded = s.silencedBy(target)
	}
	for _, name := range forwarded {
		hooks = append(hooks, hookfile.Forward(name))
	}
	before := s.problems
	if s.addLines(w, target, hooks); s.problems > before {
		return nil
	}
	for _, name := range forwarded {
		path, _ := scriptFor(s.defaultHooksDir(), name)
		w.undo(path, nil) // or it would call us a second time
	}
	if scope != "" && own {
		return nil
	}
	err = w.setHooksPath(rel)
	say("commit %s: in a worktree or on a branch that lacks it, git runs no hooks at all", rel)
	return err
}

// silencedBy lists the hooks in the git directory that nothing in dir runs or replaces.
func (s *setup) silencedBy(dir string) []string {
	replaced := activeHooks(dir)
	return slices.DeleteFunc(activeHooks(s.defaultHooksDir()), func(name string) bool {
		return slices.Contains(replaced, name) || hookfile.Forward(name).In(read(filepath.Join(dir, name)))
	})
}

// addLines puts the hooks' lines in their scripts, and renews ours in the other scripts of dir.
func (s *setup) addLines(w *writer, dir string, hooks []hookfile.GitHook) {
	stale := staleHooks(dir)
	for _, hook := range hooks {
		path, sourced := scriptFor(dir, hook.Name)
		if isLink(path) && (sourced || runnable(path)) && hook.In(read(path)) && !slices.Contains(stale, hook.Name) {
			continue
		}
		err := w.change(path, nil, func(old string) (string, error) {
			if isLink(path) {
				return "", errors.New("it is a symbolic link")
			} else if files.Exists(path) && !sourced && !runnable(path) {
				return "", errors.New("it is not executable, so git does not run it")
			}
			return hookfile.AddToScript(old, hook)
		})
		if err != nil {
			s.decline("left %s alone: %v", s.show(path), err)
			s.Hint("have it first run this shell line, with its arguments, and stop if that fails: %s", hook.Line)
		}
	}
	for _, name := range stale {
		if !slices.ContainsFunc(hooks, func(hook hookfile.GitHook) bool { return hook.Name == name }) {
			s.renewLines(w, dir, name)
		}
	}
}

func (s *setup) renewLines(w *writer, dir, name string) {
	path, _ := scriptFor(dir, name)
	if renewed := hookfile.RenewScript(read(path), name); hookfile.RemoveFromScript(renewed) == renewed {
		w.undo(path, nil)
	} else if err := w.change(path, nil, func(old string) (string, error) { return hookfile.RenewScript(old, name), nil }); err != nil {
		s.decline("left %s alone: %v", s.show(path), err)
	}
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}

// staleHooks lists the hooks in dir with a line of ours that we would not write now.
func staleHooks(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		name := entry.Name()
		path, _ := scriptFor(dir, name)
		script := read(path)
		// Behind a link may be one script for many hooks, which needs only to have this one's line.
		lacksLine := func(hook hookfile.GitHook) bool { return hook.Name == name && !strings.Contains(script, hook.Line) }
		if !strings.Contains(name, ".") && hookfile.RenewScript(script, name) != script && (!isLink(path) || slices.ContainsFunc(hookfile.GitHooks, lacksLine)) {
			names = append(names, name)
		}
	}
	return names
}

func (s *setup) declineGit(dir, reason string) {
	stale, unwired := staleHooks(dir), unwiredHooks(dir)
	if len(stale)+len(unwired) == 0 {
		return
	}
	s.decline("left git's hooks in %s alone: %s", s.show(dir), reason)
	for _, name := range stale {
		path, _ := scriptFor(dir, name)
		s.Hint("take the lines that end in # handrail out of %s", s.show(path))
	}
	for _, hook := range hookfile.GitHooks {
		if slices.Contains(stale, hook.Name) || slices.ContainsFunc(unwired, func(other hookfile.GitHook) bool { return other.Name == hook.Name }) {
			path, _ := scriptFor(dir, hook.Name)
			s.Hint("add this at the top of %s: %s", s.show(path), hook.Line)
		}
	}
}

func unwiredHooks(dir string) []hookfile.GitHook {
	return slices.DeleteFunc(slices.Clone(hookfile.GitHooks), func(hook hookfile.GitHook) bool {
		path, sourced := scriptFor(dir, hook.Name)
		return hook.In(read(path)) && (sourced || runnable(path))
	})
}
