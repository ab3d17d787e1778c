package stress

import (
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// Each step starts with who takes it: the session A or B, or the person P.
func TestALineSurvivesTheseSteps(t *testing.T) {
	t.Parallel()
	const write = "A echo kept >> f"
	for name, steps := range map[string][]string{
		"an undone deletion is restored":   {"B rm f", "P git checkout -- f", write, "B handrail restore"},
		"a discarded deletion is restored": {"B rm f", "B handrail discard", write, "B handrail restore"},
		"two restore one file":             {write, "B HANDRAIL_ALLOW=foreign git rm -f f", "P git reset --hard", "A handrail restore", "B handrail restore"},
		"its commit is taken back":         {write, "A handrail commit -m kept", "A git reset HEAD~1", "P git checkout ."},
		"likewise in a shared file":        {write, "B sed -i /one/d f", "A handrail commit -m kept", "A git reset HEAD~1", "P git checkout ."},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo := testbed.NewRepo(t)
			repo.Write("f", "one\ntwo\n")
			repo.CommitAll()
			repo.Must("handrail", "install", "git")
			run := map[string]func(string) testbed.Result{"A": repo.Claude("A").Bash, "B": repo.Claude("B").Bash,
				"P": func(command string) testbed.Result { return repo.Run("sh", "-c", command) }}
			for _, step := range append(steps, "A handrail restore") {
				who, command, _ := strings.Cut(step, " ")
				if got := run[who](command); got.Code != 0 && command != "handrail restore" {
					t.Fatalf("%s: %+v", step, got)
				}
			}
			if got := workTree(repo)["f"]; got != "one\ntwo\nkept\n" {
				t.Errorf("after %q and the writer's restore, f is %q", steps, got)
			}
		})
	}
}
