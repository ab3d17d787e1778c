package builtin

import "github.com/handrail/handrail/internal/tool"

var staticcheck = tool.Tool{
	Name:    "staticcheck",
	Oldest:  "0.1.0",
	Files:   []string{"*.go"},
	Configs: named("staticcheck.conf"),
	Project: &goModule,
	Lint: &tool.Command{
		Batch:  []string{"-f", "json"},
		Codes:  []int{1},
		OnDisk: true,
		Unit:   goPackage,
		Hooks:  []string{"staticcheck", "go-staticcheck-mod", "go-staticcheck-pkg", "go-staticcheck-repo-mod", "go-staticcheck-repo-pkg"},
		Drop:   []string{"-f="},
		Tune:   func(s *tool.Setup) { inGoModule(s, flagValue(s, "-tags", "--tags"), "STATICCHECK_CACHE") },
		Parse: jsonOnStdout(func(problem struct {
			Code, Severity, Message string
			Location                struct {
				File         string
				Line, Column int
			}
		}) []finding {
			at := problem.Location
			f := finding{Path: at.File, Line: at.Line, Column: at.Column, Message: problem.Message, Rule: problem.Code, Advisory: problem.Severity != "error"}
			if f.Rule == "compile" {
				return goCompileErrors(f)
			}
			return []finding{f}
		}),
	},
}
