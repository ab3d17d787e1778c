package testscripts

import (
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
