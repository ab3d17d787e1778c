package builtin

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handrail/handrail/internal/tool"
)

var clangFormat = tool.Tool{
	Name:    "clang-format",
	Oldest:  "10.0.0",
	Files:   []string{"*.{c,h,cc,cp,cpp,cxx,c++,hh,hpp,hxx,ccm,cppm,cxxm,c++m,cu,cuh}"},
	Configs: optIns(".clang-format", "_clang-format"),
	Format: &tool.Command{
		Stdin: []string{"--assume-filename={file}"},
		Batch: []string{"--dry-run", "--ferror-limit=1"},
		Codes: []int{1},
		Hooks: []string{"clang-format"},
		Drop:  []string{"-i", "-n", "--dry-run", "-dry-run", "-Werror", "-output-replacements-xml"},
		Tune: func(s *tool.Setup) {
			isolate(s, "--style=LLVM")
			lineEndsAt(s, "LineEnding")
			if path := s.Search.File(s.From, ".clang-format-ignore"); path != "" {
				s.Ignores = clangIgnoring(filepath.Dir(path), linesOf(s, "", path))
			}
		},
	},
}

// clangIgnoring differs from .gitignore: a pattern matches the whole path, and "!" ignores all that it does not match.
func clangIgnoring(dir string, lines []string) func(string) bool {
	return func(path string) bool {
		return slices.ContainsFunc(lines, func(line string) bool {
			pattern, negated := strings.CutPrefix(strings.TrimSpace(line), "!")
			if pattern == "" || pattern[0] == '#' {
				return false
			}
			return doublestar.MatchUnvalidated(filepath.ToSlash(filepath.Clean(strings.TrimSpace(pattern))), relative(dir, path)) != negated
		})
	}
}
