package builtin

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool"
)

var svelteCheck = tool.Tool{
	Name: "svelte-check", Dependency: true,
	Files:   []string{scripts, "*.svelte"},
	Configs: named(tsconfigName),
	Project: &tool.Project{
		Command: &tool.Command{
			Args:   []string{"--output", "machine-verbose"},
			Codes:  []int{1},
			Wanted: func(s *tool.Setup) bool { return typeChecker(s, s.Config.Dir()) == "svelte-check" },
			Valued: []string{"--tsconfig", "--workspace", "--config"},
			Tune:   tuneSvelteCheck,
			Parse:  parseSvelteCheck,
		},
		Markers: []string{tsconfigName}, Reads: []string{"*.json"},
		Follows: func(s *tool.Setup) bool { return namesOwnConfig(s, svelteConfigs(s)) },
		Uses:    func(s *tool.Setup) []string { return typeScriptUses(s, svelteConfigs(s)) },
	},
}

func svelteWorkspace(s *tool.Setup) string { return files.From(s.Dir, flagValue(s, "--workspace")) }

func svelteConfigs(s *tool.Setup) []string {
	return []string{files.From(svelteWorkspace(s), cmp.Or(flagValue(s, "--tsconfig"), s.Search.File(svelteWorkspace(s), tsconfigName)))}
}

func tuneSvelteCheck(s *tool.Setup) {
	paths := svelteConfigs(s)
	if !checksHere(s, "svelte-check", paths) {
		return
	}
	flags := []string{"--tsconfig", paths[0]}
	for _, name := range []string{"--compiler-warnings", "--diagnostic-sources", "--config"} {
		if value := flagValue(s, name); value != "" {
			flags = append(flags, name, value)
		}
	}
	if hasFlag(s, "--tsgo") {
		flags = append(flags, "--tsgo")
	}
	if hasFlag(s, "--fail-on-warnings") {
		flags = append(flags, "--fail-on-warnings")
	} else {
		flags = append(flags, "--threshold", "error")
	}
	s.Dir, s.Flags, s.Operands = svelteWorkspace(s), flags, nil
	// It loads Vite's config, whose plugins write. The rest of .svelte-kit holds types that it needs.
	for _, dir := range []string{".", ".svelte-kit", "node_modules"} {
		s.Writes = append(s.Writes, filepath.Join(s.Dir, dir, ".svelte-check"))
	}
}

type svelteDiagnostic struct {
	Filename, Message string
	Start             struct{ Line, Character int }
	Code              any
}

func parseSvelteCheck(out tool.Output) ([]finding, error) {
	var stream strings.Builder
	for line := range strings.Lines(out.Stdout) {
		if _, rest, _ := strings.Cut(line, " "); strings.HasPrefix(rest, `{"type":`) { // after the time
			stream.WriteString(rest)
		}
	}
	seen := map[finding]bool{}
	return fromJSON(stream.String(), func(d svelteDiagnostic) []finding {
		f := finding{Path: d.Filename, Line: d.Start.Line + 1, Column: d.Start.Character + 1, Message: d.Message}
		if seen[f] { // a syntax error comes from the compiler, and again from the types
			return nil
		}
		seen[f] = true
		if number, _ := d.Code.(float64); number > 0 {
			f.Rule = fmt.Sprint("TS", number)
		} else {
			f.Rule, _ = d.Code.(string)
		}
		f.Fatal = isOptionsError(f)
		return []finding{f}
	})
}
