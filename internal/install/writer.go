package install

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/install/githooks"
	"github.com/handrail/handrail/internal/install/hookfile"
	"github.com/handrail/handrail/internal/state"
)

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

// writer makes each change, unless this is a dry run, and puts it in the receipt
// and the report. Where its methods take a host, nil stands for a git hook.
type writer struct {
	repo    *git.Repo
	gitDir  string
	hooks   githooks.Dirs
	dryRun  bool
	receipt receipt
	report  *Report
}

func newWriter(ctx context.Context, request Request, report *Report) (w *writer, err error) {
	report.top = request.Repo.Top
	w = &writer{repo: request.Repo, gitDir: files.Real(request.Repo.CommonDir()), dryRun: request.DryRun, report: report}
	if _, err := state.InGit(w.gitDir).Load(githooks.Receipt, &w.receipt); err != nil {
		report.add(Warning, "%v", err)
	}
	if w.receipt.Files == nil {
		w.receipt.Files = map[string]original{}
	}
	w.hooks, err = githooks.Find(ctx, w.repo)
	return w, err
}

func (w *writer) save() error { return state.InGit(w.gitDir).Save(githooks.Receipt, w.receipt) }

func (w *writer) key(path string) string {
	rel, _ := filepath.Rel(w.gitDir, files.Real(path)) // it fails only on another volume, where we do not write
	return rel
}

func (w *writer) path(key string) string { return filepath.Join(w.gitDir, key) }

func (w *writer) inRepository(path string) bool {
	_, inTree := files.Below(w.repo.Top, path)
	_, inGit := files.Below(w.gitDir, path)
	return inTree || inGit || slices.Contains(w.huskyDirs(), filepath.Dir(path))
}

// leftAlone reports the error, if there is one.
func (w *writer) leftAlone(path string, err error, byHand ...Fix) {
	if err != nil {
		w.report.addWith(byHand, Declined, "left %s alone: %v", w.report.show(path), err)
	}
}

// edit has add put us in a file, which need not exist.
func (w *writer) edit(path string, h *host.Host, add func(old string) (string, error)) (changed bool, err error) {
	path = files.Real(path)
	old, err := files.ReadOptional(path)
	if err != nil {
		return false, err
	}
	next, err := add(string(old))
	if err != nil || next == string(old) {
		return false, err
	} else if !w.inRepository(path) {
		return false, errors.New("it lies outside this repository")
	}
	verb := "update"
	if old == nil {
		verb = "create"
	}
	if !w.dryRun {
		w.remember(path, h, old, next, add)
		if err := cmp.Or(w.save(), os.MkdirAll(filepath.Dir(path), 0o777)); err != nil {
			return false, err
		}
	}
	if err = w.apply(verb, path, old, next); err == nil && strings.HasPrefix(next, "#!") && old == nil && !w.dryRun {
		err = os.Chmod(path, 0o755)
	}
	return true, err
}

// remember notes how to undo add's turning the file from old into next.
func (w *writer) remember(path string, h *host.Host, old []byte, next string, add func(string) (string, error)) {
	now := original{old, state.Key(next)}
	if earlier, known := w.receipt.Files[w.key(path)]; known {
		// Someone who changed only our lines or entries has left the original as it was.
		fresh, addErr := add(string(earlier.Content))
		theirsThen, thenErr := withoutUs(h, fresh)
		theirsNow, nowErr := withoutUs(h, next)
		if earlier.Installed == state.Key(string(old)) || cmp.Or(addErr, thenErr, nowErr) == nil && theirsThen == theirsNow && earlier.Installed != "" {
			now.Content = earlier.Content
		} else {
			now.Installed = "" // edited since, so only our entries may go
		}
	}
	w.receipt.Files[w.key(path)] = now
	for dir := filepath.Dir(path); !files.Exists(dir); dir = filepath.Dir(dir) {
		w.receipt.Dirs = append(w.receipt.Dirs, w.key(dir))
	}
}

