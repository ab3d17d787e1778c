package testscripts

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/handrail/handrail/internal/testbed"
)

// onTerminal runs a program at a terminal where nothing is typed.
func onTerminal(repo *testbed.Repo, argv ...string) string {
	cmd := repo.Command(argv...)
	terminal, err := pty.Start(cmd)
	if err != nil {
		repo.T.Fatal(err)
	}
	defer terminal.Close()
	shown, _ := io.ReadAll(terminal)
	_ = cmd.Wait()
	return string(shown)
}

func TestAPersonGetsColourProgressAndASummary(t *testing.T) {
	t.Parallel()
	repo := testbed.NewRepo(t)
	repo.Write("a.go", "package p\n")
	if shown := onTerminal(repo, "format-and-lint"); shown != "\x1b[32mformat-and-lint:\x1b[0m 1 file checked, 0 formatted, 0 findings\r\n" {
		t.Errorf("with colour: %q", shown)
	}
	if shown := onTerminal(repo.With("NO_COLOR=1"), "format-and-lint"); shown != "format-and-lint: 1 file checked, 0 formatted, 0 findings\r\n" {
		t.Errorf("with NO_COLOR: %q", shown)
	}
	repo.Write("node_modules/.bin/gofmt", "#!/bin/sh\nsleep 2\nexec gofmt\n")
	if shown := onTerminal(repo, "format-and-lint"); !strings.Contains(shown, "0 of 1 file") {
		t.Errorf("no progress on a long run: %q", shown)
	}
}

func TestAPathIsExactForAScriptAndEscapedOnATerminal(t *testing.T) {
	t.Parallel()
	repo := testbed.NewRepo(t)
	repo.Write(".handrail.toml", `handoff.path = "a\u001b[2J/{lane}.md"`)
	if piped := repo.Must("handoff-guard", "handoff-path", "x"); !strings.Contains(piped, "/a\x1b[2J/x.md") {
		t.Errorf("piped: %q", piped)
	}
	if shown := onTerminal(repo, "handoff-guard", "handoff-path", "x"); !strings.Contains(shown, `/a\x1b[2J/x.md`) {
		t.Errorf("on a terminal: %q", shown)
	}
}

func TestTheReplyToAnAgentStaysWithinItsLimit(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "ruff")
	repo := testbed.NewRepo(t)
	repo.Write("ruff.toml", "lint.select = [\"F\"]\n[format]\n")
	repo.Write("a.py", strings.Repeat("x="+strings.Repeat("é", 400)+"\n", 100))
	got := repo.Edited("a.py")
	if got.Code != 2 || len(got.Stderr) > 9000 || !strings.Contains(got.Stderr, "more; see them all") || !strings.Contains(got.Stderr, "formatted a.py") {
		t.Errorf("%d bytes: %+v", len(got.Stderr), got)
	}
}

func TestGitIsNotAskedWhileNoToolSpeaks(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "ruff")
	repo := testbed.NewRepo(t)
	repo.Write("ruff.toml", "[format]\n")
	trace := repo.Path(".git/trace")
	for _, name := range []string{"clean.py", "notes.txt"} {
		repo.Write(name, "x = 1\n")
		repo.Write(trace, "")
		if got := repo.With("GIT_TRACE=" + trace).Edited(name); got != (testbed.Result{}) || repo.Read(trace) != "" {
			t.Errorf("%s: %+v, and git ran: %s", name, got, repo.Read(trace))
		}
	}
}

func TestTheWorstFindingComesFirst(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "eslint")
	repo := testbed.NewRepo(t).Hooked()
	repo.Write("eslint.config.mjs", `export default [{ rules: { "no-console": 1, "no-debugger": 2 } }];`)
	repo.Write("a.js", strings.Repeat("console.log(1);\n", 60)+"debugger;\n")
	repo.Git("add", "a.js")
	for _, got := range []testbed.Result{repo.Edited("a.js"), repo.Run("git", "commit", "-m", "a")} {
		if !strings.HasPrefix(got.Stderr, "a.js:61:1: Unexpected 'debugger'") || !strings.Contains(got.Stderr, "more; see them all") {
			t.Errorf("%+v", got)
		}
	}
}

// after is the rest of the line that follows lead.
func after(text, lead string) string {
	_, rest, _ := strings.Cut(text, lead)
	line, _, _ := strings.Cut(rest, "\n")
	return line
}

func TestARefusalOfManyFilesIsShortAndItsCommandsWork(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	repo := testbed.NewRepo(t).Hooked().With("HANDRAIL_SESSION=me")
	for i := range 3000 {
		repo.Write(fmt.Sprintf("theirs/file %d.txt", i), "")
	}
	repo.With("HANDRAIL_SESSION=peer").Git("add", "-A")
	got := repo.Run("git", "commit", "-m", "all")
	if got.Code == 0 || len(got.Stderr) > 3000 {
		t.Fatalf("exit code %d and %d bytes", got.Code, len(got.Stderr))
	}
	if all := repo.Must("sh", "-c", after(got.Stderr, "see them all with: ")); strings.Count(all, ".txt") != 3000 {
		t.Errorf("the whole list has %d files", strings.Count(all, ".txt"))
	}
	repo.Must("sh", "-c", after(got.Stderr, "take them over: "))
	repo.Git("commit", "-qm", "adopted")
}
