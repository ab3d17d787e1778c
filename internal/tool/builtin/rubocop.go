package builtin

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

var rubocopWrites = []string{"-a", "-A", "-x", "--autocorrect", "--autocorrect-all", "--auto-correct", "--auto-correct-all", "--safe-auto-correct",
	"--fix-layout", "--disable-uncorrectable", "--auto-gen-config", "--regenerate-todo", "--init", "-o=", "--out=", "--server", "--profile"}

var rubocop = tool.Tool{
	Name:         "rubocop",
	Oldest:       "1.0.0",
	Files:        []string{"*.{rb,rake,gemspec,ru,jbuilder,thor}", "{Gemfile,Rakefile,Guardfile}"},
	Interpreters: []string{"ruby"},
	Configs:      named(".rubocop.yml"),
	Lint: &tool.Command{
		Args:   []string{"--force-exclusion", "--cache=false", "--format=json"},
		Stdin:  []string{"--stdin", "{file}"},
		Batch:  []string{},
		Codes:  []int{1},
		Hooks:  []string{"rubocop"},
		Drop:   append([]string{"-f=", "-C=", "--cache=", "-P", "--parallel", "-F", "--fail-fast", "--stderr", "-d", "--debug"}, rubocopWrites...),
		Valued: []string{"-c", "-r", "--only", "--except"},
		Tune: func(s *tool.Setup) {
			// It takes more flags from these two places, and none of ours undoes them.
			s.Env = []string{"RUBOCOP_OPTS="}
			for flag := range strings.FieldsSeq(string(s.Search.Read(filepath.Join(s.Dir, ".rubocop")))) {
				if name, _, _ := strings.Cut(flag, "="); slices.Contains(rubocopWrites, name) || slices.Contains(rubocopWrites, name+"=") {
					s.Obstacle = ".rubocop has " + name + ", so it would write files"
				}
			}
			config := hookConfig(s, "", "-c", "--config")
			for names, i := config.Strings("inherit_from"), 0; i < min(len(names), 64); i++ {
				if isURL(names[i]) {
					s.Obstacle = "its config inherits from a URL, which it would download"
				} else {
					names = append(names, nearest(s, config.Dir(), named(names[i])...).Strings("inherit_from")...)
				}
			}
		},
		Parse: func(out tool.Output) ([]finding, error) {
			return fromJSON(out.Stdout, func(report struct{ Files []rubocopFile }) (found []finding) {
				for _, file := range report.Files {
					for _, o := range file.Offenses {
						found = append(found, finding{Path: file.Path, Line: o.Location.Line, Column: o.Location.Column, Rule: o.Cop,
							Message: strings.TrimPrefix(o.Message, o.Cop+": "), Fatal: o.Cop == "Lint/Syntax", Advisory: o.Severity == "info" || out.Code == 0})
					}
				}
				return found
			})
		},
	},
}

type rubocopFile struct {
	Path     string
	Offenses []struct {
		Severity, Message string
		Cop               string `json:"cop_name"`
		Location          struct{ Line, Column int }
	}
}
