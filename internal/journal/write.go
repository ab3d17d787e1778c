package journal

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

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
