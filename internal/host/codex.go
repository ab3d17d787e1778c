package host

import (
	"path/filepath"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/text"
)

const codexHooks = ".codex/hooks.json"

var codex = Host{
	Name:      "codex",
	ShellVars: []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"}, ShellRank: 3,
	claims: func(payload object) bool {
		return payload.has("turn_id") || strings.HasPrefix(filepath.Base(payload.text("transcript_path")), "rollout-")
	},
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		event.Project = payload.text("workspace_cwd")
		switch command := payload.child("tool_input").text("command"); payload.text("tool_name") {
		case "apply_patch":
			event.Edited = patchPaths(command)
		case "Bash":
			event.Command = command
		}
	},
	reply: nestedReply,
	Setup: Setup{
		File: codexHooks, Signs: []string{".codex"},
		Events:  []Hook{{"SessionStart", ""}, {"PreToolUse", "apply_patch"}, {"PostToolUse", ""}, {"Stop", ""}},
		Entry:   grouped(60),
		Trust:   "start codex here, trust the folder, and approve handrail's hooks in /hooks",
		HomeVar: "CODEX_HOME", TrustFile: "config.toml", TrustLapses: true,
		Trusted: func(config []byte, top string) (bool, error) {
			var settings struct {
				Hooks struct{ State map[string]map[string]any }
			}
			config = text.Decode(config)
			if err := input.CheckTOML(config); err != nil {
				return false, err
			}
			if toml.Unmarshal(config, &settings) != nil {
				debug.Log("codex's config does not parse") // the error may quote it
			}
			for key, state := range settings.Hooks.State {
				if strings.HasPrefix(key, filepath.Join(top, codexHooks)+":post_tool_use:") && state["trusted_hash"] != nil {
					return true, nil
				}
			}
			return false, nil
		},
	},
}
