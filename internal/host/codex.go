package host

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

const codexHooks = ".codex/hooks.json"

const codexReaders = "update_plan view_image web_search request_user_input tool_search spawn_agent send_input send_message wait_agent resume_agent " +
	"close_agent list_mcp_resources list_mcp_resource_templates read_mcp_resource message_user get_goal create_goal update_goal list_agent_models"

var codexEvents = []string{"SessionStart", "PreToolUse", "PostToolUse", "Stop", "SessionEnd", "UserPromptSubmit", "SubagentStop"}

var codex = Host{
	Name:      "codex",
	ShellVars: []string{"CODEX_SESSION_ID", "CODEX_THREAD_ID"}, ShellRank: 3,
	heardAt: "PreToolUse PostToolUse UserPromptSubmit SessionStart",
	claims: func(payload object) bool {
		return payload.has("turn_id") || strings.HasPrefix(filepath.Base(payload.text("transcript_path")), "rollout-")
	},
	read: func(payload object, event *Event) {
		readCommon(payload, event)
		event.Project = payload.text("workspace_cwd")
		switch tool, command := payload.text("tool_name"), payload.child("tool_input").text("command"); tool {
		case "apply_patch":
			event.Edited = shell.PatchPaths(command)
			// A shell call that turns out to be a patch has no after-event of its own.
			event.Call = cmp.Or(payload.text("parent_tool_use_id"), event.Call)
		case "Bash":
			event.readShell(command, "")
		default:
			event.Opaque = !text.Among(tool, codexReaders)
		}
	},
	reply: nestedReply,
	Setup: Setup{
		File: codexHooks, Signs: []string{".codex"},
		Events: codexEvents,
		Entry: func(event, command string, seconds int) any {
			if event == "SessionEnd" {
				return grouped(command, 3) // the most that it allows
			}
			return grouped(command, seconds)
		},
		Stop: "Stop", TimeoutKey: "timeout", TimeoutUnit: time.Second,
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
			approved := map[string]bool{}
			for key, state := range settings.Hooks.State {
				if place, ok := strings.CutPrefix(key, filepath.Join(top, codexHooks)+":"); ok && state["trusted_hash"] != nil {
					event, _, _ := strings.Cut(place, ":")
					approved[strings.ReplaceAll(event, "_", "")] = true
				}
			}
			return !slices.ContainsFunc(codexEvents, func(event string) bool { return !approved[strings.ToLower(event)] }), nil
		},
	},
}
