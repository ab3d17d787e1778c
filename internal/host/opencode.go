package host

import (
	"cmp"
	_ "embed"

	"github.com/handrail/handrail/internal/files"
)

//go:embed adapters/opencode.ts
var openCodeAdapter string

var openCode = Host{
	Name:      "opencode",
	ShellVars: []string{"HANDRAIL_OPENCODE_SESSION"}, ShellRank: 1,
	claims: func(payload object) bool {
		return payload.text("host") == "opencode" || payload.child("input").has("sessionID")
	},
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		input, output := payload.child("input"), payload.child("output")
		args, metadata := input.child("args"), output.child("metadata")
		event.Name, event.Agent = cmp.Or(payload.text("type"), "tool"), input.text("sessionID")
		event.Session = cmp.Or(event.Session, event.Agent)
		event.Kind = map[string]Kind{"tool": AfterTool, "session.idle": TurnEnd, "session.compacted": Compacted}[event.Name]
		if output.has("args") {
			event.Kind, args = BeforeTool, output.child("args")
		}
		switch paths := args.texts("filePath", "path"); input.text("tool") {
		case "write", "edit", "multiedit", "apply_patch":
			event.Edited = append(paths, patchPaths(args.text("patchText"))...)
		case "bash":
			event.Command, event.Project, event.Dir = args.text("command"), event.Dir, files.From(event.Dir, args.text("workdir"))
		default:
			event.Seen, event.Loaded = paths, field[[]string](metadata, "loaded")
		}
	},
	reply: adapterReply,
	Setup: Setup{File: ".opencode/plugins/handrail.ts", Adapter: openCodeAdapter, Signs: []string{".opencode", "opencode.json", "opencode.jsonc"}},
}
