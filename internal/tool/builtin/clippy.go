package builtin

import (
	"cmp"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

var clippy = tool.Tool{
	Name:     "clippy",
	Oldest:   "0.1.55",
	Programs: []string{"cargo-clippy"},
	Files:    []string{"*.rs"},
	Configs: []configdetect.Candidate{
		{Name: ".clippy.toml"}, {Name: "clippy.toml"},
		{Name: "Cargo.toml", Section: "lints.clippy"}, {Name: "Cargo.toml", Section: "workspace.lints.clippy"},
	},
	Project: &crate,
	Lint: &tool.Command{
		Args:   []string{"clippy", "--message-format=json", "--quiet", "--locked", "--offline", "--all-targets", "--no-deps"},
		Codes:  []int{101},
		OnDisk: true,
		Unit:   func(string) string { return "" },
		Hooks:  []string{"clippy"},
		Drop:   []string{"--manifest-path=", "-p=", "--package=", "--exclude=", "--target=", "--target-dir=", "--profile=", "--allow-dirty", "--allow-staged"},
		Valued: []string{"--features", "-A", "-W", "-D", "-F"},
		Tune: func(s *tool.Setup) {
			ranIn := s.Dir
			own := nearest(s, s.From, cargoPackage)
			if inCargoWorkspace(s); own == nil {
				s.Obstacle = cmp.Or(s.Obstacle, "it is in no crate")
				return
			}
			// A denied lint would stop the build, and hide the other targets' findings.
			features, levels := clippyFlags(s.Flags, ranIn == own.Dir())
			s.Flags, s.Tail = append(features, "--manifest-path", own.Path), append([]string{"--", "--cap-lints", "warn"}, levels...)
		},
		Parse: parseCargo,
	},
}

// clippyFlags picks, from the repository's command, the features and the levels of lints.
// We check one crate at a time, so a list of features holds only if it is that crate's.
func clippyFlags(flags []string, ownCrate bool) (features, levels []string) {
	for i, flag := range flags {
		name, _, joined := strings.Cut(flag, "=")
		whole := flags[i:min(i+2, len(flags))]
		if joined || len(flag) > 2 && flag[1] != '-' {
			whole = whole[:1]
		}
		switch {
		case flag == "--all-features", flag == "--no-default-features" && ownCrate:
			features = append(features, flag)
		case name == "--features" && ownCrate:
			features = append(features, whole...)
		case text.Among(name, "--allow --warn --deny --forbid") || text.Among(flag[:min(2, len(flag))], "-A -W -D"):
			levels = append(levels, whole...)
		}
	}
	return features, levels
}
