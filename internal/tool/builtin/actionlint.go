package builtin

import (
	"cmp"
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

// actionlint has no batch: its config's "paths" do not match operands that start with "./".
var actionlint = tool.Tool{
	Name:    "actionlint",
	Oldest:  "1.6.15",
	Files:   []string{".github/workflows/*.{yml,yaml}"},
	Configs: named(".github/actionlint.yaml", ".github/actionlint.yml"),
	Lint: &tool.Command{
		Args:  []string{"-format", "{{json .}}"},
		Stdin: []string{"-"},
		Codes: []int{1},
		Hooks: []string{"actionlint", "actionlint-system", "actionlint-docker"},
		Drop:  []string{"-format=", "-color", "-oneline", "-verbose", "-init-config"},
		Tune: func(s *tool.Setup) {
			s.Dir = cmp.Or(s.Search.Top(s.From), s.Dir)
			// The config's "paths" match only a name from the top.
			s.FlagsFor = func(path string) []string { return []string{"-stdin-filename", relative(s.Dir, path)} }
		},
		Parse: jsonOnStdout(func(report []struct {
			Filepath, Kind, Message string
			Line, Column            int
		}) (found []finding) {
			for _, e := range report {
				found = append(found, finding{Path: e.Filepath, Line: e.Line, Column: e.Column, Message: e.Message, Rule: e.Kind,
					Fatal: strings.HasPrefix(e.Message, "could not parse as YAML")})
			}
			return found
		}),
	},
}
