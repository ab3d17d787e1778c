package builtin

import (
	"cmp"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var eslintFlatConfigs = []string{
	"eslint.config.js", "eslint.config.mjs", "eslint.config.cjs", "eslint.config.ts", "eslint.config.mts", "eslint.config.cts",
}

var eslint = tool.Tool{
	Name:   "eslint",
	Oldest: "6.0.0",
	Files:  []string{scripts, "*.{vue,svelte,astro}"},
	Configs: slices.Concat(named(eslintFlatConfigs...),
		named(".eslintrc.js", ".eslintrc.cjs", ".eslintrc.yaml", ".eslintrc.yml", ".eslintrc.json", ".eslintrc"),
		[]configdetect.Candidate{{Name: "package.json", Section: "eslintConfig"}}),
	Lint: &tool.Command{
		Args:  []string{"--format", "json"},
		Stdin: []string{"--stdin", "--stdin-filename", "{file}"},
		Batch: []string{},
		Codes: []int{1},
		Hooks: []string{"eslint"},
		Drop:  []string{"-f=", "-o=", "--max-warnings=", "--ext=", "--concurrency=", "--no-error-on-unmatched-pattern", "--suppress-all", "--suppress-rule=", "--prune-suppressions"},
		Tune: func(s *tool.Setup) {
			// Otherwise typescript-eslint reads the file on disk in place of stdin.
			s.Env = []string{"TSESTREE_SINGLE_RUN=false"}
			tolerate(s, cmp.Or(flagValue(s, "--suppressions-location"), "eslint-suppressions.json"))
			if flat := s.Search.File(s.From, eslintFlatConfigs...); flat != "" {
				// Where there is a flat config, every eslint disregards the older kind.
				s.Dir = filepath.Dir(flat)
				return
			}
			s.Env = append(s.Env, "ESLINT_USE_FLAT_CONFIG=false", "NODE_NO_WARNINGS=1")
			if ignore := s.Search.File(s.From, ".eslintignore"); ignore != "" {
				s.Dir = filepath.Dir(ignore)
			}
		},
		Parse: jsonOnStdout(func(report []struct {
			FilePath string
			Messages []struct {
				RuleID, Message        string
				Line, Column, Severity int
				Fatal                  bool
			}
		}) (found []finding) {
			for _, file := range report {
				for _, m := range file.Messages {
					if ignoredFile := m.Line == 0 && m.RuleID == "" && !m.Fatal; !ignoredFile {
						found = append(found, finding{Path: file.FilePath, Line: m.Line, Column: m.Column,
							Message: m.Message, Rule: m.RuleID, Fatal: m.Fatal, Advisory: m.Severity < 2})
					}
				}
			}
			return found
		}),
	},
}
