package builtin

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var stylelint = tool.Tool{
	Name:   "stylelint",
	Oldest: "13.3.0",
	Files:  []string{"*.{css,scss,less}"},
	Configs: slices.Concat([]configdetect.Candidate{{Name: "package.json", Section: "stylelint"}},
		named(".stylelintrc", ".stylelintrc.json", ".stylelintrc.yaml", ".stylelintrc.yml",
			".stylelintrc.js", ".stylelintrc.ts", ".stylelintrc.cjs", ".stylelintrc.mjs",
			".config/stylelintrc", ".config/stylelintrc.json", ".config/stylelintrc.yaml", ".config/stylelintrc.yml",
			".config/stylelintrc.js", ".config/stylelintrc.ts", ".config/stylelintrc.cjs", ".config/stylelintrc.mjs",
			"stylelint.config.js", "stylelint.config.ts", "stylelint.config.cjs", "stylelint.config.mjs")),
	Lint: &tool.Command{
		Args:  []string{"--formatter=json", "--no-cache", "--allow-empty-input"},
		Stdin: []string{"--stdin", "--stdin-filename", "{file}"},
		Batch: []string{},
		Codes: []int{2},
		Hooks: []string{"stylelint"},
		Drop:  []string{"-f=", "--formatter=", "--custom-formatter=", "-o=", "--max-warnings=", "--mw=", "--suppress", "--quiet-deprecation-warnings"},
		Tune: func(s *tool.Setup) {
			s.Env = []string{"NODE_NO_WARNINGS=1"}
			if !s.Before("15.1") {
				s.Flags = append(s.Flags, "--quiet-deprecation-warnings")
			}
			tolerate(s, cmp.Or(flagValue(s, "--suppress-location"), "stylelint-suppressions.json"))
			// It looks for its ignore file only where it runs.
			if path := s.Search.File(s.From, ".stylelintignore"); path != "" {
				ignore(s, ignoring(s, filepath.Dir(path), linesOf(s, "", path)))
			}
		},
		Parse: func(out tool.Output) ([]finding, error) {
			// The report moved to stderr in version 16.
			report := out.Stderr
			if strings.HasPrefix(out.Stdout, `[{"source"`) {
				report = out.Stdout
			}
			return fromJSON(report, func(files []struct {
				Source   string
				Warnings []struct {
					Line, Column         int
					Rule, Severity, Text string
				}
			}) (found []finding) {
				for _, file := range files {
					for _, w := range file.Warnings {
						found = append(found, finding{Path: file.Source, Line: w.Line, Column: w.Column, Rule: w.Rule,
							Message: strings.TrimSuffix(w.Text, " ("+w.Rule+")"), Fatal: w.Rule == "CssSyntaxError", Advisory: w.Severity != "error"})
					}
				}
				return found
			})
		},
	},
}
