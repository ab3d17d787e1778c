package host

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

const copilotReaders = "view grep rg glob web_fetch web_search ask_user update_todo report_intent task skill sql session_store_sql read_agent write_agent list_agents " +
	"read_bash list_bash stop_bash fetch_copilot_cli_documentation task_complete exit_plan_mode"

// copilot has a format of its own, and also runs Claude Code's hooks in a variant of that host's.
var copilot = Host{
	Name:        "copilot",
	LoadsOnRead: true,
	// In a subagent's shell, it holds an id that no event has.
	RenamesSubagents: true,
	ShellVars:        []string{"COPILOT_AGENT_SESSION_ID"}, ShellRank: 4,
	heardAt: "preToolUse PreToolUse postToolUse PostToolUse postToolUseFailure PostToolUseFailure sessionStart SessionStart userPromptSubmitted UserPromptSubmit",
	claims:  func(payload object) bool { return payload.has("sessionId", "timestamp") },
	read: func(payload object, event *Event) {
		if payload.has("sessionId") {
			payload["hook_event_name"], _ = json.Marshal(copilotEvent(payload))
		}
		readCommon(payload, event)
		tool, args, at := payload.text("tool_name"), "tool_input", field[time.Time](payload, "timestamp").UnixMilli()
		if payload.has("sessionId") {
			tool, args, at = payload.text("toolName"), "toolArgs", field[int64](payload, "timestamp")
			event.Session, event.Agent = payload.text("sessionId"), payload.text("agentId")
		}
		event.Session = cmp.Or(payload.text("parentAgentId"), payload.text("parent_agent_id"), event.Session)
		input := payload.child(args)
		if input == nil {
			_ = json.Unmarshal([]byte(payload.text(args)), &input) // a patch comes as plain text, read below
		}
		event.readCall("", "", payload[args]) // its two formats name one tool differently
		paths := input.texts("path", "file_path")
		switch tool {
		case "create", "edit", "apply_patch", "Write", "Edit":
			event.Edited = append(paths, shell.PatchPaths(cmp.Or(input.text("input"), payload.text(args)))...)
		case "bash", "Bash":
			event.readShell(input.text("command"), "")
		default:
			event.Seen, event.Reads = paths, tool == "view" || tool == "Read"
			event.Opaque = !text.Among(tool, copilotReaders) && !text.Among(tool, claudeReaders)
		}
		event.ID = fmt.Sprint(at, event.Call)
	},
	reply: func(event Event, message string, objects bool) Reply {
		switch {
		case event.Kind == TurnEnd && objects:
			return nestedReply(event, message, true)
		case event.Kind == BeforeTool && objects:
			return answer(fields{"permissionDecision": "deny", "permissionDecisionReason": message})
		}
		return answer(fields{"additionalContext": message})
	},
	Setup: Setup{
		File: ".github/hooks/handrail.json", Signs: []string{".github/hooks", ".github/copilot-instructions.md"}, Version: 1,
		Events: []string{
			"sessionStart", "preToolUse", "postToolUse", "preCompact", "agentStop", "sessionEnd", "userPromptSubmitted", "postToolUseFailure", "subagentStop",
		},
		Entry: func(_, command string, seconds int) any {
			return struct {
				Type    string `json:"type"`
				Bash    string `json:"bash"`
				Timeout int    `json:"timeoutSec"`
			}{"command", command, seconds}
		},
		Stop: "agentStop", TimeoutKey: "timeoutSec", TimeoutUnit: time.Second,
		Trust:   "start copilot here and trust the folder for future sessions",
		HomeVar: "COPILOT_HOME", TrustFile: "config.json",
		Trusted: func(config []byte, top string) (bool, error) {
			settings, err := lenient(config)
			return slices.ContainsFunc(field[[]string](settings, "trustedFolders"), func(folder string) bool { return within(folder, top) }), err
		},
	},
}

// copilotEvent goes by the fields, since its own format names no event.
func copilotEvent(payload object) string {
	switch {
	case payload.has("toolResult"):
		return "postToolUse"
	case payload.has("toolName") && payload.has("error"):
		return "postToolUseFailure"
	case payload.has("toolName"):
		return "preToolUse"
	case payload.has("agentName"):
		return "subagentStop"
	case payload.has("stopReason"):
		return "stop"
	case payload.has("trigger"):
		return "preCompact"
	case payload.has("source"):
		return "sessionStart"
	case payload.has("reason"):
		return "sessionEnd"
	case payload.has("prompt"):
		return "userPromptSubmitted"
	}
	return "unnamed"
}
