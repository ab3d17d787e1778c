package leaf

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
)

func write(t *testing.T, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}

func newProject(t *testing.T) (root string) {
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "LocalAppData"} {
		t.Setenv(name, t.TempDir())
	}
	root = files.Real(t.TempDir())
	for path, content := range map[string]string{
		".git/HEAD": "", "AGENTS.md": "root", "a/AGENTS.md": "a", "a/b/agents.md": "\xef\xbb\xbfb\r\n", "blank/AGENTS.md": " \n",
		"big/AGENTS.md": strings.Repeat("x", 7000), "a/vendor/AGENTS.md": "theirs",
	} {
		write(t, filepath.Join(root, path), content)
	}
	return root
}

func TestWhichLeavesATouchCallsFor(t *testing.T) {
	root := newProject(t)
	for touches, want := range map[string]string{
		"x":               "",
		"a/new/deep/x":    "a/AGENTS.md=a[]",
		"a a/x":           "a/AGENTS.md=a[]",
		"a/b/x":           "a/b/agents.md=b\n[a/AGENTS.md]",
		"a/b/x a/x":       "a/b/agents.md=b\n[]a/AGENTS.md=a[]",
		"a/x a/AGENTS.md": "",
		"a/vendor/x":      "",
		"blank/x":         "",
		"big/x":           "big/AGENTS.md=[]",
		"../x":            "",
	} {
		var paths []string
		for path := range strings.FieldsSeq(touches) {
			paths = append(paths, filepath.Join(root, path))
		}
		report, got := Preview(root, paths), ""
		for _, l := range report.Leaves {
			got += l.Path + "=" + l.Text + "[" + strings.Join(l.Above, " ") + "]"
		}
		if !strings.EqualFold(got, want) || report.Errors != nil { // some file systems ignore case
			t.Errorf("%s: got %q, %v; want %q", touches, got, report.Errors, want)
		}
	}
}

func TestWhenALeafIsSent(t *testing.T) {
	// A step marked "!" is one at which the leaf is sent.
	for name, steps := range map[string]string{
		"once":                               "touch! touch",
		"until there is room for it":         "unclaimed touch!",
		"again when it changes":              "touch! change touch! touch",
		"again after compaction":             "touch! compact touch!",
		"to a subagent too":                  "touch! subagent! subagent",
		"not for the agent's own edit":       "touch! will-edit change edited touch",
		"for a change before its own edit":   "touch! change will-edit change edited touch!",
		"not if the host has loaded it":      "loaded touch",
		"not if the host is about to":        "read touch",
		"if it changed since the host did":   "read change read!",
		"if a host that reports loads fails": "loaded compact read touch!",
	} {
		t.Run(name, func(t *testing.T) {
			root := newProject(t)
			path, beside := []string{filepath.Join(root, "a", "AGENTS.md")}, []string{filepath.Join(root, "a", "x")}
			for i, step := range strings.Fields(steps) {
				step, want := strings.CutSuffix(step, "!")
				if step == "change" {
					write(t, path[0], strings.Repeat("a", i+2))
					continue
				}
				event := map[string]host.Event{
					"touch":     {Kind: host.AfterTool, Seen: beside},
					"unclaimed": {Kind: host.AfterTool, Seen: beside},
					"read":      {Kind: host.AfterTool, Seen: beside, Reads: true},
					"subagent":  {Kind: host.AfterTool, Seen: beside, Agent: "sub"},
					"will-edit": {Kind: host.BeforeTool, Edited: path},
					"edited":    {Kind: host.AfterTool, Edited: path},
					"loaded":    {Kind: host.InstructionsLoaded, Loaded: path},
					"compact":   {Kind: host.Compacted},
				}[step]
				event.Host, event.Session, event.Dir, event.Project = &host.Host{LoadsOnRead: true}, "s", root, root
				var sent bool
				var err error
				if due := Due(&event).Leaves; len(due) > 0 && step != "unclaimed" {
					sent, err = due[0].Claim()
				}
				if sent != want || err != nil {
					t.Fatalf("step %d of %q: sent is %v, %v", i+1, steps, sent, err)
				}
			}
		})
	}
}
