package testscripts

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

func TestACommitAsksGitInBatches(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "ruff")
	var counts []int
	for _, files := range []int{50, 250} {
		repo := testbed.NewRepo(t)
		repo.Write("ruff.toml", "lint.select = ['F']\n[format]\n")
		repo.Write(".gitattributes", "*0.py eol=crlf\n")
		writeAll := func(content string) {
			for i := range files {
				repo.Write(fmt.Sprintf("m%d.py", i), content)
			}
		}
		writeAll("import os\r\n\r\na=1\r\n")
		repo.CommitAll()
		writeAll("import os\r\n\r\na=1\r\nb=2\r\n")
		repo.Git("add", "-A")
		repo.With("GIT_TRACE="+repo.Home+"/trace").Must("format-and-lint", "--staged")
		if formatted := strings.Count(repo.Git("diff", "--cached"), "+b = 2"); formatted != files {
			t.Errorf("%d of %d files were formatted", formatted, files)
		}
		counts = append(counts, strings.Count(repo.Read(repo.Home+"/trace"), "built-in: git"))
	}
	if t.Log(counts); counts[0] > 20 || counts[1] != counts[0] {
		t.Errorf("git ran %v times", counts)
	}
}

func TestTheDebugLogHasDecisionsAndProcessesButNoContent(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "ruff")
	repo := testbed.NewRepo(t).Hooked()
	repo.Write("ruff.toml", "lint.select = ['F']\n[format]\n")
	repo.Write("a.py", "x=SECRET\n")
	repo.Write("broken.py", "SECRET = (\n")
	logged := repo.With("HANDRAIL_DEBUG=" + repo.Home + "/log")
	logged.Edited("a.py")
	logged.Git("add", "-A")
	logged.Run("git", "commit", "-m", "a")
	log := repo.Read(repo.Home + "/log")
	for _, want := range []string{`tool=black role=format skip="not configured"`, "msg=formatted", "--stdin-filename", "dir=" + repo.Dir + " exit=1 took=", "program=handoff-guard"} {
		if !strings.Contains(log, want) {
			t.Errorf("%q is not in:\n%s", want, log)
		}
	}
	if strings.Contains(log, "SECRET") {
		t.Errorf("content is in:\n%s", log)
	}
	if got := repo.With("HANDRAIL_DEBUG=1").Run("format-and-lint", "a.py"); !strings.Contains(got.Stderr, "msg=process") {
		t.Errorf("%+v", got)
	}
}

func TestTheDebugLogLeavesOutWhatAToolQuotes(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "gofmt")
	repo := testbed.NewRepo(t).With("HANDRAIL_DEBUG=1")
	repo.Write("a.go", "package a\n\nvar b = 1 SECRET\n")
	repo.CommitAll()
	repo.Write("a.go", "package a\n\nvar b = 1 SECRET\n\nvar a = 1\n")
	if log := repo.Edited("a.go").Stderr; !strings.Contains(log, "gofmt cannot read it") || strings.Contains(log, "SECRET") {
		t.Error(log)
	}
}
