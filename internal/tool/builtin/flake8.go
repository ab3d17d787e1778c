package builtin

import (
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var flake8 = tool.Tool{
	Name:         "flake8",
	Oldest:       "3.8.3",
	Files:        []string{"*.py"},
	Interpreters: []string{"python"},
	Configs: []configdetect.Candidate{
		{Name: "setup.cfg", Section: "flake8"}, {Name: "tox.ini", Section: "flake8"}, {Name: ".flake8", Section: "flake8"},
	},
	Lint: &tool.Command{
		Args:  []string{"--format=default"},
		Stdin: []string{"--stdin-display-name", "{file}", "-"},
		Batch: []string{},
		Codes: []int{1},
		Hooks: []string{"flake8"},
		Drop:  []string{"--show-source", "--statistics", "--count", "--tee", "--benchmark"},
		Tune: func(s *tool.Setup) {
			isolate(s, "--isolated")
			if !s.Before("5") {
				s.Flags = append(s.Flags, "--no-show-source")
			}
			config := hookConfig(s, "flake8", "--config")
			if config == nil {
				return
			}
			if config.Text("output-file")+config.Text("output_file") != "" {
				s.Obstacle = `its config sets "output-file", so it would write into the work tree`
			}
			// It skips an excluded directory only when it walks there itself. Its * crosses slashes.
			list := strings.Join([]string{config.Text("exclude"), config.Text("extend-exclude"), config.Text("extend_exclude")}, " ")
			list = strings.NewReplacer(",", " ", "**/", "**/", "*/", "**/").Replace(list)
			ignore(s, ignoring(s, config.Dir(), strings.Fields(list)))
			// It matches these against "./path".
			if globs := strings.Fields(strings.NewReplacer(",", " ", "*/", "**/").Replace(config.Text("filename"))); len(globs) > 0 {
				includeOnly(s, fnmatching(s, config.Dir(), globs))
			}
		},
		Parse: func(out tool.Output) ([]finding, error) { return fromLines(flake8Line(), out.Stdout), nil },
	},
}

var flake8Line = lazyPattern(`^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): (?P<rule>(?P<fatal>E999)|\S+) (?P<message>.+)$`)
