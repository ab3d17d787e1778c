package builtin

import (
	"runtime"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

var biome = tool.Tool{
	Name:    "biome",
	Oldest:  "1.8.0",
	Package: "@biomejs/biome",
	// The musl build runs on any Linux; the other is alone only where it fits.
	Native:  []string{biomePlatform + "-musl/biome", biomePlatform + "/biome", biomePlatform + "/biome.exe"},
	Files:   []string{scripts, "*.{json,jsonc,css,graphql,gql}"},
	Configs: optIns("biome.json", "biome.jsonc", ".biome.json", ".biome.jsonc"),
	Format: &tool.Command{
		Args:   []string{"format", "--colors=off"},
		Stdin:  []string{"--stdin-file-path", "{file}"},
		Batch:  []string{"--no-errors-on-unmatched"},
		Codes:  []int{1},
		Wanted: biomeEnables("formatter"),
		Hooks:  []string{"biome-format", "biome-check", "biome-ci"},
		Verbs:  []string{"format", "check", "ci"},
		Drop:   append([]string{"--only=", "--skip=", "--linter-enabled=", "--assist-enabled=", "--enforce-assist=", "--organize-imports-enabled="}, biomeOwnFlags...),
		Tune: func(s *tool.Setup) {
			lineEndsAt(s, "formatter.lineEnding")
			s.Flags = append(s.Flags, biomeUnlimited(s))
		},
		// 1.9 and 2.2 print code as they would a message: "✔" becomes "√".
		Garbles: true,
	},
	Lint: &tool.Command{
		Batch:  []string{"--colors=off", "--no-errors-on-unmatched", "--reporter=github"},
		Codes:  []int{1},
		OnDisk: true,
		Wanted: func(s *tool.Setup) bool { return biomeEnables("linter")(s) || biomeAssists(s) },
		Hooks:  []string{"biome-lint", "biome-check", "biome-ci"},
		Verbs:  []string{"lint", "check", "ci"},
		Drop:   biomeOwnFlags,
		Mend:   []string{"check", "--write", "--formatter-enabled=false", "--linter-enabled=false", "--colors=off", "--stdin-file-path"},
		Mends:  "assist/",
		Tune: func(s *tool.Setup) {
			// Like "ci", and unlike "lint", "check" reports unsorted imports and the other assists.
			verb := []string{"check", "--formatter-enabled=false"}
			if s.Verb == "lint" || s.Verb == "biome-lint" {
				verb = []string{"lint"}
			}
			s.Flags = slices.Concat(verb, s.Flags, []string{biomeUnlimited(s)})
		},
		Parse: func(out tool.Output) ([]finding, error) {
			found := fromLines(biomeLine(), out.Stdout)
			unescape := strings.NewReplacer("%25", "%", "%0A", " ", "%0D", "", "%2C", ",", "%3A", ":")
			for i := range found {
				f := &found[i]
				f.Path, f.Message, f.Rule = unescape.Replace(f.Path), unescape.Replace(f.Message), strings.TrimPrefix(f.Rule, "lint/")
				if f.Rule == "organizeImports" { // its name before version 2
					f.Rule = "assist/source/organizeImports"
				}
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
		"--formatter-enabled=",
	}
	biomeLine = lazyPattern(`^::(?:error|(?P<advisory>\w+)) title=(?P<rule>(?P<fatal>parse)|[^,]*),file=(?P<path>.+?),line=(?P<line>\d+),endLine=\d+,col=(?P<column>\d+),endColumn=\d+::(?P<message>.*)$`)
)

func biomeUnlimited(s *tool.Setup) string {
	if s.Before("1.9") {
		return "--max-diagnostics=65535"
	}
	return "--max-diagnostics=none"
}

func biomeEnables(part string) func(*tool.Setup) bool {
	return func(s *tool.Setup) bool {
		return s.Config.Value(part+".enabled") != false || s.Config.Value("javascript."+part+".enabled") == true
	}
}

// biomeAssists reports whether the config asks for assists in so many words.
func biomeAssists(s *tool.Setup) bool {
	return s.Config.Value("assist.enabled") == true || s.Config.Value("organizeImports.enabled") == true
}
