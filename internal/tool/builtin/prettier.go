package builtin

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/tool"
)

const scripts = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"

var prettier = tool.Tool{
	Name:   "prettier",
	Oldest: "1.19.1",
	Files:  []string{scripts, "*.{vue,css,pcss,postcss,scss,less,html,htm,json,jsonc,json5,md,markdown,mdx,yaml,yml,graphql,graphqls,gql}"},
	Configs: slices.Concat(
		[]configdetect.Candidate{
			{Name: "package.json", Section: "prettier", OptIn: configdetect.Always},
			{Name: "package.yaml", Section: "prettier", OptIn: configdetect.Always},
		},
		optIns(".prettierrc", ".prettierrc.json", ".prettierrc.yml", ".prettierrc.yaml", ".prettierrc.json5",
			".prettierrc.js", "prettier.config.js", ".prettierrc.ts", "prettier.config.ts",
			".prettierrc.mjs", "prettier.config.mjs", ".prettierrc.mts", "prettier.config.mts",
			".prettierrc.cjs", "prettier.config.cjs", ".prettierrc.cts", "prettier.config.cts", ".prettierrc.toml")),
	MoreFiles: prettierMoreFiles,
	Init: &tool.Init{
		Files: []string{scripts, "*.vue"}, Config: ".prettierrc", Content: "{}\n",
		Manifests:  []string{"package.json", "package.yaml"},
		Workspaces: []configdetect.Candidate{{Name: "package.json", Section: "workspaces"}, {Name: "pnpm-workspace.yaml", Section: "packages"}},
	},
	Format: &tool.Command{
		Stdin:    []string{"--stdin-filepath", "{file}"},
		Batch:    []string{"--list-different"},
		Codes:    []int{1},
		Declines: "No parser could be inferred",
		Hooks:    []string{"prettier"},
		Drop:     []string{"-w", "-l", "-c", "-u", "--ignore-unknown", "--no-error-on-unmatched-pattern", "--experimental-cli", "--debug-check"},
		Tune: func(s *tool.Setup) {
			isolate(s, "--config="+os.DevNull)
			// It looks for ignore files only where it runs. Prettier 2 takes the last one given.
			for dir := range s.Search.Upward(s.From) {
				if path := filepath.Join(dir, ".prettierignore"); s.Search.Read(path) != nil {
					s.Flags = append([]string{"--ignore-path", path}, s.Flags...)
				}
			}
			if path := s.Search.File(s.Dir, ".gitignore"); path != "" {
				s.Flags = append([]string{"--ignore-path", path}, s.Flags...)
			}
			s.SetsLineEnds = prettierSetsLineEnds(s)
		},
	},
}

// prettierSetsLineEnds tells whether the configs give a file an endOfLine other than "auto".
func prettierSetsLineEnds(s *tool.Setup) func(path string) bool {
	property := editorConfig(s)
	overrides, _ := s.Config.Value("overrides").([]any)
	for i := range overrides {
		accepts(s, s.Config.Path, input.CheckGlob, s.Config.Strings(fmt.Sprint("overrides.", i, ".files"))...)
	}
	return func(path string) bool {
		setting := cmp.Or(s.Config.Text("endOfLine"), property(path, "end_of_line"), "auto")
		for i := range overrides {
			if key := fmt.Sprint("overrides.", i); tool.Matches(s.Config.Strings(key+".files"), relative(s.Config.Dir(), path)) {
				setting = cmp.Or(s.Config.Text(key+".options.endOfLine"), setting)
			}
		}
		return setting != "auto"
	}
}
