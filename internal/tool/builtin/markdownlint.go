package builtin

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var markdownlintOptions = []string{".markdownlint-cli2.jsonc", ".markdownlint-cli2.yaml", ".markdownlint-cli2.cjs", ".markdownlint-cli2.mjs"}

var markdownlint = tool.Tool{
	Name:   "markdownlint-cli2",
	Oldest: "0.15.0",
	Files:  []string{"*.{md,markdown}"},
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
			// It would take --config=FILE for a glob.
			if at := slices.IndexFunc(s.Flags, func(flag string) bool { return strings.HasPrefix(flag, "--config=") }); at >= 0 {
				s.Flags = slices.Replace(s.Flags, at, at+1, strings.SplitN(s.Flags[at], "=", 2)...)
			}
			if len(options) > 1 && len(s.Flags) == 0 && options[0].Dir() == s.Dir {
				// On stdin it merges only two configs: the one that is named, and the one where it runs.
				s.Flags, s.NoBatch = []string{"--config", options[1].Path}, options[1].Value("ignores") != nil
			}
			if len(options) > 0 {
				selectByGlobs(s, options[len(options)-1])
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

// selectByGlobs applies the "globs" of the config where the tool is started.
func selectByGlobs(s *tool.Setup, config *configdetect.Config) {
	var include, exclude []string
	for _, glob := range config.Strings("globs") {
		if strings.HasPrefix(glob, "!") || strings.HasPrefix(glob, "#") {
			exclude = append(exclude, glob[1:])
		} else {
			include = append(include, glob)
		}
	}
	if selectFiles(s, config.Dir(), nil, exclude); include != nil && !slices.Contains(include, ".") {
		includeOnly(s, ignoring(s, config.Dir(), anchored(include)))
	}
}
