package builtin

import (
	"cmp"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var denoConfigs = []string{"deno.json", "deno.jsonc"}

var deno = tool.Tool{
	Name:    "deno",
	Oldest:  "1.46.3",
	Files:   []string{scripts, "*.{json,jsonc,md,css,scss,less,html,yaml,yml}"},
	Configs: optIns(denoConfigs...),
	Format: &tool.Command{
		Args:   []string{"fmt"},
		Stdin:  []string{"-"},
		Batch:  []string{"--check"},
		Codes:  []int{1},
		Wanted: denoHas("fmt"),
		Hooks:  []string{"deno-fmt", "deno-fmt-check"},
		Verbs:  []string{"fmt"},
		Tune:   tuneDeno("fmt"),
	},
	Lint: &tool.Command{
		Args:   []string{"lint", "--json"},
		Files:  []string{scripts},
		Stdin:  []string{"-"},
		Batch:  []string{},
		Codes:  []int{1},
		Wanted: denoHas("lint"),
		Hooks:  []string{"deno-lint"},
		Verbs:  []string{"lint"},
		Drop:   []string{"--json", "--compact"},
		Tune:   tuneDeno("lint"),
		Parse: jsonOnStdout(func(report struct {
			Diagnostics []struct {
				Filename, Code, Message string
				Range                   struct{ Start struct{ Line, Col int } }
			}
			Errors []struct {
				Path    string `json:"file_path"`
				Message string
			}
		}) (found []finding) {
			for _, d := range report.Diagnostics {
				found = append(found, finding{Path: fromFileURL(d.Filename), Line: d.Range.Start.Line, Column: d.Range.Start.Col + 1, Message: d.Message, Rule: d.Code})
			}
			for _, e := range report.Errors {
				f := append(fromLines(denoErrorPlace(), e.Message), finding{})[0]
				f.Message, _, _ = strings.Cut(e.Message, "\n")
				f.Path, f.Fatal = e.Path, true
				found = append(found, f)
			}
			return found
		}),
	},
}

var denoErrorPlace = lazyPattern(`at file:.*:(?P<line>\d+):(?P<column>\d+)$`)

func fromFileURL(name string) string {
	escaped, isURL := strings.CutPrefix(name, "file://")
	// A URL's %C3 is Go's \xC3.
	if path, err := strconv.Unquote(`"` + strings.ReplaceAll(escaped, "%", `\x`) + `"`); isURL && err == nil {
		return path
	}
	return name
}

// denoHas looks for a section also in the workspace's config. A deno.json
// without it may only be there for imports or publishing.
func denoHas(section string) func(*tool.Setup) bool {
	return func(s *tool.Setup) bool {
		return slices.ContainsFunc(configsAbove(s, denoConfigs...), func(c *configdetect.Config) bool { return c.Value(section) != nil })
	}
}

func tuneDeno(section string) func(*tool.Setup) {
	return func(s *tool.Setup) {
		isolate(s, "--no-config")
		s.Env = []string{"DENO_NO_UPDATE_CHECK=1", "RUST_BACKTRACE=0"}
		s.FlagsFor = func(path string) []string {
			return []string{"--ext=" + cmp.Or(strings.ToLower(strings.TrimPrefix(filepath.Ext(path), ".")), "ts")}
		}
		for _, config := range configsAbove(s, denoConfigs...) {
			selectFiles(s, config.Dir(), config.Strings(section+".include"), append(config.Strings("exclude"), config.Strings(section+".exclude")...))
		}
	}
}
