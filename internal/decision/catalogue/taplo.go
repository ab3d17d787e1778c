package catalogue

var taplo = Tool{
	Name:    "taplo",
	Files:   []string{"*.toml"},
	Configs: optIns(".taplo.toml", "taplo.toml"),
	Format: &Command{
		Args:  []string{"fmt"},
		Stdin: []string{"--stdin-filepath", "{file}", "-"},
		Batch: []string{"--check"},
		Codes: []int{1},
		Hooks: []string{"taplo-format", "taplo"},
		Verbs: []string{"fmt", "format"},
		Drop:  []string{"-f", "--force"},
		Tune: func(s *Setup) {
			s.isolate("--no-auto-config")
			// Its log names every file in a batch, changed or not.
			s.Env = []string{"RUST_LOG=error"}
			if config := s.hookConfig("", "-c", "--config"); config != nil {
				s.selectFiles(s.Dir, config.Strings("include"), config.Strings("exclude"))
			}
		},
	},
}
