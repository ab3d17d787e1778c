package builtin

import (
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

var yamllint = tool.Tool{
	Name:    "yamllint",
	Files:   []string{"*.{yaml,yml}", ".yamllint"},
	Configs: named(".yamllint", ".yamllint.yaml", ".yamllint.yml"),
	Lint: &tool.Command{
		Args:  []string{"--format=parsable"},
		Stdin: []string{"-"},
		Batch: []string{},
		Codes: []int{1, 2},
		Hooks: []string{"yamllint"},
		Drop:  []string{"-f=", "--list-files"},
		Tune: func(s *tool.Setup) {
			isolate(s, "--config-data=default")
			config := hookConfig(s, "", "-c", "--config-file")
			ignoredBy := func(table string) func(string) bool {
				listed := strings.Split(strings.Join(config.Strings(table+".ignore"), "\n"), "\n")
				return ignoring(s, s.Dir, append(listed, linesOf(s, s.Dir, config.Strings(table+".ignore-from-file")...)...))
			}
			s.Ignores = ignoredBy("")
			rules, _ := config.Value("rules").(map[string]any)
			waived := map[string]func(string) bool{}
			for rule := range rules {
				waived[rule] = ignoredBy("rules." + rule)
			}
			s.Waives = func(path, rule string) bool { return waived[rule] != nil && waived[rule](path) }
		},
		Parse: func(out tool.Output) ([]finding, error) { return fromLines(yamllintLine(), out.Stdout), nil },
	},
}

var yamllintLine = lazyPattern(`^(?P<path>.+?):(?P<line>\d+):(?P<column>\d+): \[(?:error|(?P<advisory>warning))\] (?P<message>.+) \((?P<rule>(?P<fatal>syntax)|[\w-]+)\)$`)
