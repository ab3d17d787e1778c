package host

import (
	"cmp"
	_ "embed"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

//go:embed adapters/opencode.ts
var openCodeAdapter string

const openCodeReaders = "read grep glob list lsp webfetch websearch codesearch question todowrite todoread task skill plan_enter plan_exit invalid"

var openCode = Host{
	Name:      "opencode",
	ShellVars: []string{"HANDRAIL_OPENCODE_SESSION"}, ShellRank: 1,
	heardAt: "tool",
	claims: func(payload object) bool {
		return payload.text("host") == "opencode" || payload.child("input").has("sessionID")
	},
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		input, output := payload.child("input"), payload.child("output")
		holder := input
		event.Name, event.Agent = cmp.Or(payload.text("type"), "tool"), input.text("sessionID")
		event.Session = cmp.Or(event.Session, event.Agent)
		event.Kind = map[string]Kind{
			"tool": AfterTool, "tool.error": AfterTool, "chat.message": Prompt, "session.idle": TurnEnd, "session.compacted": Compacted, "dispose": SessionEnd,
		}[event.Name]
		if output.has("args") {
			event.Name, event.Kind, holder = "tool.before", BeforeTool, output
		} else if event.Kind == TurnEnd && event.Agent != event.Session {
			event.Kind = SubagentEnd
		}
		tool, args := input.text("tool"), holder.child("args")
		event.readCall(input.text("callID"), tool, holder["args"])
		switch paths := args.texts("filePath", "path"); tool {
		case "write", "edit", "multiedit", "apply_patch":
			event.Edited, event.Failed = append(paths, shell.PatchPaths(args.text("patchText"))...), event.Name == "tool.error"
		case "bash":
			event.readShell(args.text("command"), args.text("workdir"))
		default:
			event.Seen, event.Loaded, event.Opaque = paths, field[[]string](output.child("metadata"), "loaded"), !text.Among(tool, openCodeReaders)
		}
	},
	reply: adapterReply,
	Setup: Setup{File: ".opencode/plugins/handrail.ts", Adapter: openCodeAdapter, Signs: []string{".opencode", "opencode.json", "opencode.jsonc"}},
}
