package builtin

import (
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var yamllint = tool.Tool{
	Name:    "yamllint",
	Oldest:  "1.20.0",
	Files:   []string{"*.{yaml,yml}", ".yamllint"},
	Configs: named(".yamllint", ".yamllint.yaml", ".yamllint.yml"),
	Lint: &tool.Command{
		Args:  []string{"--format=parsable"},
		Stdin: []string{"-"},
		Batch: []string{},
		Codes: []int{1, 2},
		Hooks: []string{"yamllint"},
		Drop:  []string{"-f=", "--list-files"},
		Tune:  tuneYamllint,
		Parse: func(out tool.Output) ([]finding, error) {
			// A file that it cannot decode ends the run, with the exit code for findings.
			if strings.Contains(out.Stderr, "Traceback") {
				return nil, nil
			}
			return fromLines(yamllintLine(), out.Stdout), nil
		},
	},
}

var yamllintLine = lazyPattern(`^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): \[(?:error|(?P<advisory>warning))\] (?P<message>.+) \((?P<rule>(?P<fatal>syntax)|[\w-]+)\)$`)

func tuneYamllint(s *tool.Setup) {
	isolate(s, "--config-data=default")
	const deepest = 10
	var chain []*configdetect.Config
	for config := hookConfig(s, "", "-c", "--config-file"); config != nil && len(chain) < deepest; {
		chain = append(chain, config)
		config = nearest(s, s.Dir, configdetect.Candidate{Name: config.Text("extends"), Section: "."})
	}
	ignoredBy := func(table string) func(string) bool {
		for _, config := range chain {
			if listed, files := config.Strings(table+".ignore"), config.Strings(table+".ignore-from-file"); listed != nil || files != nil {
				return ignoring(s, s.Dir, append(strings.Split(strings.Join(listed, "\n"), "\n"), linesOf(s, s.Dir, files...)...))
			}
		}
		return func(string) bool { return false }
	}
	s.Ignores = ignoredBy("")
	waived := map[string]func(string) bool{}
	for i, config := range chain {
		rules, _ := config.Value("rules").(map[string]any)
		for rule := range rules {
			waived[rule] = ignoredBy("rules." + rule)
		}
		if globs := config.Strings("yaml-files"); i == 0 && globs != nil {
			includeOnly(s, ignoring(s, s.Dir, globs))
		}
	}
	s.Waives = func(path, rule string) bool { return waived[rule] != nil && waived[rule](path) }
}
