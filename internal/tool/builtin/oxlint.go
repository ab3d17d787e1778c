package builtin

import "github.com/handrail/handrail/internal/tool"

var oxlint = tool.Tool{
	Name:    "oxlint",
	Files:   []string{scripts, "*.{vue,svelte,astro}"},
	Configs: named(".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts", "oxlint.config.mts"),
	Lint: &tool.Command{
		Batch:  []string{"--format=json", "--no-error-on-unmatched-pattern"},
		Codes:  []int{1},
		OnDisk: true,
		Hooks:  []string{"oxlint"},
		Drop:   []string{"-f=", "--max-warnings=", "--silent", "--init", "--no-error-on-unmatched-pattern", "--suppress-all", "--prune-suppressions"},
		Parse: jsonOnStdout(func(report struct {
			Diagnostics []struct {
				Filename, Code, Message, Severity string
				Labels                            []struct{ Span struct{ Line, Column int } }
			}
		}) (found []finding) {
			for _, d := range report.Diagnostics {
				f := finding{Path: d.Filename, Message: d.Message, Rule: d.Code, Advisory: d.Severity != "error"}
				if f.Fatal = d.Code == "" && !f.Advisory; len(d.Labels) > 0 {
					f.Line, f.Column = d.Labels[0].Span.Line, d.Labels[0].Span.Column
				}
				found = append(found, f)
			}
			return found
		}),
	},
}
