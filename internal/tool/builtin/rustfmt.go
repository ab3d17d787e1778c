package builtin

import (
	"cmp"
	"os"
	"path/filepath"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

const noRustupDownloads = "RUSTUP_AUTO_INSTALL=0"

// rustfmt has no batch: given paths, it goes on into their child modules.
var rustfmt = tool.Tool{
	Name:       "rustfmt",
	Files:      []string{"*.rs"},
	Configs:    named(".rustfmt.toml", "rustfmt.toml"),
	Convention: true,
	Format: &tool.Command{
		Stdin: []string{"--emit", "stdout"},
		Hooks: []string{"rustfmt"},
		Drop:  []string{"--emit=", "--edition=", "--config-path=", "--backup", "-l"},
		Tune: func(s *tool.Setup) {
			config := os.DevNull
			if s.Config != nil {
				config = s.Config.Path
				s.Ignores = ignoring(s, s.Config.Dir(), s.Config.Strings("ignore"))
			}
			s.Dir, s.Env = s.From, []string{noRustupDownloads}
			s.Flags = append(s.Flags, "--config-path", config, "--edition", rustEdition(s))
			lineEndsAt(s, "newline_style")
		},
	},
}

var cargoPackage = configdetect.Candidate{Name: "Cargo.toml", Section: "package"}

// rustEdition is the edition that cargo would pass.
func rustEdition(s *tool.Setup) string {
	crate := nearest(s, s.From, cargoPackage)
	switch {
	case crate == nil:
		return cmp.Or(s.Config.Text("edition"), "2021")
	case crate.Value("edition.workspace") == true:
		workspace := nearest(s, filepath.Join(crate.Dir(), crate.Text("workspace")), configdetect.Candidate{Name: "Cargo.toml", Section: "workspace"})
		return cmp.Or(workspace.Text("package.edition"), "2021")
	}
	return cmp.Or(crate.Text("edition"), "2015")
}
