package leaf

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/text"
)

// project is where leaves are looked for: the work tree at root, and the others of its repository.
type project struct {
	root string
	// away is set if the agent is in another work tree, where a path from the root would name another file.
	away     bool
	settings settings.Settings
}

func openProject(dir, agentDir string, report *Report) project {
	dir = files.Real(dir)
	p := project{root: cmp.Or(files.WorkTreeTop(dir), dir)}
	if agentDir != dir {
		top := p.topOf(files.Real(agentDir))
		p.away = top != "" && top != p.root
	}
	var err error
	if p.settings, report.Warnings, err = settings.Load(p.root); err != nil {
		report.Errors = append(report.Errors, fmt.Errorf("going on with the default settings: %w", err))
	}
	return p
}

// collect adds the nearest leaf of each path, unless the agent has had it or is touching it.
func (p project) collect(touches []touch, had marks, report *Report) {
	taken, visited := map[string]bool{}, map[string]bool{}
	take := func(f file) bool {
		due := !taken[f.real] && had.status(f) != current
		debug.Log("leaf", "path", f.path, "due", due)
		taken[f.real] = true
		return due
	}
	var chains [][]file
	for _, t := range touches {
		dir := t.real
		if !t.isDir {
			taken[dir], dir = true, filepath.Dir(dir)
		}
		if !visited[dir] {
			chains, visited[dir] = append(chains, p.chain(dir)), true
		}
	}
	// A leaf that is nearest to some path comes itself, and is not just named above another.
	for _, chain := range slices.DeleteFunc(chains, func(chain []file) bool { return len(chain) == 0 || !take(chain[0]) }) {
		content, err := files.Read(chain[0].real)
		if err != nil && !errors.Is(err, files.ErrTooLarge) {
			report.Errors = append(report.Errors, err)
			continue
		}
		l := Leaf{Path: p.show(chain[0].path), file: chain[0], marks: had}
		if body := strings.ToValidUTF8(text.LF(string(text.Decode(content))), "\uFFFD"); err == nil && strings.TrimSpace(body) == "" {
			continue
		} else if len(body) <= p.settings.Leaf.InlineBytes {
			l.Text = body
		}
		for _, above := range chain[1:] {
			if take(above) {
				l.Above = append(l.Above, p.show(above.path))
			}
		}
		report.Leaves = append(report.Leaves, l)
	}
}

// show is a path by which the agent can read the file.
func (p project) show(path string) string {
	if rel, inside := files.Below(p.root, path); inside && !p.away {
		return rel
	}
	return filepath.ToSlash(path)
}

// topOf returns the top of the project's work tree that holds dir, or "".
func (p project) topOf(dir string) string {
	if _, inside := files.Below(p.root, dir); inside {
		for dir != p.root && !git.IsLinkedWorktree(dir) {
			dir = filepath.Dir(dir)
		}
		return dir
	}
	repository := func(top string) string { return files.Real(git.Open(top).CommonDir()) }
	// The nearest top may be a submodule's.
	for top := files.WorkTreeTop(dir); top != ""; top = files.WorkTreeTop(filepath.Dir(top)) {
		if repository(top) == repository(p.root) {
			return top
		} else if top == filepath.Dir(top) {
			break
		}
	}
	return ""
}

// chain lists the leaves from dir upward, short of the top of its work tree.
func (p project) chain(dir string) (chain []file) {
	top := p.topOf(dir)
	if rel, _ := files.Below(top, dir); top == "" || p.settings.Leaf.Exclude.Match(rel) {
		debug.Log("no leaves: outside the project, or excluded", "dir", dir)
		return nil
	}
	for ; dir != top; dir = filepath.Dir(dir) {
		if f, found := leafIn(dir, p.settings.Leaf.Names); found {
			chain = append(chain, f)
		}
	}
	// A link may lead out of the project, into .git, or to the root's own file, which the host has loaded.
	return slices.DeleteFunc(chain, func(f file) bool {
		rel, inside := files.Below(top, f.real)
		if !inside {
			rel, inside = files.Below(p.root, f.real)
		}
		rootsOwn := filepath.Dir(f.real) == top && slices.Contains(p.settings.Leaf.Names, filepath.Base(f.real))
		return !inside || rootsOwn || strings.Contains("/"+rel, "/.git/")
	})
}

// leafIn tries each name in the ways that people spell it, in a dir that has no links. An empty file is no leaf.
func leafIn(dir string, names []string) (f file, found bool) {
	for _, name := range names {
		lower := strings.ToLower(name)
		for _, spelling := range []string{name, lower, strings.ToUpper(name[:1]) + lower[1:], strings.ToUpper(name)} {
			path := filepath.Join(dir, spelling)
			switch info, err := os.Lstat(path); {
			case err != nil || info.IsDir() || info.Mode().IsRegular() && info.Size() == 0:
			case info.Mode().IsRegular() && filepath.Dir(path) == dir: // no link to resolve
				return file{path: path, real: path, version: versionOf(info)}, true
			default:
				return locate(path), true
			}
		}
	}
	return f, false
}
