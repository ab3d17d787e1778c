package catalogue

var stylua = Tool{
	Name:         "stylua",
	Files:        []string{"*.{lua,luau}"},
	Interpreters: []string{"lua", "luajit"},
	Configs:      optIns("stylua.toml", ".stylua.toml"),
	Format: &Command{
		Stdin: []string{"--stdin-filepath", "{file}", "-"},
		Batch: []string{"--check", "--output-format=summary"},
		Codes: []int{1, 2},
		Hooks: []string{"stylua", "stylua-system", "stylua-github"},
		Drop:  []string{"-c"},
		Tune: func(s *Setup) {
			s.lineEndsAt("line_endings")
			for dir := range s.Search.Upward(s.From) {
				s.ignore(s.ignoring(dir, s.linesOf(dir, ".styluaignore")))
			}
		},
	},
}
