package builtin

import "github.com/handrail/handrail/internal/tool"

var taplo = tool.Tool{
	Name:    "taplo",
	Oldest:  "0.7.0",
	Files:   []string{"*.toml"},
	Configs: optIns(".taplo.toml", "taplo.toml"),
	Format: &tool.Command{
		Args:  []string{"fmt"},
		Stdin: []string{"--stdin-filepath", "{file}", "-"},
		Batch: []string{"--check", "--"},
		Bare:  true,
		// No Codes: when it fails it often drops the end of its log, so only a run that passes clears a file.
		Hooks: []string{"taplo-format", "taplo"},
		Verbs: []string{"fmt", "format"},
		Drop:  []string{"-f", "--force"},
		Tune: func(s *tool.Setup) {
			isolate(s, "--no-auto-config")
			// Its log names every file in a batch, changed or not.
			s.Env = []string{"RUST_LOG=error"}
			if config := hookConfig(s, "", "-c", "--config"); config != nil {
				selectFiles(s, s.Dir, config.Strings("include"), config.Strings("exclude"))
			}
		},
	},
}
