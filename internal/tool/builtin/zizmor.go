package builtin

import (
	"cmp"
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

var zizmor = tool.Tool{
	Name:    "zizmor",
	Oldest:  "1.17.0",
	Files:   []string{".github/workflows/*.{yml,yaml}", ".github/dependabot.{yml,yaml}", "action.{yml,yaml}"},
	Configs: named(".github/zizmor.yml", ".github/zizmor.yaml", "zizmor.yml", "zizmor.yaml"),
	Lint: &tool.Command{
		Args: []string{"--offline", "--strict-collection", "--format=github", "--no-progress", "--quiet"},
		// Its config ignores findings by the file's name.
		NeedsName: true,
		Stdin:     []string{"--", "{file}"},
		Batch:     []string{},
		Codes:     []int{1, 11, 12, 13, 14},
		Hooks:     []string{"zizmor"},
		Drop: []string{"-o", "--offline", "--no-online-audits", "--gh-token=", "--gh-hostname=", "--strict-collection", "--no-progress",
			"--no-exit-codes", "--collect=", "--color=", "-vv"},
		Tune: func(s *tool.Setup) {
			s.Dir = cmp.Or(s.Search.Top(s.From), s.Dir)
			s.Env = []string{"RUST_BACKTRACE=0"}
		},
		Parse: func(out tool.Output) ([]finding, error) {
			// A file that is merely not what its name suggests gets only a warning from its own walk.
			if _, cause, unread := strings.Cut(out.Stderr, "failed to load file:"); unread {
				_, cause, _ = strings.Cut(cause, "0: ")
				cause, _, _ = strings.Cut(cause, "\n")
				return []finding{{Message: cmp.Or(cause, "it cannot be read"), Rule: "invalid", Fatal: true, Advisory: !strings.Contains(cause, "syntax")}}, nil
			}
			return fromLines(zizmorLine(), out.Stdout), nil
		},
	},
}

var zizmorLine = lazyPattern(`^::\w+ file=(?P<path>.+?),line=(?P<line>\d+),title=(?P<rule>[\w-]+)::.+?:\d+: (?P<message>.+)$`)
