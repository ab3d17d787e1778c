package builtin

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var pylint = tool.Tool{
	Name:         "pylint",
	Oldest:       "2.15.0",
	Files:        []string{"*.py"},
	Interpreters: []string{"python"},
	Configs: []configdetect.Candidate{
		{Name: "pylintrc"}, {Name: "pylintrc.toml", Section: "tool.pylint"}, {Name: ".pylintrc"}, {Name: ".pylintrc.toml", Section: "tool.pylint"},
		{Name: "pyproject.toml", Section: "tool.pylint"}, {Name: "setup.cfg", Section: "pylint"}, {Name: "tox.ini", Section: "pylint"},
	},
	Lint: &tool.Command{
		Args:  []string{"--output-format=json", "--persistent=n", "--reports=n", "--jobs=1"},
		Stdin: []string{"--from-stdin"},
		Batch: []string{},
		// Each bit is a class of message. 32 is a usage error.
		Codes: []int{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31},
		Hooks: []string{"pylint"},
		Drop: []string{"-f=", "--output=", "--msg-template=", "-r=", "--reports=", "--persistent=", "-j=", "--jobs=",
			"--import-graph=", "--ext-import-graph=", "--int-import-graph="},
		Tune: func(s *tool.Setup) {
			s.Env = []string{"PYTHONDONTWRITEBYTECODE=1"}
			// These two depend on a file's company.
			s.Tail = []string{"--disable=duplicate-code,cyclic-import"}
			// "ignore-paths" matches only a relative name.
			s.FlagsFor = func(path string) []string { return []string{"./" + relative(s.Dir, path)} }
			config := hookConfig(s, "", "--rcfile")
			if slices.ContainsFunc(pylintSetting(config, "output-format"), func(format string) bool { return strings.Contains(format, ":") }) {
				s.Obstacle = `its config names a file in "output-format", which it would write`
			}
			// It skips an ignored directory only when it walks there itself.
			names := commaSeparated(flagValues(s, "--ignore")...)
			if names == nil {
				names = pylintSetting(config, "ignore")
			}
			ignore(s, func(path string) bool {
				return slices.ContainsFunc(strings.Split(relative(s.Dir, path), "/"), func(name string) bool { return slices.Contains(names, name) })
			})
		},
		Parse: func(out tool.Output) ([]finding, error) {
			return fromJSON(out.Stdout, func(report []struct {
				Type, Module, Path, Symbol, Message string
				Line, Column                        int
			}) (found []finding) {
				for _, m := range report {
					// A complaint about its options has their file, or "Command line", for a module.
					if aboutOptions := strings.HasSuffix(m.Module, m.Path) && strings.Contains(m.Symbol, "-option"); !aboutOptions {
						found = append(found, finding{Path: m.Path, Line: m.Line, Column: m.Column + 1, Message: m.Message, Rule: m.Symbol,
							Fatal: m.Symbol == "syntax-error", Advisory: m.Type == "info" || out.Code == 0})
					}
				}
				return found
			})
		},
	},
}

// pylintSetting reads a list from whichever table has it: pylint ignores their names.
func pylintSetting(config *configdetect.Config, key string) (values []string) {
	var visit func(table any)
	visit = func(table any) {
		entries, _ := table.(map[string]any)
		for name, value := range entries {
			if strings.ReplaceAll(name, "_", "-") != key {
				visit(value)
			} else if list, isList := value.([]any); isList {
				for _, item := range list {
					values = append(values, fmt.Sprint(item))
				}
			} else {
				values = append(values, fmt.Sprint(value))
			}
		}
	}
	if config.Value("tool.pylint") != nil {
		visit(config.Value("tool.pylint"))
	} else {
		visit(config.Value(""))
	}
	return commaSeparated(values...)
}
