package builtin

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var cspell = tool.Tool{
	Name:     "cspell",
	Programs: []string{"cspell", "cspell-cli"},
	Oldest:   "7.0.0",
	Files:    tool.AnyFile,
	Configs: append([]configdetect.Candidate{{Name: "package.json", Section: "cspell"}}, named(
		".cspell.json", "cspell.json", ".cSpell.json", "cSpell.json", ".cspell.jsonc", "cspell.jsonc", ".vscode/cspell.json",
		"cspell.config.json", "cspell.config.jsonc", "cspell.config.yaml", "cspell.config.yml",
		"cspell.config.mjs", "cspell.config.cjs", "cspell.config.js", "cspell.config.ts", "cspell.config.mts", "cspell.config.toml",
		".cspell.config.yaml", ".cspell.yaml", ".cspell.yml", "cspell.yaml", "cspell.yml",
		".config/cspell.json", ".config/cspell.config.yaml", ".config/cspell.yaml", ".config/cspell.yml")...),
	Lint: &tool.Command{
		// The config's reporters may write files.
		Args:  []string{"lint", "--reporter=default", "--no-cache", "--no-progress", "--no-summary", "--no-color", "--no-must-find-files"},
		Stdin: []string{"stdin://{file}"},
		Batch: []string{},
		Codes: []int{1},
		Hooks: []string{"cspell"},
		Drop: []string{"--reporter=", "--issue-template=", "--file-list=", "--file", "--files", "--cache-reset", "--words-only", "-u", "--unique",
			"--no-issues", "-s", "--silent", "--fail-fast", "--no-exit-code", "--show-context", "--show-suggestions"},
		Valued: []string{"-c", "-e", "-r", "--root"},
		Tune: func(s *tool.Setup) {
			if name := filepath.Base(s.Dir); name == ".vscode" || name == ".config" {
				s.Dir = filepath.Dir(s.Dir)
			}
			config := hookConfig(s, "", "-c", "--config")
			sources := config.Strings("import")
			for i := 0; config.Value(fmt.Sprint("dictionaryDefinitions.", i)) != nil; i++ {
				sources = append(sources, config.Text(fmt.Sprint("dictionaryDefinitions.", i, ".path")))
			}
			if slices.ContainsFunc(sources, isURL) {
				s.Obstacle = "its config names a URL, which it would download"
			}
			ignoreAllButText(s)
			if s.Named {
				return
			}
			if config.Value("enableGlobDot") != true && !hasFlag(s, "--dot") {
				ignoreHidden(s)
			}
			if config.Value("globRoot") == nil {
				selectFiles(s, s.Dir, config.Strings("files"), nil)
			}
		},
		Parse: func(out tool.Output) ([]finding, error) {
			return withRule("spelling", fromLines(cspellLine(), out.Stdout)), nil
		},
	},
}

var cspellLine = lazyPattern(`^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+) +- (?P<message>.+)$`)
