package host

import (
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/files"
)

var gemini = Host{
	Name:          "gemini",
	SkipsGitHooks: true,
	ShellVars:     []string{"GEMINI_SESSION_ID"}, ShellRank: 5,
	claims: func(payload object) bool {
		switch payload.text("hook_event_name") {
		case "BeforeTool", "AfterTool", "AfterAgent":
			return true
		case "SessionStart", "SessionEnd":
			return payload.has("timestamp") && payload.has("transcript_path")
		}
		return false
	},
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		input := payload.child("tool_input")
		switch payload.text("tool_name") {
		case "write_file", "replace":
			event.Edited = input.texts("file_path")
		case "run_shell_command":
			event.Command, event.Project, event.Dir = input.text("command"), event.Dir, files.From(event.Dir, input.text("dir_path"))
		default:
			event.Seen = input.texts("file_path", "dir_path", "path")
		}
	},
	reply: nestedReply,
	Setup: Setup{
		File: ".gemini/settings.json", Signs: []string{".gemini", "GEMINI.md"},
		Events: []Hook{
			{"SessionStart", ""}, {"BeforeTool", "write_file|replace|run_shell_command"}, {"AfterTool", ""}, {"AfterAgent", ""}, {"SessionEnd", ""},
		},
		Entry:     grouped(60_000),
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
