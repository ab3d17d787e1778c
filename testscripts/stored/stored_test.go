// Package stored opens what earlier releases left in a repository and a home.
package stored

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/handrail/handrail/internal/testbed"
)

func TestMain(m *testing.M) { os.Exit(testbed.Build(m).Run()) }

const (
	recordedTop  = "/tmp/user/repo"
	recordedHead = "0d599d30a3768df66ed24c8f86b7fb6fb7bdacb9"
)

// key is how v1 names a file after a text.
func key(text string) string { return fmt.Sprintf("%.16x", sha256.Sum256([]byte(text))) }

// v1 lays the fixture out, with what depends on the place or the time moved to here and now.
func v1(t *testing.T) *testbed.Repo {
	t.Parallel()
	archive, err := txtar.ParseFile("v1.txtar")
	if err != nil {
		t.Fatal(err)
	}
	repo := testbed.NewRepo(t)
	repo.Must("sh", "-c", "rm .git/hooks/*")
	for _, file := range archive.Files {
		if name, ok := strings.CutPrefix(file.Name, "base/"); ok {
			repo.Write(name, string(file.Data))
		}
	}
	repo.CommitAll()
	move := strings.NewReplacer(recordedTop, repo.Dir, recordedHead, repo.Head(), `"NOW"`, `"`+time.Now().Format(time.RFC3339)+`"`,
		key(recordedTop+"/pkg/AGENTS.md"), key(repo.Path("pkg/AGENTS.md"))).Replace
	for _, file := range archive.Files {
		if !strings.HasPrefix(file.Name, "base/") {
			repo.Write(filepath.Join("..", move(file.Name)), move(string(file.Data)))
		}
	}
	repo.Git("-c", "core.hooksPath=/dev/null", "add", "staged.txt", "swept.txt")
	return repo
}

func event(repo *testbed.Repo, name, tool, file string) string {
	return fmt.Sprintf(`{"hook_event_name": %q, "session_id": "writer", "cwd": %q, "tool_name": %q, "tool_input": {"file_path": %q}}`, name, repo.Dir, tool, file)
}

func expect(t *testing.T, got testbed.Result, code int, texts ...string) {
	t.Helper()
	for _, text := range texts {
		if !strings.Contains(got.Stdout+got.Stderr, text) {
			t.Errorf("%q is not in %+v", text, got)
		}
	}
	if got.Code != code || texts == nil && got.Stdout+got.Stderr != "" {
		t.Errorf("want exit code %d, got %+v", code, got)
	}
}

func TestTheLedgersClaimsHoldThroughTheStoredHooks(t *testing.T) {
	repo := v1(t).With("HANDRAIL_SESSION=other")
	expect(t, repo.Run("git", "commit", "-am", "all"), 1,
		"written by claude session writer", "written.txt", "old.py",
		"staged by agent session stager", "staged.txt", "swept.txt", "agent session adopter", "adopted.txt")
	expect(t, repo.With("HANDRAIL_SESSION=stager").Run("git", "commit", "-qm", "own"), 0, "mine")
}

func TestARebaseKeepsItsOwner(t *testing.T) {
	repo := v1(t)
	repo.Git("-c", "core.hooksPath=/dev/null", "reset", "-q", "--hard")
	repo.With("GIT_SEQUENCE_EDITOR=echo break >").Git("-c", "core.hooksPath=/dev/null", "rebase", "-qi", "HEAD")
	expect(t, repo.With("HANDRAIL_SESSION=other").Run("handoff-guard"), 2, "agent session rebaser", "in the middle of a rebase")
}

func TestALockIsStillHeld(t *testing.T) {
	expect(t, v1(t).Run("handoff-guard", "lock", "deploy"), 2, "held by agent session locker", "since 2026-12-25T09:21:25Z")
}

func TestALeafIsNotDeliveredAgain(t *testing.T) {
	repo := v1(t)
	read := event(repo, "PostToolUse", "Read", "pkg/x.txt")
	expect(t, repo.Feed(read, "deliver-leaf"), 0)
	expect(t, repo.Feed(strings.Replace(read, "writer", "other", 1), "deliver-leaf"), 0, "Rule")
}

