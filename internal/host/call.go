package host

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/shell"
)

// readCall takes what every tool call has. Without an id from the host, its name and input stand for one.
func (e *Event) readCall(id, tool string, input json.RawMessage) {
	var decoded any
	_ = json.Unmarshal(input, &decoded) // it is absent, or part of valid JSON
	if e.Texts, e.Call = appendTexts(nil, decoded), id; id == "" && input != nil {
		canonical, _ := json.Marshal([]any{tool, decoded})
		sum := sha256.Sum256(canonical)
		e.Call = hex.EncodeToString(sum[:12])
	}
}

func appendTexts(texts []string, value any) []string {
	switch value := value.(type) {
	case string:
		return append(texts, value)
	case []any:
		for _, item := range value {
			texts = appendTexts(texts, item)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			texts = appendTexts(texts, value[key])
		}
	}
	return texts
}

// readShell takes a shell tool's line, and the directory that the call asks for.
func (e *Event) readShell(command, dir string) {
	if e.Command, e.Opaque = command, true; dir != "" {
		e.Project, e.Dir = e.Dir, files.From(e.Dir, dir)
	}
}

// Commands reads the event's shell line as if it started in dir.
func (e Event) Commands(dir string) []shell.Command {
	return shell.Parse(e.Command, dir, home(), files.IsDir)
}

// Effects says what the tool may write. Take it before the call: it looks at which paths are directories.
func (e Event) Effects() (effects shell.Effects) {
	switch {
	case e.Command != "":
		return shell.EffectsOf(e.Command, e.Dir, home(), files.IsDir)
	case !e.Opaque:
		return shell.Effects{ReadOnly: len(e.Edited) == 0, Paths: e.Edited}
	}
	for _, text := range e.Texts {
		for _, path := range append(shell.PatchPaths(text), strings.TrimPrefix(text, "file://")) {
			if shell.MayBePath(path) {
				effects.Paths = append(effects.Paths, files.From(e.Dir, path))
			}
		}
	}
	slices.Sort(effects.Paths)
	effects.Paths = slices.Compact(effects.Paths)
	return effects
}

func home() string {
	dir, _ := os.UserHomeDir() // without one, "~/" is just not found
	return dir
}
