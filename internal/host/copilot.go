package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"
)

// copilot has a format of its own, and also runs Claude Code's hooks in a variant of that host's.
var copilot = Host{
	Name:        "copilot",
	LoadsOnRead: true,
	ShellVars:   []string{"COPILOT_AGENT_SESSION_ID"}, ShellRank: 4,
	claims: func(payload object) bool { return payload.has("sessionId", "timestamp") },
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		tool, args, at := payload.text("tool_name"), "tool_input", field[time.Time](payload, "timestamp").UnixMilli()
		if payload.has("sessionId") {
			tool, args, at = payload.text("toolName"), "toolArgs", field[int64](payload, "timestamp")
			event.Session, event.Name, event.Kind = payload.text("sessionId"), "unnamed", copilotKind(payload)
		}
		input := payload.child(args)
		if input == nil {
			_ = json.Unmarshal([]byte(payload.text(args)), &input) // a patch comes as plain text, read below
		}
		paths := input.texts("path", "file_path")
		switch tool {
		case "create", "edit", "apply_patch", "Write", "Edit":
			event.Edited = append(paths, patchPaths(cmp.Or(input.text("input"), payload.text(args)))...)
		case "bash", "Bash":
			event.Command = input.text("command")
		default:
			event.Seen, event.Reads = paths, tool == "view" || tool == "Read"
		}
		event.ID = fmt.Sprint(at, event.Edited)
	},
	reply: func(event Event, message string, objects bool) Reply {
		if event.Kind == TurnEnd && objects {
			return nestedReply(event, message, true)
		}
		return answer(fields{"additionalContext": message})
	},
	Setup: Setup{
		File: ".github/hooks/handrail.json", Signs: []string{".github/hooks", ".github/copilot-instructions.md"}, Version: 1,
		Events: []Hook{
			{"sessionStart", ""}, {"preToolUse", "create|edit|apply_patch"}, {"postToolUse", ""}, {"preCompact", ""}, {"agentStop", ""}, {"sessionEnd", ""},
		},
		Entry: func(matcher, command string) any {
			return struct {
				Type    string `json:"type"`
				Matcher string `json:"matcher,omitempty"`
				Bash    string `json:"bash"`
				Timeout int    `json:"timeoutSec"`
			}{"command", matcher, command, 60}
		},
		Trust:   "start copilot here and trust the folder for future sessions",
		HomeVar: "COPILOT_HOME", TrustFile: "config.json",
		Trusted: func(config []byte, top string) (bool, error) {
			settings, err := lenient(config)
			return slices.ContainsFunc(field[[]string](settings, "trustedFolders"), func(folder string) bool { return within(folder, top) }), err
		},
	},
}

// copilotKind goes by the fields, since its own format names no event.
func copilotKind(payload object) Kind {
	switch {
	case payload.has("toolResult"):
		return AfterTool
	case payload.has("toolName"):
		return BeforeTool
	case payload.has("stopReason"):
		return TurnEnd
	case payload.has("trigger"):
		return Compacted
	case payload.has("source"):
		return SessionStart
	case payload.has("reason"):
		return SessionEnd
	}
	return Other
}
