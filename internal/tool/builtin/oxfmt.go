package builtin

import "github.com/handrail/handrail/internal/tool"

var oxfmt = tool.Tool{
	Name:    "oxfmt",
	Files:   []string{scripts, "*.{vue,css,pcss,postcss,scss,less,html,htm,json,jsonc,json5,md,markdown,mdx,yaml,yml,toml,graphql,graphqls,gql}"},
	Configs: optIns(".oxfmtrc.json", ".oxfmtrc.jsonc", "oxfmt.config.ts", "oxfmt.config.mts"),
	Format: &tool.Command{
		Stdin: []string{"--stdin-filepath", "{file}"},
		Batch: []string{"--list-different", "--no-error-on-unmatched-pattern"},
		Codes: []int{1},
		Hooks: []string{"oxfmt"},
		Drop:  []string{"--no-error-on-unmatched-pattern", "--init", "--migrate="},
		Tune:  func(s *tool.Setup) { lineEndsAt(s, "endOfLine") },
	},
}
