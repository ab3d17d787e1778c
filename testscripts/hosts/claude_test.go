package hosts

import (
	"testing"

	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/testbed/agents"
)

// Whether Claude Code loads a leaf by itself depends on the project, and it tells us only afterwards.
func TestTheBinariesWiredByHand(t *testing.T) {
	const settings = `{"hooks": {"PostToolUse": [{"hooks": [{"type": "command", "command": "deliver-leaf"}, {"type": "command", "command": "format-and-lint"}]}]}}`
	for layout, arrange := range map[string]string{
		"root AGENTS.md": "true", "no root file": "rm AGENTS.md", "root CLAUDE.md": "mv AGENTS.md CLAUDE.md; ln -s AGENTS.md b/CLAUDE.md",
	} {
		t.Run(layout, func(t *testing.T) {
			h := agents.Claude
			repo := project(t, h)
			repo.Must("sh", "-c", arrange)
			repo.Write(".claude/settings.json", settings)
			requests := h.Run(repo, h.Read(repo.Path("a/x.txt")), h.Read(repo.Path("b/x.txt")), h.Write(repo.Path("a/tidy.py"), "x=1\n"))
			expectOnce(t, requests[1], "CONTENT-OF-a", "LEAF-a-RULE")
			expectOnce(t, requests[3], "LEAF-a-RULE", "LEAF-b-RULE", "with ruff:\n@@ -1,1 +1,1 @@\n-x=1\n+x = 1")
		})
	}
}

func TestThePlugin(t *testing.T) {
	h := agents.Claude
	repo := project(t, h).With("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1")
	claude, source := h.Program(repo), testbed.Published(t).Dir
	repo.Must(claude, "plugin", "validate", "--strict", source)
	repo.Must(claude, "plugin", "validate", "--strict", source+"/plugins/handrail")
	repo.Must(claude, "plugin", "marketplace", "add", source)
	repo.Must(claude, "plugin", "install", "handrail@handrail")
	for _, file := range []string{"a/plugin-alone.py", "b/with-project-hooks.py"} {
		requests := h.Run(repo, h.Write(repo.Path(file), "import os\n"))
		expectOnce(t, requests[1], "`os` imported but unused", "LEAF-"+file[:1]+"-RULE")
		repo.Must("handrail", "install", "claude")
	}
}

func TestAFailingCommandIsATouchToo(t *testing.T) {
	repo := project(t, agents.Claude)
	repo.Must("handrail", "install", "claude")
	expectOnce(t, agents.Claude.Run(repo, agents.Claude.Shell("cat a/x.txt; exit 3"))[1], "CONTENT-OF-a", "LEAF-a-RULE")
}
