package host

import (
	"cmp"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

var claude = Host{
	Name:        "claude",
	LoadsOnRead: true, OwnLeaf: "CLAUDE.md", SessionVar: "CLAUDE_CODE_SESSION_ID",
	ShellVars: []string{"CLAUDE_CODE_SESSION_ID"}, ShellRank: 7,
	claims: func(object) bool { return true },
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		input := payload.child("tool_input")
		paths := input.texts("file_path", "notebook_path", "path")
		switch tool := payload.text("tool_name"); tool {
		case "Write", "Edit", "MultiEdit", "NotebookEdit", "":
			event.Edited = paths
		case "Bash":
			event.Command = input.text("command")
			event.Edited = field[[]string](payload.child("tool_response").child("bashEditDiff"), "changedFiles")
		case "Grep", "Glob":
			event.Seen, event.Hits = paths, field[[]string](payload.child("tool_response"), "filenames")
		default:
			event.Seen, event.Reads = paths, tool == "Read"
		}
		if event.Name == "PostToolUseFailure" && event.Command != "" {
			event.Kind = AfterTool
		}
		if event.Kind == InstructionsLoaded {
			event.Loaded = payload.texts("file_path")
		}
	},
	reply: func(event Event, message string, objects bool) Reply {
		if objects {
			return Reply{Stderr: message + "\n", Code: 2}
		}
		return nestedReply(event, message, false)
	},
	Setup: Setup{
		File: ".claude/settings.json", Signs: []string{".claude", "CLAUDE.md"},
		Events: []Hook{
			{"SessionStart", ""}, {"PreToolUse", "Write|Edit|MultiEdit|NotebookEdit"}, {"PostToolUse", ""},
			{"PostToolUseFailure", "Bash"}, {"InstructionsLoaded", ""}, {"Stop", ""}, {"SessionEnd", ""},
		},
		Entry: grouped(60),
	},
}

// The rest is what other hosts took over from Claude Code.

func readCommon(payload object, event *Event) {
	event.Name, event.Dir = strings.TrimSpace(payload.text("hook_event_name")), payload.text("cwd")
	event.Session, event.Agent = payload.text("session_id"), payload.text("agent_id")
	event.Continued = field[bool](payload, "stop_hook_active")
	if id := payload.text("tool_use_id"); id != "" {
		event.ID = id + string(payload["tool_input"])
	}
	switch event.Name {
	case "PreToolUse", "preToolUse", "BeforeTool":
		event.Kind = BeforeTool
	case "PostToolUse", "postToolUse", "AfterTool", "":
		event.Kind = AfterTool
	case "Stop", "stop", "AfterAgent":
		event.Kind = TurnEnd
	case "SessionStart", "sessionStart":
		if event.Kind = SessionStart; payload.text("source") == "compact" {
			event.Kind = Compacted
		}
	case "SessionEnd", "sessionEnd":
		event.Kind = SessionEnd
	case "PostCompact", "preCompact":
		event.Kind = Compacted
	case "InstructionsLoaded":
		event.Kind = InstructionsLoaded
	}
}

// nestedReply adds to a tool's result even when it objects, since on most hosts a block would replace that.
func nestedReply(event Event, message string, objects bool) Reply {
	switch {
	case event.Kind == TurnEnd && objects:
		return answer(fields{"decision": "block", "reason": message})
	case event.Kind == BeforeTool && objects:
		return Reply{Stderr: message + "\n", Code: 2}
	case event.Kind != AfterTool:
		// The model is not listening, so tell the person.
		return answer(fields{"systemMessage": text.EscapeLines(message)})
	}
	return answer(fields{"hookSpecificOutput": fields{"hookEventName": cmp.Or(event.Name, "PostToolUse"), "additionalContext": message}})
}

func grouped(timeout int) func(matcher, command string) any {
	type hook struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	return func(matcher, command string) any {
		return struct {
			Matcher string `json:"matcher,omitempty"`
			Hooks   []hook `json:"hooks"`
		}{matcher, []hook{{"command", command, timeout}}}
	}
}
