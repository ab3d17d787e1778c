package deliver

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/leaf"
	"github.com/handrail/handrail/internal/decision/settings"
	"github.com/handrail/handrail/internal/edge/files"
	"github.com/handrail/handrail/internal/edge/git"
	"github.com/handrail/handrail/internal/edge/term"
	"github.com/handrail/handrail/internal/wiring/project"
)

// tree is the project whose leaves are delivered.
type tree struct {
	root     string
	settings settings.Settings
	log      *term.Printer
}

// found is a leaf by its name, and by the file that it really is.
type found struct{ path, real string }

func openTree(log *term.Printer, projectDir string) *tree {
	projectDir = files.Real(projectDir)
	t := &tree{root: cmp.Or(files.WorkTreeTop(projectDir), projectDir), log: log}
	s, warnings, err := project.Settings(t.root)
	if t.settings = s; err != nil {
		log.Say(term.Bad, "going on with the default settings: %v", err)
	}
	for _, warning := range warnings {
		log.Say(term.Caution, "%s", warning)
	}
	return t
}

// collect reads the nearest leaf of each path, unless the agent has had it or
// is touching it. It also returns the file that each really is.
func (t *tree) collect(paths []string, had func(real string) bool) (leaves []leaf.Leaf, reals []string) {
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
		if chain := t.chain(dir); len(chain) > 0 && !skip[chain[0].real] && !had(chain[0].real) {
			chains, skip[chain[0].real] = append(chains, chain), true
		}
	}
	for _, chain := range chains {
		content, err := files.Read(chain[0].real)
		if err != nil && !errors.Is(err, files.ErrTooLarge) {
			t.log.Say(term.Bad, "%v", err)
			continue
		}
		l := leaf.Leaf{Path: t.rel(chain[0].path), Text: leaf.Text(content)}
		if err == nil && strings.TrimSpace(l.Text) == "" {
			continue
		}
		for _, above := range chain[1:] {
			if !skip[above.real] && !had(above.real) {
				l.Above, skip[above.real] = append(l.Above, t.rel(above.path)), true
			}
		}
		leaves, reals = append(leaves, l), append(reals, chain[0].real)
	}
	return leaves, reals
}

func (t *tree) rel(path string) string {
	rel, _ := files.Below(t.root, path)
	return rel
}

// chain lists the leaves from dir upward, short of the root or of a linked worktree's top.
func (t *tree) chain(dir string) (chain []found) {
	if _, inside := files.Below(t.root, dir); !inside {
		return nil
	}
	top := dir
	for ; top != t.root && !git.IsLinkedWorktree(top); top = filepath.Dir(top) {
		if l, ok := t.leafIn(top); ok {
			chain = append(chain, l)
		}
	}
	if rel, _ := files.Below(top, dir); t.settings.Leaf.Exclude.Match(rel) {
		return nil
	}
	return slices.DeleteFunc(chain, func(l found) bool {
		rel, inside := files.Below(t.root, l.real)
		rootsOwn := filepath.Dir(l.real) == top && slices.Contains(t.settings.Leaf.Names, filepath.Base(l.real))
		return !inside || rootsOwn || strings.Contains("/"+rel, "/.git/")
	})
}

func (t *tree) leafIn(dir string) (found, bool) {
	for _, name := range t.settings.Leaf.Names {
		for _, spelling := range leaf.Spellings(name) {
			path := filepath.Join(dir, spelling)
			if info, err := os.Lstat(path); err == nil && info.Mode()&os.ModeSymlink != 0 {
				return found{path, files.Real(path)}, true
			} else if err == nil && !info.IsDir() && (info.Size() > 0 || !info.Mode().IsRegular()) {
				return found{path, path}, true
			}
		}
	}
	return found{}, false
}
