package builtin

import (
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/tool"
)

const dprintScripts = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts}"

// dprintPlugins pairs a word in a plugin's address with its files.
var dprintPlugins = [][2]string{
	{"typescript", dprintScripts}, {"biome", dprintScripts}, {"oxc", dprintScripts}, {"json", "*.{json,jsonc}"}, {"biome", "*.{json,jsonc}"},
	{"markdown", "*.{md,markdown}"}, {"toml", "*.toml"}, {"yaml", "*.{yaml,yml}"}, {"malva", "*.{css,scss,sass,less}"},
	{"markup", "*.{html,vue,svelte,astro}"}, {"graphql", "*.{graphql,gql}"}, {"ruff", "*.{py,pyi}"}, {"dockerfile", "Dockerfile"},
}

// dprint has no batch: its "check" is another subcommand, and the flags go after that.
var dprint = tool.Tool{
	Name:    "dprint",
	Package: "dprint",
	Oldest:  "0.45.0",
	Native:  []string{"dprint"},
	Files: []string{dprintScripts, "*.{json,jsonc,md,markdown,toml,yaml,yml,css,scss,sass,less,html,vue,svelte,astro,graphql,gql,py,pyi}",
		"Dockerfile"},
	Configs: optIns("dprint.json", "dprint.jsonc", ".dprint.json", ".dprint.jsonc"),
	Format: &tool.Command{
		Args:  []string{"fmt"},
		Stdin: []string{"--stdin", "{file}"},
		Hooks: []string{"dprint"},
		Verbs: []string{"fmt", "check"},
		Drop: []string{"--staged", "--dirty", "--stdin-files", "--lines=", "--reload", "--incremental", "--fail-on-change", "--fail-fast",
			"--allow-no-files", "--diff-format=", "--json"},
		Tune: func(s *tool.Setup) {
			// It has no offline mode, but gives up on a proxy of an unknown kind before it connects. Its error quotes this.
			const proxy = "=offline://run-dprint-once-to-download-it"
			s.Env = []string{"HTTPS_PROXY" + proxy, "HTTP_PROXY" + proxy, "https_proxy" + proxy, "http_proxy" + proxy, "NO_PROXY=", "no_proxy="}
			lineEndsAt(s, "newLineKind")
			config := hookConfig(s, "", "-c", "--config")
			// On stdin, older versions overlook a directory that is excluded.
			if config != nil && flagValues(s, "--excludes-override") == nil {
				ignore(s, ignoring(s, config.Dir(), config.Strings("excludes")))
			}
			var words []string
			for _, plugin := range config.Strings("plugins") {
				// A plugin that is a program is described by a JSON file.
				plugin, _, _ = strings.Cut(plugin, ".json")
				words = append(words, strings.FieldsFunc(plugin, func(r rune) bool { return !unicode.IsLetter(r) })...)
			}
			if config.Value("extends") != nil {
				words = append(words, "typescript", "json", "markdown")
			}
			s.HasPlugin = func(path string) bool {
				return slices.ContainsFunc(dprintPlugins, func(plugin [2]string) bool {
					return slices.Contains(words, plugin[0]) && tool.Matches(plugin[1:], relative(s.Dir, path))
				})
			}
		},
	},
}
