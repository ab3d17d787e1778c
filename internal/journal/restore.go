package journal

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
)

// Wipe is uncommitted work that was removed, and is not back.
type Wipe struct {
	ID   string
	Time time.Time
	// By is nil if no one is known to have done it.
	By    *Owner
	Files []Wiped
}

// Wiped is one file's part of it.
type Wiped struct {
	Path string
	// Victims wrote it; nil is no one known.
	Victims []*Owner
	// Staged is set for a version that only the index had.
	Staged bool
	// Conflict is set if it cannot be merged into what is there now, and Unsaved if it was too large to keep.
	Conflict, Unsaved bool
	// Copy is the absolute path of the file as it was, if that was saved.
	Copy string

	now, next   weave.File
	entry       git.Entry
	permissions fs.FileMode
}

// Wanted picks wiped work by its wipe, its path and its writer, which is nil for no one known.
type Wanted func(id, path string, writer *Owner) bool

func (j *Journal) owner(key string) *Owner {
	if key == "" {
		return nil
	}
	owner := j.Owner(key)
	return &owner
}

// readWipes returns the wipes with these ids, the latest first.
func (j *Journal) readWipes(ids []string) (wipes []wipe) {
	for _, id := range ids {
		if w, found := load[wipe](j, j.wipeDir(id), "wipe"); found && len(w.Files) > 0 {
			w.id = id
			wipes = append(wipes, w)
		}
	}
	slices.SortFunc(wipes, func(a, b wipe) int { return cmp.Compare(b.Files[len(b.Files)-1].Time, a.Files[len(a.Files)-1].Time) })
	return wipes
}

// outstanding works out what of a wipe is wanted and not back, and how each file would be with it.
func (u *update) outstanding(w wipe, wanted Wanted) (found Wipe, err error) {
	found = Wipe{ID: w.id, Time: time.Unix(0, w.Files[0].Time), By: u.owner(w.By)}
	for _, f := range slices.Backward(w.Files) {
		file := Wiped{Path: f.Path.path, Staged: f.Staged.Blob != "", entry: f.Staged, permissions: f.Permissions}
		for _, victim := range f.Victims {
			if owner := u.owner(victim); wanted(w.id, file.Path, owner) {
				file.Victims = append(file.Victims, owner)
			}
		}
		if file.Victims == nil || slices.ContainsFunc(found.Files, func(later Wiped) bool { return later.Path == file.Path && later.Staged == file.Staged }) {
			continue
		}
		var missing bool
		if file.Staged {
			missing, err = u.stillUnstaged(f)
		} else {
			missing, err = u.recover(w, f, &file, wanted)
		}
		if err != nil {
			return found, err
		} else if missing {
			found.Files = append(found.Files, file)
		}
	}
	slices.SortStableFunc(found.Files, func(a, b Wiped) int { return strings.Compare(a.Path, b.Path) })
	return found, nil
}

func (u *update) stillUnstaged(f wiped) (bool, error) {
	index, err := u.repo.IndexEntries(u.ctx, []string{f.Path.path})
	return index[f.Path.path] == f.Base, err
}

func (u *update) recover(w wipe, f wiped, file *Wiped, wanted Wanted) (missing bool, err error) {
	id := w.id
	read := func(c copied) weave.File {
		version := weave.File{Path: file.Path, Mode: c.Mode, Digest: c.Digest}
		if c.Entry != "" {
			content, unreadable := os.ReadFile(u.wipeDir(id).File(c.Entry))
			if version.Content = string(content); unreadable != nil {
				version.Digest = "unknown"
			}
		}
		return version
	}
	after, whole := read(f.After), read(f.Whole)
	if f.Before.Entry != "" {
		file.Copy = u.wipeDir(id).File(f.Before.Entry)
	}
	if err := u.observe([]string{file.Path}, true); err != nil {
		return false, err
	}
	if file.now, err = u.onDisk(file.Path, true); err != nil || file.now == whole {
		return false, err
	}
	if file.Unsaved = whole.Digest != ""; file.Unsaved {
		return file.now == after, nil
	}
	next, missing, conflict := u.history(file.Path).Between(after.Version(), whole.Version()).Recover(f.Time, func(by weave.Author) bool {
		return wanted(id, file.Path, u.owner(by.Session))
	})
	if f.Replaced { // an agent takes back only its own replacement, or that of one who has left
		next, conflict = whole.Version(), file.now != after || u.Me.Agent() && (w.By == "" || u.Owner(w.By).Foreign)
	}
	if file.next = whole; !next.Same(whole.Version()) {
		file.next = u.Join(file.Path, next, whole, file.now)
	}
	clashes := slices.ContainsFunc(lettersByLine(file.now.Content), func(line string) bool { return slices.Contains(f.Clash, line) })
	file.Conflict = conflict || clashes || file.next.Digest != "" || file.now.Digest != ""
	return missing, nil
}

// Wipes lists what is wanted of the work that was wiped and is not back, the latest first.
func (j *Journal) Wipes(ctx context.Context, wanted Wanted) (wipes []Wipe, err error) {
	if !j.dir.Has("wipes") {
		return nil, nil
	}
	err = j.consult(ctx, func(u *update) (err error) {
		wipes, err = u.allOutstanding(j.readWipes(j.dir.Sub("wipes").Names()), wanted)
		return err
	})
	return wipes, err
}

