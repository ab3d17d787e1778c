package install

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/install/githooks"
	"github.com/handrail/handrail/internal/install/hookfile"
)

// Uninstall takes out what Install added. What came with the clone goes only if its host is named.
func Uninstall(ctx context.Context, request Request) (report Report, err error) {
	w, err := newWriter(ctx, request, &report)
	if err != nil {
		return report, err
	}
	all := len(request.Hosts) == 0
	wanted := func(name, path string) bool {
		_, added := w.receipt.Files[w.key(path)]
		return slices.Contains(request.Hosts, name) || all && (added || !cameWithClone(ctx, w.repo, path))
	}
	scripts := scriptsToClear(w)
	for _, h := range host.ByName() {
		if path := w.repo.Path(h.Setup.File); wanted(h.Name, path) {
			w.undo(ctx, path, h, all)
		} else if rest, err := withoutUs(h, read(path)); all && (err != nil || rest != read(path)) {
			report.add(Note, "left %s, which was not installed from this clone; to remove it too: handrail uninstall %s", h.Setup.File, h.Name)
		}
	}
	for _, path := range scripts {
		if wanted(Git, path) {
			w.undo(ctx, path, nil, all)
		}
	}
	if w.receipt.SetHooksPath && (all || slices.Contains(request.Hosts, Git)) {
		if theirs := githooks.In(w.hooks.Active, githooks.Script.IsTheirs); theirs != nil {
			report.add(Warning, "these hooks in %s will no longer run; install them again: %s", report.show(w.hooks.Active), strings.Join(theirs, ", "))
		}
		if err := w.setHooksPath(ctx, ""); err != nil {
			return report, err
		}
	}
	if request.DryRun {
		return report, nil
	}
	for key := range w.receipt.Files {
		if path := w.path(key); !files.Exists(path) {
			delete(w.receipt.Files, key)
		} else if all && !w.inRepository(path) {
			report.add(Note, "left %s; to remove it, run handrail uninstall in its worktree", path)
		}
	}
	return report, w.tidy()
}

// scriptsToClear lists every git hook that may have a line of ours.
func scriptsToClear(w *writer) (paths []string) {
	for key := range w.receipt.Files {
		if name := filepath.Base(key); (!strings.Contains(name, ".") || name == ".gitignore") && w.inRepository(w.path(key)) {
			paths = append(paths, w.path(key))
		}
	}
	for _, dir := range []string{w.hooks.Active, w.hooks.Standard} {
		for _, name := range githooks.In(dir, func(githooks.Script) bool { return true }) {
			if info, err := os.Lstat(filepath.Join(dir, name)); err == nil && info.Mode().IsRegular() {
				paths = append(paths, files.Real(githooks.ScriptOf(dir, name).Path))
			}
		}
		for _, hook := range hookfile.GitHooks {
			for _, ending := range githooks.MovedAside {
				paths = append(paths, files.Real(filepath.Join(dir, hook.Name+ending)))
			}
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}
