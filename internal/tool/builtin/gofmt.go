package builtin

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

var gofmt = tool.Tool{
	Name:       "gofmt",
	Files:      []string{"*.go"},
	Convention: true,
	Format: &tool.Command{
		Batch: []string{"-l"},
		Codes: []int{2},
		Hooks: []string{"go-fmt", "go-fmt-repo", "gofmt"},
		Drop:  goFormatterModes,
		Tune:  func(s *tool.Setup) { s.Ignores = outsideGoPackages(s.Dir) },
	},
}

var goFormatterModes = []string{"-w", "-l", "-d", "-r=", "-cpuprofile="}

// outsideGoPackages picks the files below dir that "./..." does not reach.
func outsideGoPackages(dir string) func(string) bool {
	return func(path string) bool {
		return slices.ContainsFunc(strings.Split(relative(dir, filepath.Dir(path)), "/"), func(name string) bool {
			return name == "vendor" || name == "testdata"
		})
	}
}

// inGoModule sets up a linter of Go packages.
func inGoModule(s *tool.Setup) {
	module := s.Search.File(s.From, "go.mod")
	if module == "" {
		s.Obstacle = "there is no go.mod"
		return
	}
	s.Dir = filepath.Dir(module)
	s.Ignores = outsideGoPackages(s.Dir)
	s.Env = []string{"GOPROXY=off"}
}

func goPackage(path string) string {
	return "./" + filepath.ToSlash(filepath.Dir(path))
}

// goCompileErrors takes apart the go command's report on a package, which
// linters pass on as one finding in a file that may have nothing to do with it.
func goCompileErrors(f finding) []finding {
	if strings.HasPrefix(f.Message, "could not import") {
		return []finding{{Message: f.Message, Fatal: true}}
	}
	found := fromLines(compilerLine(), f.Message)
	if len(found) == 0 {
		found = []finding{f}
	}
	for i := range found {
		found[i].Rule, found[i].Fatal = f.Rule, true
	}
	return found
}
