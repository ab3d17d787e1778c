package builtin

import (
	"fmt"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var typos = tool.Tool{
	Name:   "typos",
	Oldest: "1.18.0",
	Files:  tool.AnyFile,
	Configs: append(named("typos.toml", "_typos.toml", ".typos.toml"),
		configdetect.Candidate{Name: "Cargo.toml", Section: "workspace.metadata.typos"},
		configdetect.Candidate{Name: "Cargo.toml", Section: "package.metadata.typos"},
		configdetect.Candidate{Name: "pyproject.toml", Section: "tool.typos"}),
	Lint: &tool.Command{
		Args: []string{"--force-exclude", "--format=json"},
		// Its word lists go by the kind of file, which it cannot be told for stdin.
		NeedsName: true,
		Stdin:     []string{"--", "{file}"},
		Batch:     []string{},
		Codes:     []int{2},
		Hooks:     []string{"typos", "typos-docker", "typos-src"},
		Drop:      []string{"-w", "--write-changes", "--force-exclude", "--dump-config=", "--file-list=", "--files", "--color="},
		Tune: func(s *tool.Setup) {
			isolate(s, "--isolated")
			ignoreAllButText(s)
			if s.Named {
				return
			}
			config := hookConfig(s, "", "-c", "--config")
			if config.Value("files.ignore-hidden") != false && !hasFlag(s, "--hidden") {
				ignoreHidden(s)
			}
			if config.Value("files.ignore-dot") != false && config.Value("files.ignore-files") != false && !hasFlag(s, "--no-ignore", "--no-ignore-dot") {
				ignore(s, ignoring(s, s.Dir, linesOf(s, s.Dir, ".ignore")))
			}
		},
		Parse: jsonOnStdout(func(r struct {
			Type, Path, Typo string
			Line             int `json:"line_num"`
			Offset           int `json:"byte_offset"`
			Corrections      []string
		}) []finding {
			if r.Type != "typo" {
				return nil
			}
			message := fmt.Sprintf("`%s` should be `%s`", r.Typo, strings.Join(r.Corrections, "` or `"))
			if len(r.Corrections) == 0 {
				message = fmt.Sprintf("`%s` is disallowed", r.Typo)
			}
			if r.Line == 0 {
				message, r.Offset = "in the file's name, "+message, 0
			}
			return []finding{{Path: r.Path, Line: r.Line, Column: r.Offset + 1, Message: message, Rule: "spelling"}}
		}),
	},
}
