package builtin

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool"
)

func manifestIn(s *tool.Setup, dir string) *configdetect.Config {
	return configAt(s, filepath.Join(dir, "package.json"))
}

// dependenciesIn names the packages that the package.json in dir asks for.
func dependenciesIn(s *tool.Setup, dir string) (names []string) {
	for _, kind := range []string{"dependencies", "devDependencies", "peerDependencies", "optionalDependencies"} {
		table, _ := manifestIn(s, dir).Value(kind).(map[string]any)
		names = append(names, slices.Sorted(maps.Keys(table))...)
	}
	return names
}

// dependsOn reports whether a package.json in dir or above it asks for a package.
func dependsOn(s *tool.Setup, dir, name string) bool {
	return slices.ContainsFunc(slices.Collect(s.Search.Upward(dir)), func(dir string) bool { return slices.Contains(dependenciesIn(s, dir), name) })
}

// installed is where a package, or a file in one, really lies for the code in dir; or "".
func installed(s *tool.Setup, dir, name string) string {
	for dir := range s.Search.Upward(dir) {
		if path := filepath.Join(dir, "node_modules", name); s.Search.Has(path) {
			return files.Real(path)
		}
	}
	return ""
}

// linkedPackages lists the work tree's own packages that the code in dir depends on, directly or through others.
func linkedPackages(s *tool.Setup, dir string) (linked []string) {
	top, queue := s.Search.Top(dir), slices.Collect(s.Search.Upward(dir))
	for next := 0; next < len(queue); next++ {
		for _, name := range dependenciesIn(s, queue[next]) {
			path := installed(s, queue[next], name)
			if rel, ours := files.Below(top, path); ours && !strings.Contains("/"+rel, "/node_modules/") && !slices.Contains(linked, path) {
				linked, queue = append(linked, path), append(queue, path)
			}
		}
	}
	return linked
}

func isWorkspaceTop(s *tool.Setup, dir string) bool {
	return manifestIn(s, dir).Value("workspaces") != nil ||
		configAt(s, filepath.Join(dir, "pnpm-workspace.yaml")).Value("packages") != nil || s.Search.Holds(dir, "lerna.json") || s.Search.Holds(dir, "nx.json")
}
