package host

import (
	"cmp"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/text"
)

// claudeReaders are its tools that write no file of the work tree.
const claudeReaders = "Read Grep Glob LS LSP WebFetch WebSearch AskUserQuestion TodoWrite Agent Task SendMessage Skill ToolSearch " +
	"TaskCreate TaskGet TaskList TaskUpdate TaskOutput TaskStop BashOutput KillShell EnterPlanMode ExitPlanMode " +
	"CronCreate CronDelete CronList ScheduleWakeup ListMcpResourcesTool ReadMcpResourceTool StructuredOutput ListAgents ReportFindings Workflow"

var claude = Host{
	Name:        "claude",
	LoadsOnRead: true, OwnLeaf: "CLAUDE.md", SessionVar: "CLAUDE_CODE_SESSION_ID",
	ShellVars: []string{"CLAUDE_CODE_SESSION_ID"}, ShellRank: 7,
	heardAt: "PreToolUse PostToolUse PostToolUseFailure UserPromptSubmit SessionStart",
	claims:  func(object) bool { return true },
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		input, response := payload.child("tool_input"), payload.child("tool_response")
		paths := input.texts("file_path", "notebook_path", "path")
		switch tool := payload.text("tool_name"); tool {
		case "Write", "Edit", "MultiEdit", "NotebookEdit", "":
			event.Edited, event.Original = paths, cmp.Or(field[*string](response, "originalFile"), field[*string](response, "original_file"))
			if event.Failed = event.Failed || response.text("error") != ""; response.text("type") == "create" {
				event.Original = new("")
			}
		case "Bash":
			event.readShell(input.text("command"), "")
			event.Edited = field[[]string](response.child("bashEditDiff"), "changedFiles")
		case "Grep", "Glob":
			event.Seen, event.Hits = paths, field[[]string](response, "filenames")
		default:
			event.Seen, event.Reads, event.Opaque = paths, tool == "Read", !text.Among(tool, claudeReaders)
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
		Events: []string{
			"SessionStart", "PreToolUse", "PostToolUse", "PostToolUseFailure", "InstructionsLoaded", "Stop", "SessionEnd", "UserPromptSubmit", "SubagentStop",
		},
		Entry: func(_, command string, seconds int) any { return grouped(command, seconds) },
		Stop:  "Stop", TimeoutKey: "timeout", TimeoutUnit: time.Second,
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
	event.readCall(payload.text("tool_use_id"), payload.text("tool_name"), payload["tool_input"])
	switch event.Name {
	case "PreToolUse", "preToolUse", "BeforeTool":
		event.Kind = BeforeTool
	case "PostToolUse", "postToolUse", "AfterTool", "":
		event.Kind = AfterTool
	case "PostToolUseFailure", "postToolUseFailure":
		event.Kind, event.Failed = AfterTool, true
	case "UserPromptSubmit", "BeforeAgent", "userPromptSubmitted", "beforeSubmitPrompt":
		event.Kind = Prompt
	case "SubagentStop", "subagentStop":
		event.Kind = SubagentEnd
	case "Stop", "stop", "AfterAgent":
		event.Kind = TurnEnd
	case "SessionStart", "sessionStart":
		event.Replaces = payload.text("source") == "clear"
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
	case !event.Heard():
		// The model is not listening, so tell the person.
		return answer(fields{"systemMessage": text.EscapeLines(message)})
	}
	return answer(fields{"hookSpecificOutput": fields{"hookEventName": cmp.Or(event.Name, "PostToolUse"), "additionalContext": message}})
}

// grouped is an entry for all tools: any that we do not know may write.
func grouped(command string, timeout int) any {
	type hook struct {
		Type    string `json:"type"`
		Command string `json:"command"`
		Timeout int    `json:"timeout"`
	}
	return fields{"hooks": []hook{{"command", command, timeout}}}
}
