package host

import "cmp"

var claude = Host{
	Name:   "claude",
	claims: func(object) bool { return true },
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		input := payload.child("tool_input")
		paths := input.texts("file_path", "notebook_path", "path")
		switch payload.text("tool_name") {
		case "Write", "Edit", "MultiEdit", "NotebookEdit", "":
			event.Edited = paths
		case "Bash":
			event.Command = input.text("command")
			event.Edited = field[[]string](payload.child("tool_response").child("bashEditDiff"), "changedFiles")
		case "Grep", "Glob":
			event.Seen = append(paths, field[[]string](payload.child("tool_response"), "filenames")...)
		default:
			event.Seen = paths
		}
		if event.Kind == InstructionsLoaded {
			event.Seen = payload.texts("file_path")
		}
	},
	inform: nestedContext,
	object: func(_ Event, message string) Reply { return Reply{Stderr: message + "\n", Code: 2} },
}

// readCommon reads the fields that other hosts took over from Claude Code.
func readCommon(payload object, event *Event) {
	event.Name, event.Dir = payload.text("hook_event_name"), payload.text("cwd")
	event.Session, event.Agent = payload.text("session_id"), payload.text("agent_id")
	event.Continued = field[bool](payload, "stop_hook_active")
	switch event.Name {
	case "PreToolUse":
		event.Kind = BeforeTool
	case "PostToolUse", "":
		event.Kind = AfterTool
	case "Stop":
		event.Kind = TurnEnd
	case "SessionStart":
		if event.Kind = SessionStart; payload.text("source") == "compact" {
			event.Kind = Compacted
		}
	case "SessionEnd":
		event.Kind = SessionEnd
	case "PostCompact":
		event.Kind = Compacted
	case "InstructionsLoaded":
		event.Kind = InstructionsLoaded
	}
}

func nestedContext(event Event, message string) Reply {
	if event.Kind == TurnEnd {
		// The model has stopped listening, so tell the person.
		return answer(fields{"systemMessage": message})
	}
	return answer(fields{"hookSpecificOutput": fields{"hookEventName": cmp.Or(event.Name, "PostToolUse"), "additionalContext": message}})
}
