// Package builtin describes the formatters and linters, one file each.
// Nothing outside it knows a tool by name.
package builtin

import (
	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/tool"
)

// Tools lists the built-in tools. Between formatters with an equal claim to a
// file, the earlier wins.
var Tools = []*tool.Tool{
	&ruff, &black, &isort, &flake8, &pylint,
	&biome, &oxfmt, &deno, &dprint, &yamlfmt, &prettier, &eslint, &oxlint, &stylelint, &markdownlint, &markdownlintCLI,
	&gofumpt, &gofmt, &golangciLint, &staticcheck,
	&rustfmt, &clippy,
	&shfmt, &shellcheck,
	&clangFormat, &stylua, &taplo, &terraform, &yamllint, &actionlint, &zizmor,
	&rubocop,
	&codespell, &typos, &cspell, &gitleaks,
}

// Checkers lists the built-in tools that only check whole projects.
var Checkers = []*tool.Tool{&goCompiler, &cargo, &tsc, &vueTSC, &svelteCheck, &mypy, &pyright, &basedpyright, &ty}

// Planner reads the settings at top, and plans with the tools that they add or leave.
// With an error, it has the default settings.
func Planner(search *configdetect.Search, top string) (planner *tool.Planner, warnings []string, err error) {
	s, warnings, err := settings.Load(top)
	tools, more := With(s.Tools)
	return tool.NewPlanner(search, top, s, tools), append(warnings, more...), err
}
