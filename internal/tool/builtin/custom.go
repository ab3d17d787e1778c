package builtin

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/tool"
)

// With returns the user's own tools, then the built-in ones that they do not replace.
func With(own map[string]settings.Tool) (tools []*tool.Tool, warnings []string) {
	builtIn := slices.Concat(Tools, Checkers)
	for _, name := range slices.Sorted(maps.Keys(own)) {
		entry := own[name]
		at := slices.IndexFunc(builtIn, func(t *tool.Tool) bool { return strings.EqualFold(t.Name, name) })
		switch {
		case len(entry.Format)+len(entry.Lint) > 0:
			tools = append(tools, described(name, entry))
			if at >= 0 {
				builtIn = slices.Delete(builtIn, at, at+1)
			}
		case at < 0:
			var names []string
			for _, t := range slices.Concat(Tools, Checkers) {
				names = append(names, t.Name)
			}
			warnings = append(warnings, fmt.Sprintf("%s: tools.%s has no format or lint command; the nearest built-in tool is %q",
				settings.FileName, name, settings.Nearest(name, names)))
		case len(entry.Files) > 0:
			retargeted := *builtIn[at]
			retargeted.Files, retargeted.Interpreters, retargeted.MoreFiles = entry.Files, nil, nil
			builtIn[at] = &retargeted
		}
	}
	return append(tools, builtIn...), warnings
}

func described(name string, entry settings.Tool) *tool.Tool {
	own := &tool.Tool{Name: name, Files: entry.Files, Format: command(entry.Format), Lint: linter(entry.Lint)}
	if check := own.Lint; entry.Project {
		check.Args, check.Stdin = check.Stdin, nil
		own.Lint, own.Project = nil, &tool.Project{Command: check}
	}
	return own
}

func command(argv []string) *tool.Command {
	if len(argv) == 0 {
		return nil
	}
	return &tool.Command{Program: argv[0], Stdin: argv[1:]}
}

// linter runs on the file itself if argv names it and does not ask for stdin.
func linter(argv []string) *tool.Command {
	lint := command(argv)
	if lint == nil {
		return nil
	}
	lint.OnDisk = slices.ContainsFunc(argv, func(arg string) bool { return strings.Contains(arg, "{file}") }) &&
		!slices.ContainsFunc(argv, func(arg string) bool { return arg == "-" || strings.Contains(arg, "-stdin") })
	// Linters spend their exit codes in many ways; the shell's own start at 126.
	for code := 1; code < 126; code++ {
		lint.Codes = append(lint.Codes, code)
	}
	lint.Parse = func(out tool.Output) ([]finding, error) {
		return fromLines(compilerLine(), out.Stdout+"\n"+out.Stderr), nil
	}
	return lint
}
