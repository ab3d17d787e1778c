package builtin

import (
	"runtime"
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

var biome = tool.Tool{
	Name:    "biome",
	Package: "@biomejs/biome",
	// The musl build runs on any Linux; the other is alone only where it fits.
	Native:  []string{biomePlatform + "-musl/biome", biomePlatform + "/biome", biomePlatform + "/biome.exe"},
	Files:   []string{scripts, "*.{json,jsonc,css,graphql,gql}"},
	Configs: optIns("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"),
	Format: &tool.Command{
		Args:   []string{"format", "--colors=off"},
		Stdin:  []string{"--stdin-file-path", "{file}"},
		Batch:  []string{"--max-diagnostics=none", "--no-errors-on-unmatched"},
		Codes:  []int{1},
		Wanted: biomeEnables("formatter"),
		Hooks:  []string{"biome-format", "biome-check", "biome-ci"},
		Verbs:  []string{"format", "check", "ci"},
		Drop:   append([]string{"--only=", "--skip="}, biomeOwnFlags...),
		Tune:   func(s *tool.Setup) { lineEndsAt(s, "formatter.lineEnding") },
		// 1.9 and 2.2 print code as they would a message: "✔" becomes "√".
		Garbles: true,
	},
	Lint: &tool.Command{
		Args:   []string{"lint"},
		Batch:  []string{"--colors=off", "--max-diagnostics=none", "--no-errors-on-unmatched", "--reporter=github"},
		Codes:  []int{1},
		OnDisk: true,
		Wanted: biomeEnables("linter"),
		Hooks:  []string{"biome-lint", "biome-check", "biome-ci"},
		Verbs:  []string{"lint", "check", "ci"},
		Drop:   biomeOwnFlags,
		Parse: func(out tool.Output) ([]finding, error) {
			found := fromLines(biomeLine(), out.Stdout)
			unescape := strings.NewReplacer("%25", "%", "%0A", " ", "%0D", "", "%2C", ",", "%3A", ":")
			for i := range found {
				f := &found[i]
				f.Path, f.Message, f.Rule = unescape.Replace(f.Path), unescape.Replace(f.Message), strings.TrimPrefix(f.Rule, "lint/")
			}
			return found, nil
		},
	},
}

var (
	biomePlatform = "../cli-" + strings.Replace(runtime.GOOS, "windows", "win32", 1) + "-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	biomeOwnFlags = []string{
		"--suppress", "--reason=", "--staged", "--changed", "--since=", "--reporter=", "--reporter-file=", "--colors=",
		"--max-diagnostics=", "--no-errors-on-unmatched", "--error-on-warnings", "--use-server",
		"--formatter-enabled=", "--linter-enabled=", "--assist-enabled=", "--enforce-assist=", "--organize-imports-enabled=",
	}
	biomeLine = lazyPattern(`^::(?:error|(?P<advisory>\w+)) title=(?P<rule>(?P<fatal>parse)|[^,]*),file=(?P<path>.+?),line=(?P<line>\d+),endLine=\d+,col=(?P<column>\d+),endColumn=\d+::(?P<message>.*)$`)
)

func biomeEnables(part string) func(*tool.Setup) bool {
	return func(s *tool.Setup) bool {
		return s.Config.Value(part+".enabled") != false || s.Config.Value("javascript."+part+".enabled") == true
	}
}
