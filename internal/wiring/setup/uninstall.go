package setup

import (
	"flag"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/hookfile"
	"github.com/handrail/handrail/internal/edge/files"
)

func (s *setup) uninstall(args []string) error {
	names, err := s.begin(args, func(flags *flag.FlagSet) { flags.BoolVar(&s.dryRun, "dry-run", false, "") })
	if err != nil {
		return err
	}
	w := s.newWriter()
	// With a receipt, what came with the clone is not ours to remove unasked.
	byReceipt := len(names) == 0 && w.recorded
	wanted := func(name, path string) bool {
		_, added := w.Files[files.Real(path)]
		return slices.Contains(names, name) || len(names) == 0 && (added || !byReceipt)
	}
	scripts, err := s.hookScripts(w)
	if err != nil {
		return err
	}
	for _, h := range hostsByName() {
		if path := s.repo.Path(h.Setup.File); wanted(h.Name, path) {
			w.undo(path, h)
		} else if byReceipt && hookfile.InHost(read(path)) {
			say("left %s, which was not installed from this clone; to remove it too: handrail uninstall %s", s.show(path), h.Name)
		}
	}
	for _, path := range scripts {
		if wanted(gitAlone, path) {
			w.undo(path, nil)
		}
	}
	if w.SetHooksPath && (len(names) == 0 || slices.Contains(names, gitAlone)) {
		if w.announce("unset", "unset", "core.hooksPath"); !s.dryRun {
			if err := s.repo.SetConfig("core.hooksPath", ""); err != nil {
				return err
			}
			w.SetHooksPath = false
		}
	}
	if w.changes == 0 && s.problems == 0 {
		say("nothing to remove")
	}
	if s.dryRun {
		return nil
	}
	return w.tidy()
}

// hookScripts lists every git hook that may have a line of ours.
func (s *setup) hookScripts(w *writer) ([]string, error) {
	active, _, err := s.hooksDir()
	scripts := slices.DeleteFunc(slices.Collect(maps.Keys(w.Files)), func(path string) bool { return strings.Contains(filepath.Base(path), ".") })
	for _, dir := range []string{active, s.defaultHooksDir()} {
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			if path, _ := scriptFor(dir, entry.Name()); entry.Type().IsRegular() && !strings.Contains(entry.Name(), ".") {
				scripts = append(scripts, files.Real(path))
			}
		}
	}
	slices.Sort(scripts)
	return slices.Compact(scripts), err
}
