package testscripts

import (
	"regexp"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// commandsIn returns the sh blocks of a page.
func commandsIn(repo *testbed.Repo, page string) (blocks []string) {
	for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(repo.Read(testbed.Root()+"/"+page), -1) {
		blocks = append(blocks, block[1])
	}
	return blocks
}

func TestTheHandoffWalkThroughWorks(t *testing.T) {
	t.Parallel()
	repo := testbed.NewRepo(t).In("..")
	shown := repo.Must("bash", "-euo", "pipefail", "-c", strings.Join(commandsIn(repo, "docs/handoff-walkthrough.md"), ""))
	for _, want := range []string{"Issue 146 is on the branch parser", "- reason: turn_limit", "Next: the error messages."} {
		if !strings.Contains(shown, want) {
			t.Errorf("the next worker was not shown %q in:\n%s", want, shown)
		}
	}
}

func TestTheReadmesBeforeAndAfterIsReal(t *testing.T) {
	t.Parallel()
	testbed.Need(t, "ruff")
	repo := testbed.NewRepo(t)
	_, table, _ := strings.Cut(repo.Read(testbed.Root()+"/README.md"), "handrail leaves |\n")
	var columns [4]string
	for _, row := range strings.Split(table, "\n")[1:4] {
		for i, cell := range strings.Split(strings.Trim(row, "|"), "|") {
			if code := strings.Trim(cell, " `"); code != "" {
				columns[i] += code + "\n"
			}
		}
	}
	repo.Write("pyproject.toml", "[tool.ruff.format]\n")
	repo.Write("a.py", columns[0])
	repo.CommitAll()
	repo.Write("a.py", columns[1])
	if got := repo.Edited("a.py"); got.Code != 0 || repo.Read("a.py") != columns[3] {
		t.Errorf("handrail left %q: %+v", repo.Read("a.py"), got)
	}
	repo.Write("a.py", columns[1])
	repo.Must("sh", "-c", "ruff check --no-cache --fix a.py && ruff format --no-cache a.py")
	if got := strings.TrimLeft(repo.Read("a.py"), "\n"); got != columns[2] {
		t.Errorf("ruff left %q", got)
	}
}

func TestTheReadmesTranscriptIsReal(t *testing.T) {
	t.Parallel()
	repo := testbed.NewRepo(t)
	repo.Write("api.py", "retries = 0\nport = 80\n")
	repo.CommitAll()
	repo.Hooked()
	me, peer := repo.Claude("me"), repo.Claude("01a2ab75")
	me.Edit("api.py", "retries = 0", "retries = 3")
	peer.Edit("api.py", "port = 80", "port = 443")
	_, shown, _ := strings.Cut(repo.Read(testbed.Root()+"/README.md"), "```console\n")
	shown, _, _ = strings.Cut(shown, "```")
	var real string
	for line := range strings.Lines(shown) {
		if command, typed := strings.CutPrefix(line, "$ "); typed {
			got := me.Bash(strings.TrimSpace(command))
			real += line + strings.TrimSpace(got.Stdout+got.Stderr) + "\n"
		}
	}
	varying := regexp.MustCompile(`pid \d+|\[main \w+`)
	if varying.ReplaceAllString(real, "") != varying.ReplaceAllString(shown, "") {
		t.Errorf("the session went:\n%s", real)
	}
}
