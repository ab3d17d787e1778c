package session

import (
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/host"
)

func TestWhichHostsVariableNamesTheSession(t *testing.T) {
	for _, c := range []struct{ set, program, want string }{
		{"", "claude", " "},
		{"CODEX_THREAD_ID CODEX_SESSION_ID", "codex", "codex CODEX_SESSION_ID"},
		{"CODEX_THREAD_ID CLAUDE_CODE_SESSION_ID", "/bin/claude", "claude CLAUDE_CODE_SESSION_ID"},
		{"CODEX_THREAD_ID CURSOR_CONVERSATION_ID", "unknown", "codex CODEX_THREAD_ID"},
	} {
		for _, h := range host.Hosts {
			for _, variable := range h.ShellVars {
				t.Setenv(variable, "")
			}
		}
		for variable := range strings.FieldsSeq(c.set) {
			t.Setenv(variable, variable)
		}
		if name, id := fromShell(c.program); name+" "+id != c.want {
			t.Errorf("%+v: got %s %s", c, name, id)
		}
	}
}
