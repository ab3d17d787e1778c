package builtin

import "github.com/handrail/handrail/internal/tool"

var oxlint = tool.Tool{
	Name:    "oxlint",
	Oldest:  "1.0.0",
	Files:   []string{scripts, "*.{vue,svelte,astro}"},
	Configs: named(".oxlintrc.json", ".oxlintrc.jsonc", "oxlint.config.ts", "oxlint.config.mts"),
	Lint: &tool.Command{
		Batch:  []string{"--format=json"},
		Codes:  []int{1},
		OnDisk: true,
		Hooks:  []string{"oxlint"},
		Drop:   []string{"-f=", "--max-warnings=", "--silent", "--init", "--no-error-on-unmatched-pattern", "--suppress-all", "--prune-suppressions"},
		Tune: func(s *tool.Setup) {
			if !s.Before("1.60") {
				s.Flags = append(s.Flags, "--no-error-on-unmatched-pattern")
			} else if s.Config != nil {
				// Early versions lint a named file whatever this says.
				ignore(s, ignoring(s, s.Config.Dir(), s.Config.Strings("ignorePatterns")))
			}
			// It reads these only where it walks the tree itself.
			for dir := range s.Search.Upward(s.From) {
				ignore(s, ignoring(s, dir, linesOf(s, dir, ".eslintignore")))
			}
		},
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
