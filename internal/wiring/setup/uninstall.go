package setup

import (
	"context"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/hookfile"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/term"
)

func (s *setup) uninstall(args []string) error {
	names, err := s.begin(args, func(flags *flag.FlagSet) { flags.BoolVar(&s.dryRun, "dry-run", false, "") })
	if err != nil {
		return err
	}
	w := s.newWriter()
	w.keepCommitted = len(names) == 0
	wanted := func(name, path string) bool {
		_, added := w.Files[w.key(path)]
		return slices.Contains(names, name) || len(names) == 0 && (added || !s.cameWithClone(path))
	}
	scripts, err := s.hookScripts(w)
	if err != nil {
		return err
	}
	for _, h := range hostsByName() {
		if path := s.repo.Path(h.Setup.File); wanted(h.Name, path) {
			w.undo(path, h)
		} else if rest, _ := withoutUs(h, read(path)); len(names) == 0 && rest != read(path) {
			say("left %s, which was not installed from this clone; to remove it too: handrail uninstall %s", s.show(path), h.Name)
		}
	}
	for _, path := range scripts {
		if wanted(gitAlone, path) {
			w.undo(path, nil)
		}
	}
	if w.SetHooksPath && (len(names) == 0 || slices.Contains(names, gitAlone)) {
		if dir, _, _ := s.hooksDir(); len(activeHooks(dir)) > 0 {
			s.Say(term.Caution, "these hooks in %s will no longer run; install them again: %s", s.show(dir), strings.Join(activeHooks(dir), ", "))
		}
		if w.announce("unset", "unset", "core.hooksPath"); !s.dryRun {
			if err := s.repo.SetConfig(context.TODO(), "core.hooksPath", ""); err != nil {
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
	for key := range w.Files {
		if !files.Exists(w.path(key)) {
			delete(w.Files, key)
		} else if len(names) == 0 && w.inRepository(w.path(key)) != nil {
			say("left %s; to remove it, run handrail uninstall in its worktree", w.path(key))
		}
	}
	return w.tidy()
}

// cameWithClone reports whether HEAD's copy of the file calls us already.
func (s *setup) cameWithClone(path string) bool {
	rel, inside := files.Below(s.repo.Top, path)
	committed, _ := s.repo.RawContents(context.TODO(), []string{"HEAD:" + rel})
	return inside && len(committed) == 1 && (hookfile.InHost(committed[0]) || hookfile.RemoveFromScript(committed[0]) != committed[0])
}

// hookScripts lists every git hook that may have a line of ours.
func (s *setup) hookScripts(w *writer) ([]string, error) {
	active, _, err := s.hooksDir()
	var scripts []string
	for key := range w.Files {
		if !strings.Contains(filepath.Base(key), ".") && w.inRepository(w.path(key)) == nil {
			scripts = append(scripts, w.path(key))
		}
	}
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
