package host

import "cmp"

// cursor follows that host's documentation, and has never been run against it.
var cursor = Host{
	Name:      "cursor",
	ShellVars: []string{"CURSOR_CONVERSATION_ID"}, ShellRank: 6,
	heardAt: "postToolUse sessionStart",
	claims:  func(payload object) bool { return payload.has("conversation_id", "cursor_version") },
	read: func(payload object, event *Event) {
		claude.read(payload, event)
		event.Session = cmp.Or(payload.text("conversation_id"), event.Session)
		if roots := field[[]string](payload, "workspace_roots"); len(roots) > 0 {
			event.Project, event.Dir = roots[0], cmp.Or(event.Dir, roots[0])
		}
		event.Continued = field[int](payload, "loop_count") > 0
		switch input := payload.child("tool_input"); {
		case payload.text("tool_name") == "Shell":
			event.readShell(input.text("command"), input.text("working_directory"))
		case payload.text("tool_name") == "Delete":
			event.Edited, event.Seen, event.Opaque = event.Seen, nil, false
		case event.Name == "afterFileEdit":
			event.Kind, event.Edited = AfterTool, payload.texts("file_path")
			event.readCall("", "", payload["edits"])
		}
	},
	reply: func(event Event, message string, objects bool) Reply {
		switch {
		case event.Kind == TurnEnd && objects:
			return answer(fields{"followup_message": message})
		case event.Kind == BeforeTool && objects:
			return answer(fields{"permission": "deny", "agent_message": message, "user_message": message})
		}
		return answer(fields{"additional_context": message})
	},
	Setup: Setup{
		File: ".cursor/hooks.json", Signs: []string{".cursor"}, Program: "cursor-agent", Version: 1,
		Events: []string{"sessionStart", "postToolUse", "preCompact", "stop", "sessionEnd", "beforeSubmitPrompt", "preToolUse", "postToolUseFailure"},
		Entry:  func(_, command string, _ int) any { return fields{"command": command} },
		Caveat: "it follows Cursor's docs and is untested",
	},
}
