package shell

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

func interprets(word string) bool {
	return text.Among(strings.TrimRight(Program(word), "0123456789."), "python py pypy node nodejs bun deno tsx ruby perl php lua rscript pwsh awk gawk")
}

// withoutScript drops the word after an interpreter, which is a flag or a script that is only read.
func withoutScript(argv []string) []string {
	at := slices.IndexFunc(argv, func(word string) bool { return interprets(word) || isShell(Program(word)) })
	if at < 0 || at > 0 && !text.Among(Program(argv[0]), launchers) || at+1 == len(argv) {
		return argv
	}
	return slices.Concat(argv[:at+1], argv[at+2:])
}

// quoted lists a script's strings that could be paths. It pairs no quotes, so an apostrophe cannot put it out of step.
func quoted(script string) (paths []string) {
	const quotes = "'\"`"
	for at := strings.IndexAny(script, quotes); at >= 0; {
		quote := script[at]
		script = script[at+1:]
		if at = strings.IndexAny(script, quotes); at > 0 && script[at] == quote {
			if word := script[:at]; word == strings.TrimSpace(word) && !strings.ContainsAny(word, `,;=<>|\*`) && !strings.HasPrefix(word, ")") {
				paths = append(paths, word)
			}
		}
	}
	return paths
}

// PatchPaths lists the files that a patch for the apply_patch tool names.
func PatchPaths(patch string) (paths []string) {
	for line := range strings.Lines(patch) {
		for _, header := range []string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, ok := strings.CutPrefix(line, header); ok && strings.TrimSpace(path) != "" {
				paths = append(paths, strings.TrimSpace(path))
			}
		}
	}
	return paths
}

// patched lists the files of a unified diff too.
func patched(patch string) []string {
	paths := PatchPaths(patch)
	for line := range strings.Lines(patch) {
		for _, header := range [][2]string{{"--- ", "a/"}, {"+++ ", "b/"}, {"rename from "}, {"rename to "}} {
			rest, ok := strings.CutPrefix(line, header[0])
			if name, _, _ := strings.Cut(strings.TrimSpace(rest), "\t"); ok && name != "/dev/null" {
				paths = append(paths, strings.TrimPrefix(strings.Trim(name, `"`), header[1]))
			}
		}
	}
	return paths
}
