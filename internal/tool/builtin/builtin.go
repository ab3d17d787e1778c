// Package builtin describes the formatters and linters, one file each.
// Nothing outside it knows a tool by name.
package builtin

import "github.com/handrail/handrail/internal/tool"

// Tools lists the built-in tools. Between formatters with an equal claim to a
// file, the earlier wins.
var Tools = []*tool.Tool{
	&ruff, &black, &flake8,
	&biome, &oxfmt, &deno, &prettier, &eslint, &oxlint, &stylelint, &markdownlint,
	&gofumpt, &gofmt, &golangciLint, &staticcheck,
	&rustfmt, &clippy,
	&shfmt, &shellcheck,
	&clangFormat, &stylua, &taplo, &terraform, &yamllint, &actionlint,
}
