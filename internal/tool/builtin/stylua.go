package builtin

import "github.com/handrail/handrail/internal/tool"

var stylua = tool.Tool{
	Name:         "stylua",
	Oldest:       "0.9.1",
	Files:        []string{"*.{lua,luau}"},
	Interpreters: []string{"lua", "luajit"},
	Configs:      optIns("stylua.toml", ".stylua.toml"),
	Format: &tool.Command{
		Stdin:  []string{"--stdin-filepath", "{file}", "-"},
		Batch:  []string{"--check", "--output-format=summary"},
		Codes:  []int{1},
		Hooks:  []string{"stylua", "stylua-system", "stylua-github"},
		Drop:   []string{"-c"},
		Valued: []string{"-g", "-f"},
		Tune: func(s *tool.Setup) {
			lineEndsAt(s, "line_endings")
			for dir := range s.Search.Upward(s.From) {
				ignore(s, ignoring(s, dir, linesOf(s, dir, ".styluaignore")))
			}
		},
	},
}
