package host

import (
	_ "embed"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/text"
)

//go:embed adapters/omp.ts
var ompAdapter string

const ompReaders = "read grep glob find ast_grep web_search fetch ask todo todo_write task yield hub inspect_image"

var omp = Host{
	Name:      "omp",
	ShellVars: []string{"HANDRAIL_OMP_SESSION"}, ShellRank: 2,
	Patience: 25 * time.Second, // it drops any handler's answer after 30
	heardAt:  "tool_result",
	claims: func(payload object) bool {
		return payload.text("host") == "omp" || payload.has("toolCallId") && payload.has("type")
	},
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		event.Name = payload.text("type")
		event.Kind = map[string]Kind{
			"tool_call": BeforeTool, "tool_result": AfterTool, "session_stop": TurnEnd, "session_compact": Compacted,
			"session_start": SessionStart, "session_switch": SessionStart, "agent_start": Prompt, "agent_end": SubagentEnd, "session_shutdown": SessionEnd,
		}[event.Name]
		event.Replaces = event.Name == "session_switch"
		tool := payload.text("toolName")
		event.readCall(payload.text("toolCallId"), tool, payload["input"])
		input, details := payload.child("input"), payload.child("details")
		paths := append(details.texts("resolvedPath", "path"), details.each("perFileResults", "path")...)
		if source := details.child("meta").child("source"); source.text("type") == "path" {
			paths = append(paths, source.texts("value")...)
		}
		if len(paths) == 0 {
			// Other than files, its tools take URLs.
			for _, path := range append(input.texts("path", "file_path"), field[[]string](input, "paths")...) {
				if !strings.Contains(path, "://") && !slices.Contains(paths, path) {
					paths = append(paths, path)
				}
			}
		}
		switch tool {
		case "bash":
			event.readShell(input.text("command"), input.text("cwd"))
		case "write", "edit":
			event.Edited, event.Original = paths, field[*string](details, "oldText")
			// An edit of several files may fail after it has written some.
			event.Failed = field[bool](payload, "isError") && len(paths) == 1
			// A write to xd:// runs another tool. One of an MCP server has events of its own, under the same id.
			if device, ok := strings.CutPrefix(input.text("path"), "xd://"); ok {
				event.Call, event.Opaque = event.Call+" "+device, !strings.HasPrefix(device, "mcp__")
			}
		default:
			event.Seen, event.Opaque = paths, !text.Among(tool, ompReaders)
		}
	},
	reply: adapterReply,
	Setup: Setup{File: ".omp/extensions/handrail.ts", Adapter: ompAdapter, Signs: []string{".omp"}},
}

// adapterReply is what our own adapters read.
func adapterReply(_ Event, message string, objects bool) Reply {
	return answer(fields{"additionalContext": message, "objects": objects})
}
