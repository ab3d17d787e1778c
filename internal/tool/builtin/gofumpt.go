package builtin

import (
	"path/filepath"

	"github.com/handrail/handrail/internal/tool"
)

var gofumpt = tool.Tool{
	Name:   "gofumpt",
	Oldest: "0.1.0",
	Files:  []string{"*.go"},
	Format: &tool.Command{
		Batch: []string{"-l"},
		Hooks: []string{"gofumpt", "go-fumpt", "go-fumpt-repo"},
		Drop:  goFormatterModes,
		Tune: func(s *tool.Setup) {
			// On stdin it takes the language version and module path from where it runs.
			if module := s.Search.File(s.From, "go.mod"); module != "" {
				s.Dir = filepath.Dir(module)
			}
			s.Ignores = outsideGoPackages(s.Dir)
		},
	},
}
