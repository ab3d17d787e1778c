// Package shadow keeps a lasting copy of a work tree in the cache, in step file
// by file, so that the tools which run there keep their caches warm.
package shadow

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

// Shadow is one copy of a work tree, which is the caller's alone until Close.
type Shadow struct {
	// Top is the copy of the work tree's top.
	Top string
	// Own has real paths that a command will write. Where git ignores them, they are neither copied nor linked.
	Own []string

	repo *git.Repo
	home state.Dir
	// root stands for the file system's root, so that a relative path may leave the tree.
	root    string
	release func()
}

// Overrides gives the files that are to differ from a work tree's. It is asked about
// each submodule and nested repository too. A file's Digest, if set, is a blob in git.
type Overrides func(*git.Repo) ([]weave.File, error)

// Synced is what a command needs to know of a shadow that is in step.
type Synced struct {
	// Env has the variables to add to the command's.
	Env []string
	// Overridden counts the files that differ from the work tree's.
	Overridden int
	Warnings   []Warning
}

// Warning is a place where the shadow is not what it seems.
type Warning struct {
	Cause Cause
	// Path is absolute, and the real one.
	Path string
}

// Cause says what is wrong with a Warning's path.
type Cause int

// The causes.
const (
	// Linked is ignored and too large to copy.
	Linked Cause = iota
	// Built is ignored code that is newer than a change which the shadow lacks.
	Built
	// Configured is a CMake cache, which names the real tree.
	Configured
	// Editable is an editable install that PYTHONPATH cannot redirect.
	Editable
	// Importable is a module that the shadow lacks, but that an editable install still finds.
	Importable
	// Dependent is an installed package that loads a workspace's package from the real tree.
	Dependent
	// Unreadable could not be read, and is missing.
	Unreadable
	// NoGit is a work tree whose copy has no git directory.
	NoGit
)

// Open takes the work tree's shadow of that name or, while that is in use, a spare.
// Where the cache cannot be written, as in a sandbox, the shadow lasts until Close.
func Open(repo *git.Repo, name string) (*Shadow, error) {
	s, all := &Shadow{repo: repo}, shadows()
	err := state.ErrBusy
	for spare := 0; errors.Is(err, state.ErrBusy); spare++ {
		s.home = all.Sub(state.Key(repo.Top, name, strconv.Itoa(spare)))
		s.release, err = s.home.Lock(lockName, 100*time.Millisecond)
	}
	if err == nil {
		if err = os.Chtimes(s.home.Path, time.Now(), time.Now()); err != nil {
			s.release()
		}
	}
	if err == nil {
		all.Prune()
	} else {
		dir, tempErr := os.MkdirTemp("", "handrail-shadow")
		if tempErr != nil {
			return nil, fmt.Errorf("no place for a shadow: %w; %w", err, tempErr)
		}
		s.home.Path, s.release = dir, func() { debug.Dropped("removing a shadow", remove(dir)) }
	}
	s.home.Path = files.Real(s.home.Path)
	s.root = s.home.File("root")
	s.Top = s.place(repo.Top)
	return s, nil
}

// Close lets others use the shadow.
func (s *Shadow) Close() { s.release() }

// Sync makes the shadow the work tree as it is now, but for the overrides.
func (s *Shadow) Sync(ctx context.Context, overrides Overrides) (Synced, error) {
	p := newPlan(s, overrides)
	if err := p.addRepo(ctx, s.repo); err != nil {
		return Synced{}, err
	}
	p.addSurroundings()
	if err := p.apply(ctx); err != nil {
		return Synced{}, fmt.Errorf("updating the shadow: %w", err)
	}
	p.findStaleBuilds()
	env := s.environment(p.redirectEditables())
	return Synced{Env: env, Overridden: len(p.overridden), Warnings: p.warnings}, nil
}

// Map returns the shadow's counterpart of an absolute path into the work tree, and any other text as it is.
func (s *Shadow) Map(path string) string {
	direct, inside := s.inTree(path)
	if !inside {
		return path
	} else if os.IsPathSeparator(path[len(path)-1]) {
		return s.place(direct) + path[len(path)-1:]
	}
	return s.place(direct)
}

// Unmap puts the real paths in place of the shadow's, anywhere in a text.
func (s *Shadow) Unmap(text string) string {
	return strings.ReplaceAll(text, s.root, filepath.VolumeName(s.repo.Top))
}

// inTree spells an absolute path from the work tree's top, if it leads there, even by a link.
func (s *Shadow) inTree(path string) (string, bool) {
	if !filepath.IsAbs(path) {
		return "", false
	}
	path = filepath.Clean(path)
	if files.Within(s.repo.Top, path) {
		return path, true
	}
	path = files.Real(path)
	return path, files.Within(s.repo.Top, path)
}

// place is where the copy of a real, absolute path lies.
func (s *Shadow) place(path string) string {
	return filepath.Join(s.root, path[len(filepath.VolumeName(path)):])
}
