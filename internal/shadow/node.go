package shadow

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
)

// addNodeModules links each package by itself. One link for them all would take a workspace's packages from the real tree.
func (p *plan) addNodeModules(dir string) {
	children, err := os.ReadDir(dir)
	if err != nil {
		p.warn(Unreadable, dir)
	}
	for _, child := range children {
		switch name, path := child.Name(), filepath.Join(dir, child.Name()); {
		case slices.Contains(p.Own, path):
		case child.Type()&(fs.ModeSymlink|fs.ModeIrregular) != 0: // a junction is irregular
			p.addLink(path, true)
		case child.Type().IsRegular():
			p.entries[path] = entry{ignored: true}
		case name == ".bin" || name[0] == '@' || p.written(path):
			p.addNodeModules(path)
		case !text.Among(name, ".cache .tmp .vite .vite-temp .vitest"):
			p.share(path)
		}
	}
}

// findDependents warns of installed packages that need one of the workspace's. Node resolves their imports from where they really lie.
func (p *plan) findDependents(dir string) {
	var lock struct {
		Packages map[string]struct{ Dependencies, PeerDependencies map[string]any }
	}
	if content, err := files.Read(filepath.Join(dir, ".package-lock.json")); err == nil && json.Unmarshal(content, &lock) == nil {
		for _, name := range slices.Sorted(maps.Keys(lock.Packages)) {
			needs := lock.Packages[name]
			for _, need := range slices.AppendSeq(slices.Collect(maps.Keys(needs.Dependencies)), maps.Keys(needs.PeerDependencies)) {
				path := filepath.Join(dir, need)
				if link := p.entries[path].link; link != "" && link != path && strings.HasPrefix(name, "node_modules/") && p.isWorkspace(path) {
					p.warn(Dependent, filepath.Join(filepath.Dir(dir), name))
				}
			}
		}
	}
	// pnpm keeps each package's dependencies as links beside it.
	for _, link := range slices.Concat(glob(dir, ".pnpm/*@*/node_modules/[^@]*"), glob(dir, ".pnpm/*@*/node_modules/@*/*")) {
		if target, err := os.Readlink(link); err == nil && !strings.Contains(target, "node_modules") && p.isWorkspace(link) {
			rel, _ := files.Below(filepath.Join(dir, ".pnpm"), link)
			name, _, _ := strings.Cut(rel, "/")
			p.warn(Dependent, filepath.Join(dir, ".pnpm", name))
		}
	}
}

func (p *plan) isWorkspace(link string) bool {
	target := files.Real(link)
	return files.Within(p.repo.Top, target) && !strings.Contains(target[len(p.repo.Top):], "node_modules")
}

// glob takes dir as it is, whatever characters it has.
func glob(dir, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // only a bad pattern is an error
	for i, match := range matches {
		matches[i] = filepath.Join(dir, match)
	}
	return matches
}
