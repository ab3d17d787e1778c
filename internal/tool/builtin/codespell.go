package builtin

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

var codespellConfigs = []configdetect.Candidate{
	{Name: ".codespellrc", Section: "codespell"}, {Name: "setup.cfg", Section: "codespell"}, {Name: "pyproject.toml", Section: "tool.codespell"},
}

var codespell = tool.Tool{
	Name:    "codespell",
	Oldest:  "2.2.2",
	Files:   tool.AnyFile,
	Configs: codespellConfigs,
	Lint: &tool.Command{
		Args:  []string{"--disable-colors"},
		Stdin: []string{"-"},
		Batch: []string{},
		Codes: []int{65},
		Hooks: []string{"codespell"},
		Drop: []string{"-w", "--write-changes", "-i=", "--interactive=", "-c", "--enable-colors", "-s", "--summary", "--count",
			"-A=", "-B=", "-C=", "--after-context=", "--before-context=", "--context=", "-q="},
		Valued: []string{"-S", "-I", "-x", "-D", "-L", "--toml", "--dictionary"},
		Tune: func(s *tool.Setup) {
			// It merges its configs, key by key.
			candidates := codespellConfigs
			for flag, section := range map[string]string{"--config": "codespell", "--toml": "tool.codespell"} {
				for _, name := range flagValues(s, flag) {
					candidates = append([]configdetect.Candidate{{Name: name, Section: section}}, candidates...)
				}
			}
			setting := func(key string) *configdetect.Config {
				for _, candidate := range candidates {
					if config := nearest(s, s.Dir, candidate); config.Value(key) != nil && config.Value(key) != false {
						return config
					}
				}
				return nil
			}
			if setting("write-changes") != nil {
				s.Obstacle = `its config sets "write-changes", so it fixes what it should report`
			}
			ignoreAllButText(s)
			if hidden := setting("check-hidden") != nil || hasFlag(s, "-H", "--check-hidden"); !hidden && s.Named {
				ignore(s, func(file string) bool { return path.Base(relative(s.Dir, file))[0] == '.' })
			} else if !hidden {
				ignoreHidden(s)
			}
			skips := commaSeparated(append(setting("skip").Strings("skip"), flagValues(s, "-S", "--skip")...)...)
			ignore(s, func(file string) bool {
				rel := relative(s.Dir, file)
				names := append(strings.Split(rel, "/"), rel)
				for above := rel; above != "."; above = path.Dir(above) {
					names = append(names, "./"+above)
				}
				return slices.ContainsFunc(skips, func(skip string) bool {
					return slices.ContainsFunc(names, func(name string) bool { return fnmatch(skip, name) })
				})
			})
		},
		Parse: func(out tool.Output) ([]finding, error) {
			return withRule("spelling", fromLines(codespellLine(), codespellQuote().ReplaceAllString(text.LF(out.Stdout), "-:$1: "))), nil
		},
	},
}

var (
	// For stdin it quotes the line, and puts the finding below that.
	codespellQuote = lazyPattern(`(?m)^(\d+): (?:.*\n\t)?`)
	codespellLine  = lazyPattern(`^(?P<path>.+?):(?P<line>\d+): (?P<message>\S+ ==> .+)$`)
)
