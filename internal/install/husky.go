package install

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/install/githooks"
)

// huskyDirs lists the directory that husky's core.hooksPath names in each worktree.
func (w *writer) huskyDirs() (dirs []string) {
	if w.hooks.Husky == "" || w.hooks.Shared() {
		return nil
	}
	for _, tree := range w.repo.WorkTrees() {
		dirs = append(dirs, files.Real(tree.Path(w.hooks.Husky)))
	}
	return dirs
}

// reachWorktrees puts our hooks in those directories. Where husky has yet to run, they are all that is there:
// its own scripts would fail for want of node_modules. No other worktree's tracked files are touched.
func reachWorktrees(w *writer) {
	// Worktrees come and go, and the receipt is read at every git add.
	maps.DeleteFunc(w.receipt.Files, func(key string, _ original) bool { return !files.IsDir(filepath.Dir(w.path(key))) })
	w.receipt.Dirs = slices.DeleteFunc(w.receipt.Dirs, func(key string) bool { return !files.IsDir(w.path(key)) })
	for _, dir := range w.huskyDirs() {
		ignore := filepath.Join(dir, ".gitignore")
		if !files.Exists(filepath.Join(dir, "h")) {
			_, err := w.edit(ignore, nil, func(old string) (string, error) { return cmp.Or(old, "# handrail\n*\n"), nil })
			w.leftAlone(ignore, err)
		}
		for _, hook := range w.hooks.Wanted() {
			if s := githooks.ScriptOf(dir, hook.Name); dir != files.Real(w.hooks.Active) && filepath.Dir(s.Path) == dir {
				wireScript(w, s, hook)
			}
		}
	}
}
