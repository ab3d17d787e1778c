package builtin

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/tool"
)

// accepts reports whether the patterns are within the limits. If not, the tool does not run.
func accepts(s *tool.Setup, source string, check func(string) error, patterns ...string) bool {
	for _, pattern := range patterns {
		if err := check(pattern); err != nil {
			s.Obstacle = source + ": " + err.Error()
			return false
		}
	}
	return true
}

// ignoring applies patterns in the style of .gitignore, read from dir.
func ignoring(s *tool.Setup, dir string, patterns []string) func(string) bool {
	if !accepts(s, "its list of files", input.CheckGlob, patterns...) {
		patterns = nil
	}
	return func(path string) bool {
		rel, ignored := relative(dir, path), false
		for _, pattern := range patterns {
			pattern, negated := strings.CutPrefix(strings.TrimSpace(pattern), "!")
			if pattern = strings.TrimSuffix(pattern, "/"); pattern == "" || pattern[0] == '#' {
				continue
			}
			if !strings.Contains(pattern, "/") {
				pattern = "**/" + pattern
			}
			pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
			if doublestar.MatchUnvalidated(pattern, rel) || doublestar.MatchUnvalidated(pattern+"/**", rel) {
				ignored = !negated
			}
		}
		return ignored
	}
}

// anchored rewrites plain globs for ignoring: one without a slash stays in its directory.
func anchored(globs []string) (patterns []string) {
	for _, glob := range globs {
		if glob = strings.TrimSpace(glob); glob != "" && !strings.Contains(glob, "/") && glob[0] != '#' {
			name := strings.TrimPrefix(glob, "!")
			glob = strings.TrimSuffix(glob, name) + "/" + name
		}
		patterns = append(patterns, glob)
	}
	return patterns
}

// ignore adds to the files that the tool is not given.
func ignore(s *tool.Setup, more func(string) bool) {
	earlier := s.Ignores
	s.Ignores = func(path string) bool { return more(path) || earlier != nil && earlier(path) }
}

// selectFiles applies a config's lists of globs. No include means every file.
func selectFiles(s *tool.Setup, dir string, include, exclude []string) {
	included := ignoring(s, dir, anchored(include))
	ignore(s, func(path string) bool { return include != nil && !included(path) })
	ignore(s, ignoring(s, dir, anchored(exclude)))
}

// includeOnly applies a list of files that a tool heeds only where it walks the tree itself.
func includeOnly(s *tool.Setup, included func(path string) bool) {
	if !s.Named {
		ignore(s, func(path string) bool { return !included(path) })
	}
}

// fnmatching applies globs whose * crosses slashes, read from dir.
func fnmatching(s *tool.Setup, dir string, globs []string) func(string) bool {
	if !accepts(s, "its list of files", input.CheckGlob, globs...) {
		globs = nil
	}
	flat := strings.NewReplacer("**/", "{,*\x00}", "**", "*", "/", "\x00")
	return func(path string) bool {
		rel := strings.ReplaceAll(relative(dir, path), "/", "\x00")
		return slices.ContainsFunc(globs, func(glob string) bool {
			return doublestar.MatchUnvalidated(flat.Replace(strings.TrimPrefix(glob, "./")), rel)
		})
	}
}

// linesOf reads ignore files, whose names are meant from dir.
func linesOf(s *tool.Setup, dir string, names ...string) (lines []string) {
	for _, name := range names {
		path := filepath.Join(dir, name)
		if more := slices.Collect(strings.Lines(string(s.Search.Read(path)))); accepts(s, path, input.CheckGlob, more...) {
			lines = append(lines, more...)
		}
	}
	return lines
}
