package builtin

import (
	"slices"
	"strconv"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var ty = tool.Tool{
	Name:    "ty",
	Files:   []string{"*.py", "*.pyi", "*.ipynb"},
	Configs: []configdetect.Candidate{{Name: "ty.toml"}, {Name: "pyproject.toml", Section: "tool.ty"}},
	Project: &tool.Project{
		Command: &tool.Command{
			Args:   []string{"check", "--output-format=concise", "--color=never"},
			Codes:  []int{1},
			Hooks:  []string{"ty", "ty-check"},
			Verbs:  []string{"check"},
			Drop:   []string{"-W", "-qq", "-vv", "-vvv"},
			Valued: []string{"-c", "--python", "--venv", "--typeshed", "--extra-search-path", "--error", "--warn"},
			Tune: func(s *tool.Setup) {
				inPythonShadow(s)
				config := hookConfig(s, "", "--config-file")
				s.FailsOnWarnings = hasFlag(s, "--error-on-warning") || config.Value("terminal.error-on-warning") == true
				if python := interpreter(s); python != "" && config.Text("environment.python")+flagValue(s, "--python", "--venv") == "" {
					s.Flags = append(s.Flags, "--python="+python)
				}
			},
			Parse: func(out tool.Output) ([]finding, error) {
				found := fromLines(tyLine(), out.Stdout)
				for i, f := range found {
					if notebook, cell, inCell := strings.Cut(f.Path, ":cell "); inCell {
						found[i].Path = notebook
						found[i].Cell, _ = strconv.Atoi(cell)
					}
				}
				return failingWarnings(out.Code, found), nil
			},
		},
		Markers: []string{"pyproject.toml", "ty.toml"},
		Reads:   []string{"py.typed"},
		Uses: func(s *tool.Setup) []string {
			paths := slices.Concat(s.Config.Strings("environment.extra-paths"), s.Config.Strings("environment.root"), flagValues(s, "--extra-search-path"))
			return append(localPackages(s), allFrom(s.Dir, paths)...)
		},
	},
}

var tyLine = lazyPattern(`^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): (?:error|(?P<advisory>warning))\[(?P<rule>[\w-]+)\]:? (?P<message>.+)$`)
