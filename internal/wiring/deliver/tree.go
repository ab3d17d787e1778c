package deliver

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/leaf"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/term"
)

// tree is the project whose leaves are delivered.
type tree struct {
	root string
	// away is set if the agent is in another work tree, where a path from the root would name another file.
	away     bool
	settings settings.Settings
	log      *term.Printer
}

// found is a leaf by its name, and by the file that it really is.
type found struct {
	path, real string
	// version is taken before the file is read, so that no change goes unseen.
	version version
}

func openTree(log *term.Printer, projectDir, agentDir string) *tree {
	projectDir = files.Real(projectDir)
	t := &tree{root: cmp.Or(files.WorkTreeTop(projectDir), projectDir), log: log}
	if agentDir != projectDir {
		top := t.topOf(files.Real(agentDir))
		t.away = top != "" && top != t.root
	}
	s, warnings, err := settings.Load(t.root)
	if t.settings = s; err != nil {
		log.Say(term.Bad, "going on with the default settings: %v", err)
	}
	for _, warning := range warnings {
		log.Say(term.Caution, "%s", warning)
	}
	return t
}

// collect reads the nearest leaf of each path, unless the agent has had it or
// is touching it. It also returns where each was found.
func (t *tree) collect(paths []string, had func(found) bool) (leaves []leaf.Leaf, sources []found) {
	skip, visited := map[string]bool{}, map[string]bool{}
	var dirs []string
	for _, path := range paths {
		dir := files.Real(path)
		if !files.IsDir(dir) {
			skip[dir], dir = true, filepath.Dir(dir)
		}
		if !visited[dir] {
			dirs, visited[dir] = append(dirs, dir), true
		}
	}
	var chains [][]found
	for _, dir := range dirs {
		if chain := t.chain(dir); len(chain) > 0 && !skip[chain[0].real] && !had(chain[0]) {
			chains, skip[chain[0].real] = append(chains, chain), true
		}
	}
	for _, chain := range chains {
		content, err := files.Read(chain[0].real)
		if err != nil && !errors.Is(err, files.ErrTooLarge) {
			t.log.Say(term.Bad, "%v", err)
			continue
		}
		l := leaf.Leaf{Path: t.show(chain[0].path), Text: leaf.Text(content)}
		if err == nil && strings.TrimSpace(l.Text) == "" {
			continue
		}
		for _, above := range chain[1:] {
			if !skip[above.real] && !had(above) {
				l.Above, skip[above.real] = append(l.Above, t.show(above.path)), true
			}
		}
		leaves, sources = append(leaves, l), append(sources, chain[0])
	}
	return leaves, sources
}

// show is a path by which the agent can read the file.
func (t *tree) show(path string) string {
	if rel, inside := files.Below(t.root, path); inside && !t.away {
		return rel
	}
	return filepath.ToSlash(path)
}

// topOf returns the top of the project's work tree that holds dir, or "".
func (t *tree) topOf(dir string) string {
	if _, inside := files.Below(t.root, dir); inside {
		for dir != t.root && !git.IsLinkedWorktree(dir) {
			dir = filepath.Dir(dir)
		}
		return dir
	}
	repository := func(top string) string { return files.Real(git.Open(top).CommonDir()) }
	// The nearest top may be a submodule's.
	for top := files.WorkTreeTop(dir); top != ""; top = files.WorkTreeTop(filepath.Dir(top)) {
		if repository(top) == repository(t.root) {
			return top
		} else if top == filepath.Dir(top) {
			break
		}
	}
	return ""
}

// chain lists the leaves from dir upward, short of the top of its work tree.
func (t *tree) chain(dir string) (chain []found) {
	top := t.topOf(dir)
	if rel, _ := files.Below(top, dir); top == "" || t.settings.Leaf.Exclude.Match(rel) {
		return nil
	}
	for ; dir != top; dir = filepath.Dir(dir) {
		if l, ok := t.leafIn(dir); ok {
			chain = append(chain, l)
		}
	}
	return slices.DeleteFunc(chain, func(l found) bool {
		rel, inside := files.Below(top, l.real)
		if !inside {
			rel, inside = files.Below(t.root, l.real)
		}
		rootsOwn := filepath.Dir(l.real) == top && slices.Contains(t.settings.Leaf.Names, filepath.Base(l.real))
		return !inside || rootsOwn || strings.Contains("/"+rel, "/.git/")
	})
}

func (t *tree) leafIn(dir string) (found, bool) {
	for _, name := range t.settings.Leaf.Names {
		for _, spelling := range leaf.Spellings(name) {
			path := filepath.Join(dir, spelling)
			if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
				return locate(path), true
			} else if err == nil && !info.IsDir() && (info.Size() > 0 || !info.Mode().IsRegular()) {
				return found{path, path, versionOf(info)}, true
			}
		}
	}
	return found{}, false
}