func TestALintThatWasPutOffRunsAtTheStop(t *testing.T) {
	testbed.Need(t, "staticcheck")
	repo := v1(t)
	expect(t, repo.Feed(event(repo, "Stop", "", ""), "format-and-lint"), 2, "two.go:3:6: func idle is unused")
}

// A baseline's name depends on the linter's binary, so the stored one takes the place of one made here.
func TestACachedBaselineExcusesItsFinding(t *testing.T) {
	testbed.Need(t, "ruff")
	repo := v1(t)
	const baselines = ".git/handrail/v1/baselines/"
	repo.Must("sh", "-c", "mv "+baselines+"* ../baseline")
	expect(t, repo.Edited("old.py"), 0)
	repo.Must("sh", "-c", "cp ../baseline "+baselines+"*")
	expect(t, repo.Edited("old.py"), 0)
	// Had it not been understood, it would have been written anew.
	repo.Must("sh", "-c", "cmp ../baseline "+baselines+"*")
}

func TestTheHostsEntriesStillCallUs(t *testing.T) {
	testbed.Need(t, "ruff")
	repo := v1(t)
	repo.Write("new.py", "import sys\n")
	for _, file := range []string{".claude/settings.json", ".codex/hooks.json", ".cursor/hooks.json", ".gemini/settings.json", ".github/hooks/handrail.json"} {
		_, rest, _ := strings.Cut(repo.Read(file), `"command -v`)
		command, _, _ := strings.Cut(rest, `"`)
		expect(t, repo.Feed(event(repo, "PostToolUse", "Write", "new.py"), "sh", "-c", "command -v"+command), 2, "F401")
	}
}

var allHosts = []string{"claude", "codex", "copilot", "cursor", "gemini", "omp", "opencode"}

func TestInstallRenewsTheStoredHooks(t *testing.T) {
	repo, fresh := v1(t), testbed.NewRepo(t)
	fresh.Write(".claude/settings.json", repo.Git("show", "HEAD:.claude/settings.json"))
	fresh.Write(".git/hooks/pre-commit", "#!/bin/sh\necho mine\n")
	expect(t, repo.Run("handrail", "doctor"), 1, "problem  claude: ", "problem  codex: ", "problem  copilot: ", "problem  cursor: ",
		"problem  gemini: ", "problem  omp: ", "problem  opencode: ")
	for _, r := range []*testbed.Repo{repo, fresh} {
		r.Must(append([]string{"handrail", "install"}, allHosts...)...)
	}
	repo.Must("sh", "-c", `for f in .claude .codex .cursor .gemini .github .omp .opencode .git/hooks; do diff -r -x '*.sample' $f "$0/$f" || exit; done`, fresh.Dir)
	if said := repo.Run("handrail", "doctor").Stdout; strings.Contains(said, "old or changed") {
		t.Errorf("doctor: %s", said)
	}
	expectUninstalled(t, repo)
}

func TestUninstallNeedsNoReceipt(t *testing.T) {
	for name, first := range map[string][]string{"as stored": {"true"}, "renewed": append([]string{"handrail", "install"}, allHosts...)} {
		t.Run(name, func(t *testing.T) {
			repo := v1(t)
			repo.Must("rm", ".git/handrail/v1/installed")
			repo.Must(first...)
			repo.Must("handrail", "uninstall")
			// Only the receipt knew which directories were ours.
			repo.Must("sh", "-c", "find .codex .cursor .gemini .github .omp .opencode -type d -empty -delete")
			expectUninstalled(t, repo)
		})
	}
}

func TestUninstallRestoresWhatTheReceiptHolds(t *testing.T) { expectUninstalled(t, v1(t)) }

func expectUninstalled(t *testing.T, repo *testbed.Repo) {
	t.Helper()
	repo.Must("handrail", "uninstall")
	if left := repo.Must("sh", "-c", "cat .git/hooks/* .claude/settings.json; ls -Ad .[a-z]*"); left !=
		"#!/bin/sh\necho mine\n{\n  \"model\": \"m\"\n}\n.claude\n.git\n.handrail.toml\n" {
		t.Errorf("left %q", left)
	}
}
