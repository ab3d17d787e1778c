package shadow

import (
	"context"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
)

// update is one application of a plan.
type update struct {
	*plan
	old, next manifest
	// newestIgnored is the latest time of an ignored file's copy.
	newestIgnored time.Time
}

func (p *plan) apply(ctx context.Context) error {
	u := &update{plan: p, old: loadManifest(p.home), next: manifest{}}
	if u.old == nil {
		if err := remove(p.root); err != nil {
			return err
		}
	}
	// Parents come first, so nothing below is reached through a link.
	dirs := p.directories()
	for _, dir := range dirs {
		if err := makeDir(p.place(dir)); err != nil {
			return err
		}
		u.next[dir] = record{}
	}
	for _, ignored := range []bool{true, false} { // see timeFor
		for path, e := range p.entries {
			if _, isDir := u.next[path]; e.ignored == ignored && !isDir {
				if err := u.put(ctx, path, e); err != nil {
					return err
				}
			}
		}
	}
	for _, t := range p.trees {
		if err := t.Mirror(ctx, p.place(t.Top), t.overridden, p.ignoredLinks(t)); err != nil {
			debug.Dropped("making a shadow's git directory", err)
			p.warn(NoGit, t.Top)
		}
	}
	if err := u.sweep(ctx, dirs); err != nil {
		return err
	}
	for path, r := range u.old { // a file that comes back at once must not get the same second again
		if _, kept := u.next[path]; !kept && r.second >= time.Now().Unix() {
			u.next[path] = record{second: r.second}
		}
	}
	if maps.Equal(u.old, u.next) {
		return nil
	}
	return u.next.save(p.home)
}

// directories lists those that the shadow needs, parents first.
func (p *plan) directories() []string {
	dirs := map[string]bool{}
	need := func(dir string) {
		for ; !dirs[dir]; dir = filepath.Dir(dir) {
			dirs[dir] = true
		}
	}
	for _, t := range p.trees {
		need(t.Top)
	}
	for path, e := range p.entries {
		if need(filepath.Dir(path)); e.emptyDir {
			need(path)
		}
	}
	return slices.Sorted(maps.Keys(dirs))
}

// ignoredLinks lists the links that stand for directories, which a pattern such as ".venv/" does not match.
func (p *plan) ignoredLinks(t tree) (links []string) {
	for path, e := range p.entries {
		if e.link == path {
			if rel, below := files.Below(t.Top, path); below {
				links = append(links, rel)
			}
		}
	}
	return links
}

// sweep removes what is no longer planned, and what commands left behind, unless that is ignored or a cache.
func (u *update) sweep(ctx context.Context, dirs []string) error {
	var stale []string
	strays := map[string][]string{}
	for _, dir := range dirs {
		children, err := os.ReadDir(u.place(dir))
		if err != nil {
			return err
		}
		for _, child := range children {
			path := filepath.Join(dir, child.Name())
			_, planned := u.next[path]
			_, ours := u.old[path]
			switch {
			case planned:
			case child.Name() == ".git" && slices.ContainsFunc(u.trees, func(t tree) bool { return t.Top == dir }):
			case ours || child.Name() == ".git" || slices.Contains(u.overridden, path):
				stale = append(stale, u.place(path))
			case files.Within(u.repo.Top, path) && !isCache(u.place(path)):
				// A nested tree is listed before the one around it.
				top := u.trees[slices.IndexFunc(u.trees, func(t tree) bool { return files.Within(t.Top, path) })].Top
				rel, _ := files.Below(top, path)
				strays[top] = append(strays[top], rel)
			}
		}
	}
	for top, paths := range strays {
		mirror := git.Open(u.place(top))
		ignored, err := mirror.Ignored(ctx, paths...)
		debug.Dropped("asking what a shadow ignores", err)
		stale = append(stale, mirror.Paths(slices.DeleteFunc(paths, func(path string) bool { return ignored[path] }))...)
	}
	for _, path := range stale {
		if err := remove(path); err != nil {
			return err
		}
	}
	return nil
}

func makeDir(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		if info.Mode()&0o700 == 0o700 {
			return nil
		}
		return os.Chmod(path, 0o755)
	}
	if err := remove(path); err != nil {
		return err
	}
	return os.Mkdir(path, 0o755)
}

// remove follows no link, and gets past the read-only directories that a command may leave.
func remove(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(path string, child fs.DirEntry, err error) error {
		if err == nil && child.IsDir() {
			_ = os.Chmod(path, 0o700) // the second try reports what is left
		}
		return nil
	})
	return os.RemoveAll(path)
}
