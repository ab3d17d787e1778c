package testscripts

import (
	"encoding/json"
	"os/exec"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/testbed"
)

// writtenCommands returns the command that install writes for each of a host's events.
func writtenCommands(repo *testbed.Repo, h *host.Host) map[string]string {
	repo.Must("handrail", "install", h.Name)
	type hook struct{ Command, Bash string }
	var file struct {
		Hooks map[string][]struct {
			hook
			Hooks []hook
		}
	}
	if err := json.Unmarshal([]byte(repo.Read(h.Setup.File)), &file); err != nil || len(file.Hooks) == 0 {
		repo.T.Fatalf("%s has no hooks: %v", h.Setup.File, err)
	}
	commands := map[string]string{}
	for event, entries := range file.Hooks {
		for _, hook := range append(entries[0].Hooks, entries[0].hook) {
			commands[event] += hook.Command + hook.Bash
		}
	}
	return commands
}

func TestTheHostsCommands(t *testing.T) {
	for _, h := range host.Hosts {
		if h.Setup.Adapter != "" {
			continue
		}
		t.Run(h.Name, func(t *testing.T) {
			t.Parallel()
			repo := testbed.NewRepo(t)
			for event, command := range writtenCommands(repo, h) {
				if len(command) >= 80 {
					t.Errorf("%s: %d characters: %s", event, len(command), command)
				}
				var missing testbed.Result
				if strings.EqualFold(event, "SessionStart") {
					missing = testbed.Result{Stderr: "handrail is not installed\n", Code: 1}
				}
				// Only handrail itself can say where this event breaks off.
				const broken, complaint = `{"hook_event_name": ?`, "not valid JSON: invalid character '?'"
				for _, name := range []string{"sh", "bash"} {
					shell, _ := exec.LookPath(name)
					for line, stdin := range map[string]string{command: broken, command + " <<'EOF'\n" + broken + "\nEOF": ""} {
						if got := repo.Feed(stdin, shell, "-c", line); !strings.Contains(got.Stderr, complaint) || strings.Contains(got.Stderr, "not installed") {
							t.Errorf("%s: %s -c %q: %+v", event, name, line, got)
						}
						if got := repo.With("PATH="+repo.Home).Feed(stdin, shell, "-c", line); got != missing {
							t.Errorf("%s, without the binaries: %s -c %q: %+v", event, name, line, got)
						}
					}
				}
			}
		})
	}
}
