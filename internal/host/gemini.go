package host

import (
	"path/filepath"
	"slices"
	"time"

	"github.com/handrail/handrail/internal/text"
)

const geminiReaders = "read_file read_many_files list_directory glob grep_search search_file_content google_web_search web_fetch write_todos " +
	"ask_user activate_skill get_internal_docs enter_plan_mode exit_plan_mode update_topic invoke_agent codebase_investigator cli_help generalist " +
	"list_background_processes read_background_output list_mcp_resources read_mcp_resource complete_task"

var gemini = Host{
	Name:          "gemini",
	ShellSign:     "GEMINI_CLI",
	SkipsGitHooks: true,
	ShellVars:     []string{"GEMINI_SESSION_ID"}, ShellRank: 5,
	heardAt: "AfterTool BeforeAgent SessionStart",
	claims: func(payload object) bool {
		switch payload.text("hook_event_name") {
		case "BeforeTool", "AfterTool", "BeforeAgent", "AfterAgent":
			return true
		case "SessionStart", "SessionEnd":
			return payload.has("timestamp") && payload.has("transcript_path")
		}
		return false
	},
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		input, response := payload.child("tool_input"), payload.child("tool_response")
		if response.child("error") != nil {
			event.Name, event.Failed = "AfterTool.error", true // the model gets the error alone
		}
		switch tool := payload.text("tool_name"); tool {
		case "write_file", "replace":
			event.Edited = input.texts("file_path")
			event.Original = field[*string](response.child("returnDisplay"), "originalContent")
		case "run_shell_command":
			event.readShell(input.text("command"), input.text("dir_path"))
		default:
			event.Seen, event.Opaque = input.texts("file_path", "dir_path", "path"), !text.Among(tool, geminiReaders)
		}
	},
	reply: nestedReply,
	Setup: Setup{
		File: ".gemini/settings.json", Signs: []string{".gemini", "GEMINI.md"},
		Events: []string{"SessionStart", "BeforeTool", "AfterTool", "AfterAgent", "SessionEnd", "BeforeAgent"},
		Entry:  func(_, command string, seconds int) any { return grouped(command, seconds*1000) },
		Stop:   "AfterAgent", TimeoutKey: "timeout", TimeoutUnit: time.Millisecond,
		Trust:     "start gemini here and trust the folder",
		TrustFile: "trustedFolders.json",
		Trusted: func(config []byte, top string) (bool, error) {
			rules, err := lenient(config)
			nearest, trusted := "", false
			for folder := range rules {
				rule := rules.text(folder)
				if rule == "TRUST_PARENT" {
					folder = filepath.Dir(folder)
				}
				if within(folder, top) && len(folder) > len(nearest) {
					nearest, trusted = folder, slices.Contains([]string{"TRUST_FOLDER", "TRUST_PARENT"}, rule)
				}
			}
			return trusted, err
		},
	},
}
