package builtin

import (
	"path/filepath"

	"github.com/handrail/handrail/internal/tool"
)

var clangFormat = tool.Tool{
	Name:    "clang-format",
	Files:   []string{"*.{c,h,cc,cp,cpp,cxx,c++,hh,hpp,hxx,ccm,cppm,cxxm,c++m,cu,cuh}"},
	Configs: optIns(".clang-format", "_clang-format"),
	Format: &tool.Command{
		Stdin: []string{"--assume-filename={file}"},
		Batch: []string{"--dry-run", "--ferror-limit=1"},
		Codes: []int{1},
		Hooks: []string{"clang-format"},
		Drop:  []string{"-i", "-n", "--dry-run", "--Werror", "-Werror"},
		Tune: func(s *tool.Setup) {
			isolate(s, "--style=LLVM")
			lineEndsAt(s, "LineEnding")
			if path := s.Search.File(s.From, ".clang-format-ignore"); path != "" {
				selectFiles(s, filepath.Dir(path), nil, linesOf(s, "", path))
			}
		},
	},
}
