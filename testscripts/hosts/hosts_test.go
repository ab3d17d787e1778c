// Package hosts tests handrail inside the real agent hosts. See scripts/test-hosts.
package hosts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/testbed/agents"
)

func TestMain(m *testing.M) {
	if filepath.Base(os.Args[0]) == "handrail" {
		os.Exit(listen())
	}
	os.Exit(testbed.Build(m).Run())
}

// project has a linter, a formatter and two leaves.
func project(t *testing.T, h agents.Host) *testbed.Repo {
	t.Parallel()
	repo := testbed.NewRepo(t)
	h.Program(repo)
	testbed.Need(t, "ruff")
	repo.Write("ruff.toml", "lint.select = ['F']\n[format]\n")
	repo.Write("AGENTS.md", "ROOT-RULE\n")
	for _, name := range []string{"a", "b"} {
		repo.Write(name+"/AGENTS.md", "LEAF-"+name+"-RULE\n")
		repo.Write(name+"/x.txt", "CONTENT-OF-"+name+"\n")
	}
	repo.CommitAll()
	return repo
}

// wire installs our hooks, and has the host trust them.
func wire(repo *testbed.Repo, h agents.Host, more ...string) {
	repo.Must(append([]string{"handrail", "install", h.Name}, more...)...)
	if h.Trust != nil {
		h.Trust(repo)
	}
}

func expectOnce(t *testing.T, request string, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if n := strings.Count(request, text); n != 1 {
			t.Errorf("the model got %q %d times, want once", text, n)
		}
	}
}

// ownResults are words from each host's own answer to a write.
var ownResults = map[string]string{
	"claude": "File created successfully", "codex": "Success. Updated the following files", "gemini": "Successfully created and wrote",
	"copilot": "Created file", "opencode": "Wrote file successfully", "omp": "Successfully wrote",
}

func TestAfterInstall(t *testing.T) {
	for _, h := range agents.All {
		t.Run(h.Name, func(t *testing.T) {
			repo := project(t, h)
			// Copilot runs Claude Code's hooks as well, so each event arrives twice.
			names := map[bool][]string{true: {"claude"}}[h.Name == "copilot"]
			said := repo.Must(append([]string{"handrail", "install", h.Name}, names...)...)
			if h.Trust != nil {
				if !strings.Contains(said, "until you trust them") {
					t.Errorf("install named no trust step: %s", said)
				}
				h.Trust(repo)
			}
			if said := repo.Must("handrail", "doctor"); !strings.Contains(said, "ok       "+h.Name+" is wired") {
				t.Errorf("doctor: %s", said)
			}
			repo.CommitAll()
			base := repo.Head()
			repo.Write("theirs.txt", "theirs\n")
			repo.With("HANDRAIL_SESSION=peer").Git("add", "theirs.txt")

			read := h.Shell("cat b/x.txt")
			if h.Read != nil {
				read = h.Read(repo.Path("b/x.txt"))
			}
			requests := h.Run(repo,
				h.Write(repo.Path("a/new.py"), "import os\nx=1\n"),
				h.Shell("cat a/x.txt"),
				read,
				h.Shell("git add a/new.py && git commit -m mixed"),
				h.Shell("echo 'x = 1' > a/new.py && git add a/new.py && git commit -m mine -- a/new.py"))
			expectOnce(t, requests[1], ownResults[h.Name], "`os` imported but unused (ruff F401)", "with ruff:", "LEAF-a-RULE")
			if strings.Contains(requests[1], "handrail is not installed") {
				t.Error("the finding came with the words for a missing binary")
			}
			expectOnce(t, requests[3], "CONTENT-OF-a", "LEAF-a-RULE", "CONTENT-OF-b", "LEAF-b-RULE")
			expectOnce(t, requests[4], "staged by agent session peer")
			if log := repo.Git("log", "--format=%s", "--name-only", base+".."); log != "mine\n\na/new.py\n" {
				t.Errorf("committed: %q", log)
			}
		})
	}
}

func TestATeammateWithoutTheBinariesCanWork(t *testing.T) {
	for _, h := range agents.All {
		t.Run(h.Name, func(t *testing.T) {
			repo := project(t, h)
			wire(repo, h, "claude")
			h.WithoutHandrail = true
			requests := h.Run(repo, h.Write(repo.Path("a/new.py"), "x=1\n"), h.Shell("git add a/new.py && git commit -q -m mine"))
			if strings.Contains(requests[1], "handrail is not installed") {
				t.Error("an edit's result spoke of the missing binary")
			}
			if got := repo.Git("show", "HEAD:a/new.py"); got != "x=1\n" {
				t.Errorf("committed: %q", got)
			}
		})
	}
}

func TestAWholeProjectLinterCatchesUpWhenTheAgentStops(t *testing.T) {
	// opencode run exits as soon as its session is idle.
	for _, h := range []agents.Host{agents.Claude, agents.Codex, agents.Gemini, agents.Copilot, agents.OMP} {
		t.Run(h.Name, func(t *testing.T) {
			repo := project(t, h)
			testbed.Need(t, "golangci-lint")
			repo.Write("go.mod", "module example.com/m\n\ngo 1.26\n")
			repo.Write(".golangci.yml", "version: '2'\nlinters: {default: none, enable: [unused]}\n")
			repo.Write(".handrail.toml", "lint.debounce = '1h'\n")
			wire(repo, h)
			requests := h.Run(repo, h.Write(repo.Path("one.go"), "package m\n"), h.Write(repo.Path("two.go"), "package m\n\nfunc idle() {}\n"))
			if len(requests) != 4 || strings.Contains(requests[2], "is unused") {
				t.Fatalf("%d requests, want one more after the turn's end", len(requests))
			}
			expectOnce(t, requests[3], "func idle is unused")
		})
	}
}
