package journal

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

// replacement is a file on disk, and what is to take its place.
type replacement struct {
	old, next   weave.File
	permissions fs.FileMode
}

// ordered puts the deletions first, since one may make way for another file. It fails if something else is in the way.
func ordered(repo *git.Repo, all []replacement) ([]replacement, error) {
	deleted := map[string]bool{}
	for _, r := range all {
		deleted[repo.Path(r.old.Path)] = r.next.Mode == ""
	}
	for _, r := range all {
		if r.next.Mode == "" {
			continue
		}
		if found := obstacle(repo.Top, repo.Path(r.old.Path), deleted); found != "" {
			return nil, fmt.Errorf("nothing was changed: %s is in the way of %s; move it first", files.Show(repo.Top, found), r.old.Path)
		}
	}
	return slices.SortedStableFunc(slices.Values(all), func(a, b replacement) int { return cmp.Compare(a.next.Mode, b.next.Mode) }), nil
}

// obstacle is a file or link that will still be where a path needs a directory, or in a directory that has its name.
func obstacle(top, path string, deleted map[string]bool) (found string) {
	for dir := filepath.Dir(path); len(dir) > len(top); dir = filepath.Dir(dir) {
		if info, err := os.Lstat(dir); err == nil && !info.IsDir() {
			found = dir
		}
	}
	if deleted[found] {
		return ""
	}
	_ = filepath.WalkDir(path, func(inner string, entry fs.DirEntry, err error) error { // the write reports what cannot be read
		if err == nil && inner != path && !entry.IsDir() && !deleted[inner] {
			found = cmp.Or(found, inner)
			return fs.SkipAll
		}
		return nil
	})
	return found
}

// removeEmpty removes a directory that holds only directories, and leaves anything else.
func removeEmpty(dir string) {
	if info, err := os.Lstat(dir); err != nil || !info.IsDir() {
		return
	}
	entries, _ := os.ReadDir(dir) // the write reports what stays
	for _, entry := range entries {
		removeEmpty(filepath.Join(dir, entry.Name()))
	}
	_ = os.Remove(dir)
}

// put replaces a file on disk by a version of lines that it has had, and records that as git's work.
func (u *update) put(old, next weave.File, permissions fs.FileMode) error {
	if next.Digest != "" || old.Digest != "" {
		return fmt.Errorf("cannot put %s back: its content is not saved", old.Path)
	}
	if err := writeFile(u.repo, old, next, permissions); err != nil {
		return err
	}
	u.now++
	u.record(next, weave.All(weave.Author{Git: true}), true)
	return nil
}

// writeFile replaces old by next in one step, if it is still old. Permissions, if known, say more than git's mode.
func writeFile(repo *git.Repo, old, next weave.File, permissions fs.FileMode) error {
	path, scratch := repo.Path(old.Path), state.Scratch(repo.Dir)
	if next.Mode == "" {
		if err := os.Remove(path); !files.Absent(err) && err != nil {
			return err
		}
		// Like git, leave no empty directory, unless we are in it.
		here, _ := files.WorkDir()
		for dir := filepath.Dir(path); dir != repo.Top && dir != here && os.Remove(dir) == nil; dir = filepath.Dir(dir) {
		}
		return nil
	}
	removeEmpty(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	if old.Mode == weave.Link || next.Mode == weave.Link && old.Mode != "" {
		if err := os.Remove(path); err != nil {
			return err
		}
		old = weave.File{}
	}
	if next.Mode == weave.Link {
		return os.Symlink(next.Content, path)
	}
	return files.ReplaceAs(path, []byte(old.Content), []byte(next.Content), scratch, func(mode fs.FileMode) fs.FileMode {
		switch {
		case permissions != 0 && (permissions&0o100 != 0) == (next.Mode == weave.Executable):
			return permissions
		case (next.Mode == weave.Executable) == (old.Mode == weave.Executable):
			return mode
		case next.Mode == weave.Executable:
			return mode | mode&0o444>>2
		}
		return mode &^ 0o111
	})
}
