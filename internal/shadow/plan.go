package shadow

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

// plan is what the shadow is to hold. Its paths are the real, absolute ones.
type plan struct {
	*Shadow
	overrides Overrides
	// cache is where the shadows lie, which may be in the work tree.
	cache string

	entries    map[string]entry
	trees      []tree
	overridden []string
	// venvs has the virtual environments in the work tree.
	venvs    []string
	warnings []Warning
}

// tree is a work tree, with the paths in it that are overridden.
type tree struct {
	*git.Repo
	overridden []string
}

// entry is a copy of the real file, unless one of its first three fields is set.
type entry struct {
	emptyDir bool
	link     string
	override *override
	ignored  bool
}

type override struct {
	weave.File
	repo *git.Repo
}

// listing has git's files, and the directories that hold them. The value is whether git tracks any.
type listing map[string]bool

func newPlan(s *Shadow, overrides Overrides) *plan {
	return &plan{Shadow: s, overrides: overrides, cache: files.Real(state.InCache().Path), entries: map[string]entry{}}
}

func (p *plan) warn(cause Cause, path string) {
	if warning := (Warning{cause, path}); !slices.Contains(p.warnings, warning) {
		p.warnings = append(p.warnings, warning)
	}
}

func (p *plan) addRepo(ctx context.Context, repo *git.Repo) error {
	changed, err := p.overrides(repo)
	if err != nil {
		return err
	}
	listed, err := list(ctx, repo)
	if err != nil {
		return err
	}
	if err := p.addChildren(ctx, repo.Top, listed); err != nil {
		return err
	}
	t := tree{Repo: repo}
	for _, f := range changed {
		path := repo.Path(f.Path)
		t.overridden, p.overridden = append(t.overridden, f.Path), append(p.overridden, path)
		switch f.Mode {
		case "":
			delete(p.entries, path)
		case weave.Link:
			p.entries[path] = entry{link: p.repoint(path, f.Content)}
		default:
			p.entries[path] = entry{override: &override{f, repo}}
		}
	}
	p.trees = append(p.trees, t)
	return nil
}

func list(ctx context.Context, repo *git.Repo) (listing, error) {
	listed := listing{}
	for i, lister := range []func(context.Context) ([]string, error){repo.Tracked, repo.Untracked} {
		paths, err := lister(ctx)
		if err != nil {
			return nil, err
		}
		for _, path := range repo.Paths(paths) {
			for _, known := listed[path]; !known && path != repo.Top; _, known = listed[path] {
				listed[path], path = i == 0, filepath.Dir(path)
			}
		}
	}
	return listed, nil
}

// addChildren goes by what is on disk, and so never through a link.
func (p *plan) addChildren(ctx context.Context, dir string, listed listing) error {
	children, err := os.ReadDir(dir)
	if err != nil && !files.Absent(err) {
		p.warn(Unreadable, dir)
	} else if len(children) == 0 {
		p.entries[dir] = entry{emptyDir: true}
	}
	for _, child := range children {
		path := filepath.Join(dir, child.Name())
		tracked, known := listed[path]
		switch {
		case child.Name() == ".git" || path == p.cache || path == p.home.Path || !known && slices.Contains(p.Own, path):
		case child.IsDir():
			if err := p.addDir(ctx, path, listed); err != nil {
				return err
			}
		case child.Type()&fs.ModeSymlink != 0:
			p.addLink(path, !known)
		case !child.Type().IsRegular():
		case !known && isLargeFile(child):
			p.share(path)
			p.warn(Linked, path)
		default:
			if p.entries[path] = (entry{ignored: !known}); !tracked && child.Name() == cmakeCache {
				p.warn(Configured, path)
			}
		}
	}
	return ctx.Err()
}

func (p *plan) addDir(ctx context.Context, dir string, listed listing) error {
	tracked, known := listed[dir]
	if files.WorkTreeTop(dir) == dir {
		if !tracked && git.IsLinkedWorktree(dir) { // another checkout, and no part of this one
			return nil
		}
		return p.addRepo(ctx, git.Open(dir))
	}
	if !tracked && p.addUntrackedDir(dir, !known) {
		return nil
	}
	return p.addChildren(ctx, dir, listed)
}

// share links to the real file or directory.
func (p *plan) share(path string) { p.entries[path] = entry{link: path, ignored: true} }

func (p *plan) addLink(path string, ignored bool) {
	if target, err := os.Readlink(path); err == nil {
		p.entries[path] = entry{link: p.repoint(path, target), ignored: ignored}
	}
}

// repoint is the target for the copy of a link, which must not lead back to the real tree.
func (p *plan) repoint(link, target string) string {
	full := files.From(filepath.Dir(link), target)
	if _, inside := p.inTree(full); !inside || !filepath.IsAbs(target) && files.Within(p.repo.Top, full) {
		return target
	}
	return p.Map(full)
}

// addSurroundings links what lies beside the work tree and beside each directory above it:
// a "../library", and the configs that tools look for upwards.
func (p *plan) addSurroundings() {
	for below, dir := p.repo.Top, filepath.Dir(p.repo.Top); dir != below; below, dir = dir, filepath.Dir(dir) {
		children, _ := os.ReadDir(dir) // what we cannot list, we cannot link
		for _, child := range children {
			switch path := filepath.Join(dir, child.Name()); {
			case path == below || child.Name() == ".git":
			case child.Type()&fs.ModeSymlink != 0:
				p.addLink(path, true)
			case child.Name() == "node_modules" && child.IsDir():
				p.addNodeModules(path)
			default:
				p.share(path)
			}
		}
	}
}
