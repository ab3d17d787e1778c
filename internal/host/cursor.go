package host

import "cmp"

// cursor follows that host's documentation, and has never been run against it.
var cursor = Host{
	Name:      "cursor",
	ShellVars: []string{"CURSOR_CONVERSATION_ID"}, ShellRank: 6,
	claims: func(payload object) bool { return payload.has("conversation_id", "cursor_version") },
	read: func(payload object, event *Event) {
		claude.read(payload, event)
		event.Session = cmp.Or(payload.text("conversation_id"), event.Session)
		if roots := field[[]string](payload, "workspace_roots"); len(roots) > 0 {
			event.Project, event.Dir = roots[0], cmp.Or(event.Dir, roots[0])
		}
		event.Continued = field[int](payload, "loop_count") > 0
		if payload.text("tool_name") == "Shell" {
			event.Command = payload.child("tool_input").text("command")
		}
		if event.Name == "afterFileEdit" {
			event.Kind, event.Edited = AfterTool, payload.texts("file_path")
		}
	},
	reply: func(event Event, message string, objects bool) Reply {
		if event.Kind == TurnEnd && objects {
			return answer(fields{"followup_message": message})
		}
		return answer(fields{"additional_context": message})
	},
	Setup: Setup{
		File: ".cursor/hooks.json", Signs: []string{".cursor"}, Program: "cursor-agent", Version: 1,
		Events: []Hook{{"sessionStart", ""}, {"postToolUse", ""}, {"preCompact", ""}, {"stop", ""}},
		Entry:  func(_, command string) any { return fields{"command": command} },
		Caveat: "it follows Cursor's docs and is untested",
	},
}
