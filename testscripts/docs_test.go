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
