package builtin

import (
	"fmt"
	"path/filepath"

	"github.com/handrail/handrail/internal/tool"
)

// shellcheck has no batch: it follows "source" into the other files that it is
// given, so a file's findings would depend on its company.
var shellcheck = tool.Tool{
	Name:         "shellcheck",
	Oldest:       "0.7.0",
	Files:        []string{"*.{sh,bash,dash,ksh,bats}"},
	Interpreters: []string{"sh", "bash", "dash", "ksh", "bats"},
	Configs:      named(".shellcheckrc", "shellcheckrc"),
	Lint: &tool.Command{
		Args:   []string{"--format=json1"},
		Stdin:  []string{"-"},
		Codes:  []int{1},
		Hooks:  []string{"shellcheck"},
		Drop:   []string{"-f=", "-a", "--check-sourced", "-C"},
		Valued: []string{"-s", "-P", "-S", "-e", "-o"},
		Tune: func(s *tool.Setup) {
			isolate(s, "--norc")
			if s.Config != nil && s.Config.Dir() != s.Dir && !s.Before("0.10") {
				s.Flags = append([]string{"--rcfile", s.Config.Path}, s.Flags...)
			} else if s.Config != nil {
				s.Dir = s.Config.Dir()
			}
			// On stdin it knows neither the script's directory nor its extension.
			s.FlagsFor = func(path string) []string {
				flags := []string{"--source-path=" + s.From}
				if shell := map[string]string{".bash": "bash", ".bats": "bash", ".dash": "dash", ".ksh": "ksh"}[filepath.Ext(path)]; shell != "" {
					flags = append(flags, "--shell="+shell)
				}
				return flags
			}
		},
		Parse: jsonOnStdout(func(report struct {
			Comments []struct {
				Line, Column, Code int
				Message            string
			}
		}) (found []finding) {
			const parsingStopped = 1072
			for _, c := range report.Comments {
				found = append(found, finding{Line: c.Line, Column: c.Column, Message: c.Message, Rule: fmt.Sprint("SC", c.Code), Fatal: c.Code == parsingStopped})
			}
			return found
		}),
	},
}
