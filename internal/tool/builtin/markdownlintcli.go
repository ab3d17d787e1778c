package builtin

import "github.com/handrail/handrail/internal/tool"

var markdownlintCLI = tool.Tool{
	Name:     "markdownlint-cli",
	Programs: []string{"markdownlint"},
	Oldest:   "0.32.0",
	Twin:     "markdownlint-cli2",
	Files:    []string{"*.{md,markdown}"},
	Configs:  named(".markdownlint.jsonc", ".markdownlint.json", ".markdownlint.yaml", ".markdownlint.yml", ".markdownlintrc"),
	Lint: &tool.Command{
		Stdin:  []string{"--stdin"},
		Batch:  []string{},
		Codes:  []int{1},
		Hooks:  []string{"markdownlint", "markdownlint-docker", "markdownlint-fix", "markdownlint-fix-docker"},
		Drop:   []string{"-f", "-j", "--json", "-o=", "--output=", "-s", "--stdin"},
		Valued: []string{"-c", "-i", "-p", "-r"},
		Lists:  []string{"--enable", "--disable"},
		Tune: func(s *tool.Setup) {
			lists := flagValues(s, "-p", "--ignore-path")
			if lists == nil {
				lists = []string{".markdownlintignore"}
			}
			ignore(s, ignoring(s, s.Dir, linesOf(s, s.Dir, lists...)))
			selectFiles(s, s.Dir, nil, flagValues(s, "-i", "--ignore"))
			if !hasFlag(s, "-d", "--dot") && !s.Named {
				ignoreHidden(s)
			}
		},
		Parse: func(out tool.Output) ([]finding, error) { return fromLines(markdownlintLine(), out.Stderr), nil },
	},
}
