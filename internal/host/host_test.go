package host

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

func recorded(t testing.TB) (names []string) {
	dir := filepath.Join(testbed.Root(), "testscripts", "payloads")
	paths, _ := filepath.Glob(dir + "/*/*.json")
	for _, path := range paths {
		names = append(names, strings.TrimSuffix(path[len(dir)+1:], ".json"))
	}
	if len(names) == 0 {
		t.Fatal("no recorded events")
	}
	return names
}

func parse(t *testing.T, name string) Event {
	event, err := Parse([]byte(testbed.Payload(name, "/r")), "/r")
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return event
}

func TestEveryRecordedEventIsKnownByItsHost(t *testing.T) {
	for _, name := range recorded(t) {
		if event := parse(t, name); !strings.HasPrefix(name, event.Host.Name) || event.Kind == Other {
			t.Errorf("%s is read as kind %d of %s", name, event.Kind, event.Host.Name)
		}
	}
}

func TestTheEditedPaths(t *testing.T) {
	for name, want := range map[string]string{
		"codex/PostToolUse-apply_patch":                  "/r/w/new.go /r/pkg/a.go /r/old.txt /r/moved.txt /r/gone.txt",
		"codex/PostToolUse-apply_patch-via-shell":        "/r/sh/viash.txt",
		"copilot/postToolUse-apply_patch":                "/r/w/new.go /r/pkg/a.go",
		"copilot/PostToolUse-Edit-patch-claude-settings": "/r/w/new.go /r/pkg/a.go",
		"copilot/postToolUse-create":                     "/r/w/new.go",
		"gemini/AfterTool-replace":                       "/r/pkg/a.go",
		"gemini/AfterTool-read_file":                     "",
		"omp/tool_result-edit-multi":                     "/r/w/new.go /r/old.txt",
		"omp/tool_result-read":                           "",
		"opencode/tool.execute.after-apply_patch":        "/r/w/new.go /r/pkg/a.go",
		"opencode/tool.execute.after-edit":               "/r/pkg/a.go",
	} {
		if got := strings.Join(parse(t, name).Edited, " "); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestCopilotsTwoFormsOfAnEventShareAnID(t *testing.T) {
	if a, b := parse(t, "copilot/postToolUse-edit"), parse(t, "copilot/PostToolUse-Edit-claude-settings"); a.ID != b.ID || a.Session != b.Session {
		t.Errorf("%+v and %+v", a, b)
	}
}

func TestCursorAsDocumented(t *testing.T) {
	event, _ := Parse([]byte(`{"conversation_id": "c", "hook_event_name": "postToolUse", "workspace_roots": ["/r"],
		"tool_name": "Write", "tool_input": {"file_path": "a.py"}}`), "/")
	if reply := event.Reply("x", true); event.Session != "c" || strings.Join(event.Edited, "") != "/r/a.py" || reply != (Reply{Stdout: `{"additional_context":"x"}` + "\n"}) {
		t.Errorf("%+v, %+v", event, reply)
	}
}

func FuzzParse(f *testing.F) {
	for _, name := range recorded(f) {
		f.Add(testbed.Payload(name, "/r"))
	}
	f.Fuzz(func(t *testing.T, payload string) {
		event, err := Parse([]byte(payload), "/r")
		if err != nil {
			return
		}
		for _, path := range append(event.Edited, event.Seen...) {
			if !filepath.IsAbs(path) {
				t.Errorf("%q is not absolute", path)
			}
		}
		if reply := event.Reply(payload, false); !json.Valid([]byte(reply.Stdout)) || reply.Code != 0 {
			t.Errorf("the reply is %+v", reply)
		}
	})
}
