package catalogue

import (
	"path/filepath"
)

var clangFormat = Tool{
	Name:    "clang-format",
	Files:   []string{"*.{c,h,cc,cp,cpp,cxx,c++,hh,hpp,hxx,ccm,cppm,cxxm,c++m,cu,cuh}"},
	Configs: optIns(".clang-format", "_clang-format"),
	Format: &Command{
		Stdin: []string{"--assume-filename={file}"},
		Batch: []string{"--dry-run", "--ferror-limit=1"},
		Codes: []int{1},
		Hooks: []string{"clang-format"},
		Drop:  []string{"-i", "-n", "--dry-run", "--Werror", "-Werror"},
		Tune: func(s *Setup) {
			s.isolate("--style=LLVM")
			s.lineEndsAt("LineEnding")
			if path := s.Search.File(s.From, ".clang-format-ignore"); path != "" {
				s.selectFiles(filepath.Dir(path), nil, s.linesOf("", path))
			}
		},
	},
}
