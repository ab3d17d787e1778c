package host

import (
	_ "embed"
	"strings"

	"github.com/handrail/handrail/internal/files"
)

//go:embed adapters/omp.ts
var ompAdapter string

var omp = Host{
	Name:      "omp",
	ShellVars: []string{"HANDRAIL_OMP_SESSION"}, ShellRank: 2,
	claims: func(payload object) bool {
		return payload.text("host") == "omp" || payload.has("toolCallId") && payload.has("type")
	},
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		event.Name = payload.text("type")
		event.Kind = map[string]Kind{
			"tool_call": BeforeTool, "tool_result": AfterTool, "session_stop": TurnEnd, "session_compact": Compacted,
		}[event.Name]
		input, details := payload.child("input"), payload.child("details")
		paths := append(details.texts("resolvedPath", "path"), details.each("perFileResults", "path")...)
		if source := details.child("meta").child("source"); source.text("type") == "path" {
			paths = append(paths, source.texts("value")...)
		}
		if len(paths) == 0 {
			// Other than files, its tools take URLs.
			for _, path := range append(input.texts("path", "file_path"), field[[]string](input, "paths")...) {
				if !strings.Contains(path, "://") {
					paths = append(paths, path)
				}
			}
		}
		switch tool := payload.text("toolName"); {
		case tool == "bash":
			event.Command, event.Project, event.Dir = input.text("command"), event.Dir, files.From(event.Dir, input.text("cwd"))
		case (tool == "write" || tool == "edit") && !field[bool](payload, "isError"):
			event.Edited = paths
		default:
			event.Seen = paths
		}
	},
	reply: adapterReply,
	Setup: Setup{File: ".omp/extensions/handrail.ts", Adapter: ompAdapter, Signs: []string{".omp"}},
}

// adapterReply is what our own adapters read.
func adapterReply(_ Event, message string, objects bool) Reply {
	return answer(fields{"additionalContext": message, "objects": objects})
}
