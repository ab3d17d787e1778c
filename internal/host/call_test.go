package host

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

var kindNames = map[Kind]string{
	BeforeTool: "before", AfterTool: "after", TurnEnd: "stop", SessionStart: "start", SessionEnd: "end", Prompt: "prompt", SubagentEnd: "subagent-end",
}

func describe(e Event) string {
	words := []string{kindNames[e.Kind]}
	for word, holds := range map[string]bool{
		"opaque": e.Opaque, "failed": e.Failed, "replaces": e.Replaces, "subagent": e.Agent != "", "unheard": !e.Heard(), "shell": e.Command != "",
	} {
		if holds {
			words = append(words, word)
		}
	}
	slices.Sort(words[1:])
	if e.Original != nil {
		words = append(words, fmt.Sprintf("was-%d-bytes", len(*e.Original)))
	}
	return strings.Join(append(words, e.Edited...), " ")
}

func TestWhatRecordedEventsSay(t *testing.T) {
	for name, want := range map[string]string{
		"claude-code/UserPromptSubmit":          "prompt",
		"claude-code/PreToolUse-Write":          "before /r/n.py",
		"claude-code/PreToolUse-Agent":          "before",
		"claude-code/PreToolUse-Bash":           "before opaque shell",
		"claude-code/PostToolUse-Write":         "after was-0-bytes /r/w/new.go",
		"claude-code/PostToolUse-Edit-subagent": "after subagent was-39-bytes /r/pkg/a.go",
		"claude-code/PostToolUse-NotebookEdit":  "after was-156-bytes /r/n.ipynb",
		"claude-code/PostToolUse-Grep":          "after",
		"claude-code/PostToolUse-Bash-editdiff": "after opaque shell /r/gone.txt /r/made.txt /r/old.txt",
		"claude-code/PostToolUseFailure-Bash":   "after opaque shell",
		"claude-code/SubagentStop":              "subagent-end subagent unheard",
		"claude-code/Stop":                      "stop unheard",

		"codex/SessionStart-startup":             "start",
		"codex/UserPromptSubmit":                 "prompt",
		"codex/PreToolUse-apply_patch-via-shell": "before /r/v.txt",
		"codex/PostToolUse-Bash":                 "after opaque shell",
		"codex/SessionEnd":                       "end unheard",

		"gemini/BeforeAgent":                  "prompt",
		"gemini/BeforeTool-run_shell_command": "before opaque shell unheard",
		"gemini/AfterTool-read_file":          "after",
		"gemini/AfterTool-replace":            "after was-39-bytes /r/pkg/a.go",
		"gemini/AfterTool-replace-failed":     "after failed unheard /r/n.py",
		"gemini/SessionEnd":                   "end unheard",

		"copilot/userPromptSubmitted":                       "prompt",
		"copilot/preToolUse-task":                           "before",
		"copilot/preToolUse-bash-subagent":                  "before opaque shell subagent",
		"copilot/PostToolUse-Bash-subagent-claude-settings": "after opaque shell subagent",
		"copilot/postToolUseFailure-edit":                   "after failed /r/n.py",
		"copilot/PostToolUseFailure-Edit-claude-settings":   "after failed /r/n.py",
		"copilot/subagentStop":                              "subagent-end subagent unheard",
		"copilot/agentStop":                                 "stop unheard",
		"copilot/sessionEnd":                                "end unheard",

		"opencode/tool.execute.before-bash": "before opaque shell unheard",
		"opencode/tool.execute.after-edit":  "after /r/pkg/a.go",
		"opencode/tool.execute.after-mcp":   "after opaque",

		"omp/tool_call-edit":          "before unheard /r/n.py",
		"omp/tool_call-write-mcp":     "before unheard",
		"omp/tool_call-mcp":           "before opaque unheard",
		"omp/tool_result-read":        "after",
		"omp/tool_result-edit":        "after was-39-bytes /r/pkg/a.go",
		"omp/tool_result-edit-failed": "after failed /r/n.py",
	} {
		if got := describe(parse(t, name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestWhatDocumentedEventsSay(t *testing.T) {
	const cursor = `"conversation_id": "c", "hook_event_name": `
	for payload, want := range map[string]string{
		`"hook_event_name": "SessionStart", "source": "clear"`:                                            "start replaces",
		`"hook_event_name": "PreToolUse", "tool_name": "mcp__fs__put", "tool_input": {"path": "a"}`:       "before opaque",
		`"hook_event_name": "PostToolUseFailure", "tool_name": "Write", "tool_input": {"file_path": "a"}`: "after failed /r/a",

		cursor + `"beforeSubmitPrompt"`: "prompt unheard",
		cursor + `"preToolUse", "tool_name": "Shell", "tool_input": {"command": "ls"}`:          "before opaque shell unheard",
		cursor + `"postToolUse", "tool_name": "Delete", "tool_input": {"file_path": "a"}`:       "after /r/a",
		cursor + `"postToolUseFailure", "tool_name": "Write", "tool_input": {"file_path": "a"}`: "after failed unheard /r/a",
	} {
		if event, err := Parse([]byte("{"+payload+"}"), "/r"); err != nil || describe(event) != want {
			t.Errorf("%s: got %q, %v; want %q", payload, describe(event), err, want)
		}
	}
}

func TestACallsEventsAndNoOthersShareItsName(t *testing.T) {
	seen := map[string]bool{"": true}
	for _, names := range [][]string{
		{"codex/PreToolUse-Bash-patch", "codex/PreToolUse-apply_patch-via-shell"},
		{"gemini/BeforeTool-replace", "gemini/AfterTool-replace-failed"},
		{"gemini/AfterTool-replace"},
		{"copilot/preToolUse-edit", "copilot/postToolUseFailure-edit", "copilot/PostToolUseFailure-Edit-claude-settings"},
		{"copilot/preToolUse-bash-subagent", "copilot/PostToolUse-Bash-subagent-claude-settings"},
		{"copilot/postToolUse-apply_patch", "copilot/PostToolUse-Edit-patch-claude-settings"},
		{"opencode/tool.execute.before-mcp", "opencode/tool.execute.after-mcp"},
		{"omp/tool_call-mcp", "omp/tool_result-mcp"},
		{"omp/tool_call-write-mcp"},
	} {
		first := parse(t, names[0])
		if seen[first.Call] {
			t.Errorf("%s has the name %q", names[0], first.Call)
		}
		seen[first.Call] = true
		for _, name := range names[1:] {
			if e := parse(t, name); e.Call != first.Call || e.Session != first.Session || e.Agent != first.Agent {
				t.Errorf("%s is %+v, and %s is %+v", names[0], first, name, e)
			}
		}
	}
}

func TestCopilotsSubagentIsInItsParentsSession(t *testing.T) {
	if parent, child := parse(t, "copilot/preToolUse-task"), parse(t, "copilot/preToolUse-bash-subagent"); child.Session != parent.Session {
		t.Errorf("%q and %q", parent.Session, child.Session)
	}
}

func TestWhatACallNames(t *testing.T) {
	for name, want := range map[string]string{
		"claude-code/PostToolUse-Bash":     "/r/old.txt",
		"claude-code/PreToolUse-Write":     "/r/n.py",
		"codex/PreToolUse-Bash-patch":      "/r/v.txt",
		"opencode/tool.execute.before-mcp": "/r/m.py",
		"omp/tool_call-mcp":                "/r/m.py",
	} {
		if e := parse(t, name).Effects(); e.ReadOnly || !e.Names(want) || e.Names("/r/pkg/a.go") {
			t.Errorf("%s: %+v", name, e)
		}
	}
	for _, name := range []string{"claude-code/PostToolUse-Read", "codex/PostToolUse-Bash", "gemini/AfterTool-run_shell_command"} {
		if e := parse(t, name).Effects(); !e.ReadOnly {
			t.Errorf("%s: %+v", name, e)
		}
	}
}

func TestEveryHostsEditQuotesBothTexts(t *testing.T) {
	for _, name := range []string{"claude-code/PostToolUse-Edit", "gemini/AfterTool-replace", "copilot/postToolUse-edit", "opencode/tool.execute.after-edit"} {
		if texts := parse(t, name).Texts; !slices.Contains(texts, "return 1") || !slices.Contains(texts, "return 2") {
			t.Errorf("%s: %q", name, texts)
		}
	}
}
