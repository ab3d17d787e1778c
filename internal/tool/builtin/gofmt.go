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
