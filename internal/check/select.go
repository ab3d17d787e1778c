package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// selectFiles turns a request into work trees, each with its source and its files.
func selectFiles(ctx context.Context, req Request, out *collector) ([]*tree, error) {
	search := new(configdetect.Search)
	if req.Staged {
		repo, err := git.ForCommit()
		if err != nil {
			return nil, err
		}
		t := newTree(&req, out, search, repo)
		staged, err := openIndex(ctx, t)
		for _, rel := range staged {
			t.add(repo.Path(rel), false)
		}
		return []*tree{t}, err
	}
	paths, named, err := listPaths(ctx, req, out, search)
	if err != nil {
		return nil, err
	}
	var trees []*tree
	byTop := map[string]*tree{}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		top := search.Top(filepath.Dir(path))
		if byTop[top] == nil {
			byTop[top] = newTree(&req, out, search, repoAt(top))
			if trees = append(trees, byTop[top]); err == nil {
				err = openWorkTree(ctx, byTop[top])
			}
		}
		byTop[top].add(path, named[path])
	}
	return trees, err
}

func repoAt(top string) *git.Repo {
	if top == "" {
		return nil
	}
	return git.Open(top)
}

func newTree(req *Request, out *collector, search *configdetect.Search, repo *git.Repo) *tree {
	t, top := &tree{req: req, out: out, repo: repo}, ""
	if repo != nil {
		t.blobs, top = repo.NewReader(), repo.Top
	}
	planner, warnings, err := builtin.Planner(search, top)
	if err != nil {
		out.notice(report.Notice{Kind: report.BadInput, Cause: err})
		return t
	}
	for _, warning := range warnings {
		out.notice(report.Notice{Kind: report.Remark, Cause: errors.New(warning), Standing: true})
	}
	t.planner, planner.RunByFramework = planner, req.Framework
	return t
}

func (t *tree) add(path string, named bool) {
	if t.planner != nil {
		f := &file{File: t.planner.File(path), named: named && t.req.Agent == nil, waited: named && t.req.Agent != nil}
		f.Staged = t.req.Staged
		t.files = append(t.files, f)
	}
}

// listPaths returns the work-tree files that the request means, and which of them
// are meant as a whole: a person typed them or, at a stop, no tool has seen them yet.
func listPaths(ctx context.Context, req Request, out *collector, search *configdetect.Search) (paths []string, named map[string]bool, err error) {
	switch {
	case req.Agent != nil && req.Agent.Again:
		return nil, nil, nil
	case req.Agent != nil && req.Agent.Stopping:
		paths, named = takeBacklog(req.Agent.Session, out)
		return paths, named, nil
	case req.Agent != nil && waitForStop(req.Agent.Session, req.Paths):
		return nil, nil, nil
	case len(req.Paths) == 0:
		paths, err = listRepository(ctx, repoAt(search.Top(req.Dir)), req)
		return paths, nil, err
	}
	named = map[string]bool{}
	for _, arg := range req.Paths {
		path := files.RealParent(files.From(req.Dir, arg))
		_, err := os.Lstat(path)
		switch {
		case req.Agent != nil || req.Explain:
			paths = append(paths, path)
		case files.Absent(err):
			out.notice(report.Notice{Kind: report.BadInput, Path: path, Cause: errors.New("no such file or directory")})
		case err != nil:
			return nil, nil, err
		case files.IsDir(path):
			dir := files.Real(path)
			below, err := listDirectory(ctx, repoAt(search.Top(dir)), dir)
			if err != nil {
				return nil, nil, err
			}
			paths = append(paths, below...)
		default:
			paths, named[path] = append(paths, path), req.Named
		}
	}
	return paths, named, nil
}

func listRepository(ctx context.Context, repo *git.Repo, req Request) ([]string, error) {
	if repo == nil {
		return nil, fmt.Errorf("%w; name the files to check", git.ErrNoRepo)
	} else if req.Scope == Whole {
		rels, err := repo.Tracked(ctx)
		return repo.Paths(rels), err
	}
	base, err := mergeBase(ctx, repo, req.Since)
	if err != nil {
		return nil, err
	}
	changes, changedErr := repo.Changed(ctx, cmp.Or(base, "HEAD"))
	rels, err := repo.Untracked(ctx)
	for _, change := range changes {
		rels = append(rels, change.Path)
	}
	return repo.Paths(rels), cmp.Or(changedErr, err)
}

func listDirectory(ctx context.Context, repo *git.Repo, dir string) (paths []string, err error) {
	if repo != nil {
		rel, _ := files.Below(repo.Top, dir)
		rels, err := repo.FilesIn(ctx, rel)
		return repo.Paths(rels), err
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
