package formatlint

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
)

// commandLine judges the files that the arguments select.
func (r *run) commandLine(args []string) error {
	how, since := whole, r.since
	if r.since != "" {
		how = change
	} else if r.framework && len(args) > 0 {
		how, since = changeElseWhole, os.Getenv("PRE_COMMIT_FROM_REF")
		if since != "" || os.Getenv("GIT_INDEX_FILE") != "" {
			how = change
		}
	}
	paths, named, err := r.expand(args)
	if len(args) == 0 {
		paths, err = r.listRepository()
	}
	if err != nil {
		return err
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		f := r.locate(path)
		f.scope, f.named = how, named[path] && !r.framework
		if err := f.tree.judgeSince(since); err != nil {
			return err
		}
		r.admit(f)
	}
	r.judge()
	return r.print()
}

func (t *tree) judgeSince(rev string) (err error) {
	if rev != "" && rev != "HEAD" && t.since == "" && t.repo != nil {
		t.since, err = t.repo.MergeBase(context.TODO(), rev)
	}
	return err
}

// currentTree is the work tree that the process is in.
func (r *run) currentTree() (*tree, error) {
	top := r.search.Top(r.dir)
	if top == "" {
		return nil, fmt.Errorf("%w; name the files to judge", git.ErrNoRepo)
	}
	return r.treeAt(top), nil
}

// listRepository lists the files for --all-files or --since.
func (r *run) listRepository() ([]string, error) {
	t, err := r.currentTree()
	if err != nil {
		return nil, err
	}
	if r.allFiles {
		return t.absolute(t.repo.Tracked(context.TODO()))
	}
	if err := t.judgeSince(r.since); err != nil {
		return nil, err
	}
	changes, err := t.repo.Changed(context.TODO(), cmp.Or(t.since, "HEAD"))
	if err != nil {
		return nil, err
	}
	rels, err := t.repo.Untracked(context.TODO())
	for _, changed := range changes {
		rels = append(rels, changed.Path)
	}
	return t.absolute(rels, err)
}

func (t *tree) absolute(rels []string, err error) ([]string, error) {
	for i, rel := range rels {
		rels[i] = t.repo.Path(rel)
	}
	return rels, err
}

// expand turns arguments into files, and says which of those were typed.
func (r *run) expand(args []string) (paths []string, named map[string]bool, err error) {
	named = map[string]bool{}
	for _, arg := range args {
		path := files.RealParent(files.From(r.dir, arg))
		if files.IsDir(path) {
			path = files.Real(path)
		}
		info, err := os.Lstat(path)
		switch {
		case files.Absent(err):
			r.note(badInput, path, "no such file or directory")
		case err != nil:
			return nil, nil, err
		case !info.IsDir():
			paths, named[path] = append(paths, path), true
		default:
			below, err := r.filesIn(path)
			if err != nil {
				return nil, nil, err
			}
			paths = append(paths, below...)
		}
	}
	return paths, named, nil
}

func (r *run) filesIn(dir string) (paths []string, err error) {
	if t := r.treeAt(r.search.Top(dir)); t.repo != nil {
		rel, _ := files.Below(t.top, dir)
		return t.absolute(t.repo.FilesIn(context.TODO(), rel))
	}
	err = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !entry.IsDir():
			paths = append(paths, path)
		case path != dir && (strings.HasPrefix(entry.Name(), ".") || entry.Name() == "node_modules"):
			return filepath.SkipDir
		}
		return nil
	})
	return paths, err
}
