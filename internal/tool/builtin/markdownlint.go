package builtin

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

var markdownlintOptions = []string{".markdownlint-cli2.jsonc", ".markdownlint-cli2.yaml", ".markdownlint-cli2.cjs", ".markdownlint-cli2.mjs"}

var markdownlint = tool.Tool{
	Name:  "markdownlint-cli2",
	Files: []string{"*.{md,markdown}"},
	Configs: slices.Concat(named(markdownlintOptions...), named(".markdownlint.jsonc", ".markdownlint.json",
		".markdownlint.yaml", ".markdownlint.yml", ".markdownlint.cjs", ".markdownlint.mjs")),
	// It takes --version for a glob, and goes on to lint.
	VersionFlag: "--help",
	Lint: &tool.Command{
		Args:  []string{"--no-globs"},
		Stdin: []string{"-"},
		Batch: []string{},
		Codes: []int{1},
		Hooks: []string{"markdownlint-cli2", "markdownlint-cli2-docker"},
		Tune: func(s *tool.Setup) {
			options := configsAbove(s, markdownlintOptions...)
			if config := hookConfig(s, "", "--config"); config != nil && config != s.Config {
				options = append(options, config)
			}
			for _, config := range options {
				selectFiles(s, config.Dir(), nil, config.Strings("ignores"))
				// No flag overrides these two settings, and a script may hold either.
				s.NoBatch = s.NoBatch || config.Value("fix") == true || strings.HasSuffix(config.Path, "js")
				if config.Value("outputFormatters") != nil {
					s.Obstacle = `its config sets "outputFormatters", which may write reports into the work tree`
				}
			}
		},
		Parse: func(out tool.Output) ([]finding, error) { return fromLines(markdownlintLine(), out.Stderr), nil },
	},
}

var markdownlintLine = lazyPattern(`^(?P<path>.+?):(?P<line>\d+)(?::(?P<column>\d+))? (?:error |(?P<advisory>warning ))?(?P<rule>[^ /]+)\S* (?P<message>.+)$`)
