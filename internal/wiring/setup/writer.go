package setup

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/decision/hookfile"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
)

const receiptName = "installed"

// receipt is what install did in this clone. Our entries can be found and
// removed without it, but not what the file looked like before they came.
type receipt struct {
	// Paths are relative to the git directory, so that the repository can move.
	Files map[string]original `json:"files"`
	// Dirs were created.
	Dirs         []string `json:"dirs,omitempty"`
	SetHooksPath bool     `json:"set_hooks_path,omitempty"`
}

type original struct {
	// Content is nil if there was no file.
	Content []byte `json:"content"`
	// Installed is the key of the content that install left.
	Installed string `json:"installed"`
}

// writer makes and reports the changes, or under --dry-run only reports them.
type writer struct {
	*setup
	receipt
	store   state.Dir
	changes int
	// keepCommitted has undo spare the entries that came with the clone.
	keepCommitted bool
}

func (s *setup) newWriter() *writer {
	w := &writer{setup: s, store: state.InGit(s.repo.CommonDir())}
	if _, err := w.store.Load(receiptName, &w.receipt); err != nil {
		s.Say(term.Caution, "%v", err)
	}
	if w.Files == nil {
		w.Files = map[string]original{}
	}
	return w
}

func (w *writer) key(path string) string {
	rel, _ := filepath.Rel(files.Real(w.repo.CommonDir()), files.Real(path))
	return rel
}

func (w *writer) path(key string) string { return filepath.Join(files.Real(w.repo.CommonDir()), key) }

func (w *writer) announce(verb, past, what string) {
	if w.changes++; w.dryRun {
		past = "would " + verb
	}
	say("%s %s", past, what)
}

func (w *writer) inRepository(path string) error {
	_, inTree := files.Below(w.repo.Top, path)
	if _, inGit := files.Below(files.Real(w.repo.CommonDir()), path); !inTree && !inGit {
		return errors.New("it lies outside this repository")
	}
	return nil
}

// change edits or creates a host's file or, with no host, a git hook.
func (w *writer) change(path string, h *host.Host, edit func(old string) (string, error)) error {
	path = files.Real(path)
	old, err := files.ReadOptional(path)
	if err != nil {
		return err
	}
	next, err := edit(string(old))
	if err != nil || next == string(old) {
		return err
	}
	if err := w.inRepository(path); err != nil {
		return err
	}
	if !w.dryRun {
		if err := w.write(path, old, next, w.originalOf(path, h, old, next, edit)); err != nil {
			return err
		}
		if h == nil && old == nil {
			err = os.Chmod(path, 0o755)
		}
	}
	if old == nil {
		w.announce("create", "created", w.show(path))
	} else {
		w.announce("update", "updated", w.show(path))
	}
	return err
}

// originalOf is what to remember of a file that edit turns from old into next.
func (w *writer) originalOf(path string, h *host.Host, old []byte, next string, edit func(string) (string, error)) original {
	earlier, known := w.Files[w.key(path)]
	if !known {
		return original{Content: old, Installed: state.Key(next)}
	}
	// Someone who changed only our lines or entries has left the original as it was.
	fresh, editErr := edit(string(earlier.Content))
	theirsThen, thenErr := withoutUs(h, fresh)
	theirsNow, nowErr := withoutUs(h, next)
	if earlier.Installed == state.Key(string(old)) || cmp.Or(editErr, thenErr, nowErr) == nil && theirsThen == theirsNow && earlier.Installed != "" {
		return original{Content: earlier.Content, Installed: state.Key(next)}
	}
	return original{Content: old} // edited since, so only our entries may go
}

func withoutUs(h *host.Host, content string) (string, error) {
	if h == nil {
		return hookfile.RemoveFromScript(content), nil
	}
	return hookfile.RemoveFromHost(h.Setup, content)
}

func (w *writer) write(path string, old []byte, next string, before original) error {
	w.Files[w.key(path)] = before
	for dir := filepath.Dir(path); !files.Exists(dir); dir = filepath.Dir(dir) {
		w.Dirs = append(w.Dirs, w.key(dir))
	}
	if err := cmp.Or(w.save(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
		return err
	}
	return files.Replace(path, old, []byte(next), state.Scratch(w.repo.CommonDir()))
}

func (w *writer) setHooksPath(rel string) (err error) {
	if !w.dryRun {
		w.SetHooksPath = true
		if err := w.save(); err != nil {
			return err
		}
		err = w.repo.SetConfig(context.TODO(), "core.hooksPath", rel)
	}
	w.announce("set", "set", "core.hooksPath to "+rel)
	return err
}

// undo takes us out of a host's file or, with no host, out of a git hook.
func (w *writer) undo(path string, h *host.Host) {
	path = files.Real(path)
	if err := w.restore(path, h); err != nil {
		w.decline("left %s alone: %v", w.show(path), err)
	} else if !w.dryRun {
		delete(w.Files, w.key(path))
	}
}

func (w *writer) restore(path string, h *host.Host) error {
	old, err := files.ReadOptional(path)
	if err != nil || old == nil || w.inRepository(path) != nil {
		return err
	}
	base, before := string(old), w.Files[w.key(path)]
	pristine := before.Installed == state.Key(string(old))
	if pristine {
		base = string(before.Content)
	}
	// What install found may have held older entries of ours.
	next := base
	if !pristine || !w.keepCommitted || !w.cameWithClone(path) {
		next, err = withoutUs(h, base)
	}
	wasEmpty := pristine && before.Content != nil && base == ""
	switch gone := next == "" && !wasEmpty; {
	case err != nil || next == string(old):
	case gone:
		if w.announce("remove", "removed", w.show(path)); !w.dryRun {
			err = os.Remove(path)
		}
	default:
		if w.announce("restore", "restored", w.show(path)); !w.dryRun {
			err = files.Replace(path, old, []byte(next), state.Scratch(w.repo.CommonDir()))
		}
	}
	return err
}

func (w *writer) save() error { return w.store.Save(receiptName, w.receipt) }

// tidy removes the directories that install made and that are empty again, and the receipt once it is spent.
func (w *writer) tidy() error {
	slices.SortFunc(w.Dirs, func(a, b string) int { return len(b) - len(a) })
	w.Dirs = slices.DeleteFunc(w.Dirs, func(dir string) bool { return os.Remove(w.path(dir)) == nil })
	if len(w.Files) > 0 || w.SetHooksPath {
		return w.save()
	}
	w.store.Remove(receiptName)
	w.store.Remove("tmp")
	_, _ = os.Remove(w.store.Path), os.Remove(filepath.Dir(w.store.Path))
	return nil
}
