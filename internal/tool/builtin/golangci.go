package builtin

import "github.com/handrail/handrail/internal/tool"

var golangciLint = tool.Tool{
	Name:    "golangci-lint",
	Files:   []string{"*.go"},
	Configs: named(".golangci.json", ".golangci.toml", ".golangci.yaml", ".golangci.yml"),
	Lint: &tool.Command{
		Args: []string{"run"},
		Batch: []string{
			"--fix=false", "--allow-parallel-runners", "--max-same-issues=0", "--max-issues-per-linter=0", "--uniq-by-line=false",
			"--issues-exit-code=1", "--show-stats=false", "--path-mode=abs", "--path-prefix=", "--output.json.path=stdout",
			// Reports that the config asks for would land in the work tree.
			"--output.text.path=", "--output.tab.path=", "--output.html.path=", "--output.checkstyle.path=",
			"--output.code-climate.path=", "--output.junit-xml.path=", "--output.teamcity.path=", "--output.sarif.path=",
		},
		Codes:  []int{1, 5, 7},
		OnDisk: true,
		Unit:   goPackage,
		Hooks:  []string{"golangci-lint", "golangci-lint-full", "golangci-lint-mod", "golangci-lint-pkg", "golangci-lint-repo-mod", "golangci-lint-repo-pkg"},
		Verbs:  []string{"run"},
		Drop:   []string{"--new-from-rev=", "--new-from-merge-base=", "--new-from-patch=", "--whole-files", "--timeout=", "--new", "-n"},
		Tune: func(s *tool.Setup) {
			inGoModule(s)
			if s.Config != nil {
				s.Flags = append([]string{"--config", s.Config.Path}, s.Flags...)
			} else if len(s.Flags) == 0 {
				s.Flags = []string{"--no-config"}
			}
		},
		Parse: func(out tool.Output) ([]finding, error) {
			found, err := fromJSON(out.Stdout, func(report struct {
				Issues []struct {
					FromLinter, Text string
					Pos              struct {
						Filename     string
						Line, Column int
					}
				}
			}) (found []finding) {
				for _, issue := range report.Issues {
					f := finding{Path: issue.Pos.Filename, Line: issue.Pos.Line, Column: issue.Pos.Column, Message: issue.Text, Rule: issue.FromLinter}
					if f.Rule == "typecheck" {
						found = append(found, goCompileErrors(f)...)
					} else {
						found = append(found, f)
					}
				}
				return found
			})
			if packageNotLoaded := out.Code > 1; packageNotLoaded {
				found = append(found, finding{Message: out.Stderr, Fatal: true})
			}
			return found, err
		},
	},
}