// undo takes us out of a file. keepCommitted spares the entries that came with the clone.
func (w *writer) undo(ctx context.Context, path string, h *host.Host, keepCommitted bool) {
	path = files.Real(path)
	old, err := files.ReadOptional(path)
	if err == nil && old != nil && w.inRepository(path) {
		next, before := string(old), w.receipt.Files[w.key(path)]
		pristine := before.Installed == state.Key(next)
		if pristine {
			next = string(before.Content)
		}
		wasEmpty := pristine && before.Content != nil && next == ""
		// What install found may have held older entries of ours.
		if !pristine || !keepCommitted || !cameWithClone(ctx, w.repo, path) {
			next, err = withoutUs(h, next)
		}
		switch {
		case err != nil || next == string(old):
		case next == "" && !wasEmpty:
			err = w.apply("remove", path, old, next)
		default:
			err = w.apply("restore", path, old, next)
		}
	}
	if w.leftAlone(path, err); err == nil && !w.dryRun {
		delete(w.receipt.Files, w.key(path))
	}
}

func (w *writer) apply(verb, path string, old []byte, next string) (err error) {
	switch {
	case w.dryRun:
	case verb == "remove":
		err = os.Remove(path)
	default:
		err = files.Replace(path, old, []byte(next), state.Scratch(w.gitDir))
	}
	if err == nil {
		w.changed(verb, w.report.show(path))
	}
	return err
}

func (w *writer) changed(verb, what string) {
	if w.dryRun {
		verb = "would " + verb
	} else if strings.HasSuffix(verb, "e") { // set and unset are their own past tense
		verb += "d"
	}
	w.report.add(Changed, "%s %s", verb, what)
}

// setHooksPath sets core.hooksPath; "" unsets it.
func (w *writer) setHooksPath(ctx context.Context, rel string) (err error) {
	verb, what := "unset", "core.hooksPath"
	if w.receipt.SetHooksPath = rel != ""; rel != "" {
		verb, what = "set", "core.hooksPath to "+rel
	}
	if !w.dryRun && rel != "" {
		err = w.save() // first, so that no kill leaves a setting that uninstall does not know of
	}
	if !w.dryRun && err == nil {
		err = w.repo.SetConfig(ctx, "core.hooksPath", rel)
	}
	if err == nil {
		w.changed(verb, what)
	}
	return err
}

// tidy removes the directories that install made and that are empty again, and the receipt once it is spent.
func (w *writer) tidy() error {
	slices.SortFunc(w.receipt.Dirs, func(a, b string) int { return len(b) - len(a) })
	w.receipt.Dirs = slices.DeleteFunc(w.receipt.Dirs, func(dir string) bool { return os.Remove(w.path(dir)) == nil })
	if len(w.receipt.Files) > 0 || w.receipt.SetHooksPath {
		return w.save()
	}
	store := state.InGit(w.gitDir)
	store.Remove(githooks.Receipt)
	store.Remove("tmp")
	_, _ = os.Remove(store.Path), os.Remove(filepath.Dir(store.Path)) // they stay if they hold other state
	return nil
}

func read(path string) string { return githooks.Read(path) }

func withoutUs(h *host.Host, content string) (string, error) {
	if h == nil {
		return hookfile.RemoveFromScript(content), nil
	}
	return hookfile.RemoveFromHost(h.Setup, content)
}

// cameWithClone reports whether HEAD's copy of the file calls us already.
func cameWithClone(ctx context.Context, repo *git.Repo, path string) bool {
	rel, inside := files.Below(repo.Top, path)
	if !inside {
		return false
	}
	committed, err := repo.RawContents(ctx, []string{"HEAD:" + rel})
	debug.Dropped("reading HEAD's copy of a hook file", err)
	return err == nil && (hookfile.InHost(committed[0]) || hookfile.RemoveFromScript(committed[0]) != committed[0])
}
