package hosts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/testbed/agents"
)

const sharedFile = "top = 0\n\nmiddle = 0\n\nbottom = 0\n"

// shared is a wired project with a file for two to work in.
func shared(t *testing.T, h agents.Host) *testbed.Repo {
	repo := project(t, h)
	repo.Write("shared.py", sharedFile)
	wire(repo, h)
	repo.CommitAll()
	return repo
}

func set(name string) string { return fmt.Sprintf("sed -i 's/%s = 0/%[1]s = 1/' shared.py", name) }

// commitAs keeps the commit's words and exit code beside the repository.
func commitAs(command, name string) string {
	return fmt.Sprintf("%s -m %s > ../%[2]s.log 2>&1; echo $? > ../%[2]s.code", command, name)
}

func expectExit(t *testing.T, repo *testbed.Repo, name, code string, texts ...string) {
	t.Helper()
	said := repo.Read("../" + name + ".log")
	if got := strings.TrimSpace(repo.Read("../" + name + ".code")); got != code {
		t.Errorf("the commit %q exited %s, want %s: %s", name, got, code, said)
	}
	for _, text := range texts {
		if !strings.Contains(said, text) {
			t.Errorf("the commit %q did not say %q: %s", name, text, said)
		}
	}
}

// expectCommits checks that the last commits are named for the one line that each sets.
func expectCommits(t *testing.T, repo *testbed.Repo, names ...string) {
	t.Helper()
	content := sharedFile
	for i, name := range names {
		expectExit(t, repo, name, "0")
		content = strings.Replace(content, name+" = 0", name+" = 1", 1)
		revision := fmt.Sprint("HEAD~", len(names)-1-i)
		if got := repo.Git("show", "--format=%s", "--name-only", revision) + repo.Git("show", revision+":shared.py"); got != name+"\n\nshared.py\n"+content {
			t.Errorf("%s is %q", revision, got)
		}
	}
	if left := repo.Git("status", "--porcelain", "--", "shared.py"); left != "" {
		t.Errorf("left: %s", left)
	}
}

func TestTwoSessionsInOneFileEachCommitTheirOwn(t *testing.T) {
	for _, h := range agents.All {
		t.Run(h.Name, func(t *testing.T) {
			repo := shared(t, h)
			var status string
			second := func() {
				h.Run(repo, h.Shell(set("bottom")), h.Shell(noteSession(h, "second")),
					agents.Meanwhile(func() { status = repo.Must("handrail", "status", "--json") }),
					h.Shell(commitAs("git commit -a", "both")), h.Shell(commitAs("handrail commit", "bottom")))
			}
			requests := h.Run(repo, h.Shell(set("top")), h.Shell(noteSession(h, "first")), agents.Meanwhile(second), h.Shell(commitAs("handrail commit", "top")))
			expectCommits(t, repo, "bottom", "top")
			if strings.Contains(requests[3], "handrail restore") {
				t.Error("the first was told that it had lost work")
			}
			if h.Name == "gemini" {
				return // its shell has no id, and a refused line does not run
			}
			first := strings.TrimSpace(repo.Read("../first"))
			expectExit(t, repo, "both", "1", first)
			if first == "" || !strings.Contains(status, first) || !strings.Contains(status, strings.TrimSpace(repo.Read("../second"))) {
				t.Errorf("status lacks an owner: %s", status)
			}
		})
	}
}

func TestWhatACallWritesIsOwnedFormattedAndLinted(t *testing.T) {
	for _, h := range agents.All {
		t.Run(h.Name, func(t *testing.T) {
			repo := shared(t, h)
			h, put := h.WithMCP(repo)
			peer, refusal := repo.With("HANDRAIL_SESSION=peer"), testbed.Result{}
			requests := h.Run(repo, h.Shell(`printf 'import os\nx=1\n' > shelled.py; exit 3`), put(repo.Path("served.py"), "import re\nx=1\n"),
				agents.Meanwhile(func() {
					peer.Git("add", "shelled.py", "served.py")
					refusal = peer.Run("handoff-guard", "check")
				}))
			for i, made := range []struct{ file, module string }{{"shelled.py", "os"}, {"served.py", "re"}} {
				expectOnce(t, requests[i+1], "`"+made.module+"` imported but unused (ruff F401)")
				if got := repo.Read(made.file); got != "import "+made.module+"\n\nx = 1\n" {
					t.Errorf("%s is not formatted: %q", made.file, got)
				}
				if refusal.Code != 2 || !strings.Contains(refusal.Stderr, h.Name+" session") || !strings.Contains(refusal.Stderr, made.file) {
					t.Errorf("another session may commit %s: %+v", made.file, refusal)
				}
			}
		})
	}
}

func TestTwoSubagentsAreForeignToEachOther(t *testing.T) {
	h := agents.Claude
	repo := shared(t, h)
	edit := func(name string) []agents.Call {
		return []agents.Call{h.Read(repo.Path("shared.py")), {Name: "Edit", Args: map[string]any{
			"file_path": repo.Path("shared.py"), "old_string": name + " = 0", "new_string": name + " = 1",
		}}, h.Shell("touch ../" + name + ".edited")}
	}
	after := func(file string) agents.Call { return h.Shell(await("test -e ../" + file)) }
	h.Subagents = map[string][]agents.Call{
		"Set-the-top": append(edit("top"), after("bottom.code"), h.Shell(commitAs("handrail commit", "top"))),
		"Set-the-bottom": append(append([]agents.Call{after("top.edited")}, edit("bottom")...),
			h.Shell(commitAs("git commit -a", "both")), h.Shell(commitAs("handrail commit", "bottom"))),
	}
	h.Run(repo, h.Launch("Set-the-top"), h.Launch("Set-the-bottom"), after("top.code"))
	expectExit(t, repo, "both", "1", "shared.py")
	expectCommits(t, repo, "bottom", "top")
}

func TestASubagentsWorkIsItsOwnAndItsParents(t *testing.T) {
	for _, h := range agents.All {
		if h.Launch == nil {
			continue
		}
		t.Run(h.Name, func(t *testing.T) {
			repo := shared(t, h)
			h.Subagents = map[string][]agents.Call{
				"Do-the-errand": {h.Shell(set("top")), h.Shell(commitAs("handrail commit", "top")), h.Shell(set("bottom")), h.Shell("touch ../done")},
			}
			h.Run(repo, h.Launch("Do-the-errand"), h.Shell(await("test -e ../done")), h.Shell(commitAs("git commit -a", "bottom")))
			expectCommits(t, repo, "top", "bottom")
		})
	}
}