func (u *update) allOutstanding(wipes []wipe, wanted Wanted) (all []Wipe, err error) {
	for _, w := range wipes {
		found, err := u.outstanding(w, wanted)
		if err != nil {
			return nil, err
		} else if found.Files != nil {
			all = append(all, found)
		}
	}
	return all, nil
}

// Restore brings back the files that pick chooses from the wanted wipes, unless one has a conflict. It returns them.
func (j *Journal) Restore(ctx context.Context, wanted Wanted, pick func([]Wipe) []Wiped) (picked []Wiped, err error) {
	err = j.update(ctx, func(u *update) error {
		wipes, err := u.allOutstanding(j.readWipes(j.dir.Sub("wipes").Names()), wanted)
		if picked = pick(wipes); err != nil || slices.ContainsFunc(picked, func(f Wiped) bool { return f.Conflict }) {
			return err
		}
		staged := map[string]git.Entry{}
		var writes []replacement
		for _, f := range picked {
			if f.Staged {
				staged[f.Path] = f.entry
			} else if !f.Unsaved {
				writes = append(writes, replacement{f.now, f.next, f.permissions})
			}
		}
		if writes, err = ordered(u.repo, writes); err != nil {
			return err
		}
		for _, r := range writes {
			if err := u.put(r.old, r.next, r.permissions); err != nil {
				return err
			}
		}
		return u.repo.SetEntries(ctx, staged)
	})
	return picked, err
}

// Discard replaces files by versions that lack the caller's work, which it saves first as a wipe with the id that it returns.
// That includes staged, the versions that only the index had, each on top of the entry that has taken its place.
func (j *Journal) Discard(ctx context.Context, old, next []weave.File, staged []git.Change) (id string, err error) {
	var writes []replacement
	for i := range old {
		writes = append(writes, replacement{old: old[i], next: next[i]})
	}
	if writes, err = ordered(j.repo, writes); err != nil {
		return "", err
	} else if err := j.enter(j.Me, false, func(*member) {}); err != nil {
		return "", err
	}
	err = j.update(ctx, func(u *update) error {
		for _, f := range old {
			if err := u.observe([]string{f.Path}, true); err != nil {
				return err
			} else if now, err := u.onDisk(f.Path, true); err != nil || now != f {
				return cmp.Or(err, fmt.Errorf("%s: %w; nothing was discarded", f.Path, files.ErrChanged))
			}
		}
		u.now++
		w, victim := u.wipeBy(&call{Session: j.Me.Key(), Started: u.now}, nil), ""
		if id = w.id; j.Me.Agent() {
			victim = j.Me.Key()
		}
		for i, f := range old {
			w.Files = append(w.Files, wiped{Path: name{f.Path}, Time: u.now, Victims: []string{victim}, Before: copyOf(f), After: copyOf(next[i]), Whole: copyOf(f), Permissions: u.history(f.Path).Permissions})
		}
		for _, c := range staged {
			w.Files = append(w.Files, wiped{Path: name{c.Path}, Time: u.now, Victims: []string{victim}, Staged: c.New(), Base: c.Old()})
		}
		if err := u.saveWipes(); err != nil {
			return err
		} else if slices.ContainsFunc(w.Files, func(f wiped) bool { return f.Before.Digest != "" }) {
			return fmt.Errorf("nothing was discarded: %w", errFull)
		}
		// The record goes first: after a kill, files that still have the work are seen to have it back.
		for _, f := range next {
			u.record(f, weave.All(weave.Author{Git: true}), true)
		}
		if err := u.store(); err != nil {
			return err
		}
		for _, r := range writes {
			if err := writeFile(u.repo, r.old, r.next, 0); err != nil {
				return fmt.Errorf("%w; to bring back what was discarded so far: handrail restore --id %s", err, id)
			}
		}
		return nil
	})
	return id, err
}

// News returns, once, the wipes that the caller should hear of. Those of a call that is still open wait: it may bring the work back.
func (j *Journal) News(ctx context.Context) (wipes []Wipe, err error) {
	inbox := j.inbox(j.Me.Key())
	ids := inbox.Names()
	if ids == nil {
		return nil, nil
	}
	err = j.update(ctx, func(u *update) error {
		var due []wipe
		for _, id := range inbox.Names() {
			w := j.readWipes([]string{id})
			if w == nil || !slices.ContainsFunc(u.calls, func(c *call) bool { return slices.Contains(w[0].Calls, c.ID) && !c.Passed }) {
				due = append(due, w...)
				inbox.Remove(id)
			}
		}
		for _, w := range due {
			mine := j.Owner(w.By).Me && w.By != ""
			found, err := u.allOutstanding([]wipe{w}, func(_, _ string, writer *Owner) bool { return (writer != nil && writer.Me) != mine })
			if wipes = append(wipes, found...); err != nil {
				return err
			}
		}
		return nil
	})
	return wipes, err
}
