package builtin

import (
	"cmp"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var golangciLint = tool.Tool{
	Name:    "golangci-lint",
	Oldest:  "1.59.1",
	Files:   []string{"*.go"},
	Configs: named(".golangci.json", ".golangci.toml", ".golangci.yaml", ".golangci.yml"),
	Project: &goModule,
	Lint: &tool.Command{
		Args: []string{"run"},
		Batch: []string{
			"--fix=false", "--allow-parallel-runners", "--max-same-issues=0", "--max-issues-per-linter=0", "--uniq-by-line=false",
			"--issues-exit-code=1", "--show-stats=false", "--path-prefix=",
		},
		Codes:  []int{1, 5, 7},
		OnDisk: true,
		Unit:   goPackage,
		Hooks:  []string{"golangci-lint", "golangci-lint-full", "golangci-lint-mod", "golangci-lint-pkg", "golangci-lint-repo-mod", "golangci-lint-repo-pkg"},
		Verbs:  []string{"run"},
		Drop:   []string{"--new-from-rev=", "--new-from-merge-base=", "--new-from-patch=", "--whole-files", "--timeout=", "--new", "-n", "--out-format=", "--modules-download-mode="},
		Tune:   tuneGolangci,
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

func tuneGolangci(s *tool.Setup) {
	config := hookConfig(s, "", "-c", "--config")
	tags := append(config.Strings("run.build-tags"), flagValues(s, "--build-tags")...)
	inGoModule(s, strings.Join(tags, ","), "GOLANGCI_LINT_CACHE")
	if config != nil {
		s.Flags = append(s.Flags, "--config", config.Path)
	}
	isolate(s, "--no-config")

	forOne := config != nil && config.Value("version") == nil
	isOne := s.Before("2") || s.Version() == "" && forOne
	if config != nil && isOne != forOne {
		s.Obstacle = "this is version " + s.Version() + ", and " + filepath.Base(config.Path) + " is written for another major version"
	}
	pathsFrom := config.Text("run.relative-path-mode")
	if isOne {
		s.Flags = append(s.Flags, "--out-format=json")
		ignore(s, inSkippedDirs(s, config))
	} else {
		pathsFrom = cmp.Or(pathsFrom, "cfg")
		s.Flags = append(s.Flags, "--output.json.path=stdout",
			// Reports that the config asks for would land in the work tree.
			"--output.text.path=", "--output.tab.path=", "--output.html.path=", "--output.checkstyle.path=",
			"--output.code-climate.path=", "--output.junit-xml.path=", "--output.teamcity.path=", "--output.sarif.path=")
	}
	if !isOne && !s.Before("2.1") {
		s.Flags = append(s.Flags, "--path-mode=abs")
	} else if config != nil && (pathsFrom == "cfg" && config.Dir() != s.Dir || pathsFrom == "gitroot" && s.Search.Top(s.Dir) != s.Dir) {
		s.Obstacle = "before version 2.1, run.relative-path-mode must lead to the module's directory"
	}
}

// inSkippedDirs applies the list of directories that version 1 disregards for a package that is named.
func inSkippedDirs(s *tool.Setup, config *configdetect.Config) func(string) bool {
	patterns := append(config.Strings("issues.exclude-dirs"), config.Strings("run.skip-dirs")...)
	if config.Value("issues.exclude-dirs-use-default") != false && config.Value("run.skip-dirs-use-default") != false {
		patterns = append(patterns, `(^|/)(third_party|examples|Godeps|builtin)($|/)`)
	}
	return func(path string) bool {
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, _ := regexp.MatchString(pattern, relative(s.Dir, filepath.Dir(path))) // the linter reports a bad pattern
			return matched
		})
	}
}
