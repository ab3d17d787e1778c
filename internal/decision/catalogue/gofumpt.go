package catalogue

import (
	"path/filepath"
)

var gofumpt = Tool{
	Name:  "gofumpt",
	Files: []string{"*.go"},
	Format: &Command{
		Batch: []string{"-l"},
		Codes: []int{2},
		Hooks: []string{"gofumpt", "go-fumpt", "go-fumpt-repo"},
		Drop:  goFormatterModes,
		Tune: func(s *Setup) {
			// On stdin it takes the language version and module path from where it runs.
			if module := s.Search.File(s.From, "go.mod"); module != "" {
				s.Dir = filepath.Dir(module)
			}
			s.Ignores = outsideGoPackages(s.Dir)
		},
	},
}
