package install

import (
	"maps"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/install/hookfile"
)

func TestTimeoutsFollowTheLimits(t *testing.T) {
	for name, c := range map[string]struct {
		// usual is the time-out with the default limits, and raised with 5 minutes for the projects.
		usual, raised string
	}{
		"claude": {`"timeout": 60`, `"timeout": 320`}, "codex": {`"timeout": 60`, `"timeout": 320`},
		"gemini": {`"timeout": 60000`, `"timeout": 320000`}, "copilot": {`"timeoutSec": 60`, `"timeoutSec": 320`},
		"omp": {"timeout = 60_000", "timeout = 320_000"}, "opencode": {"timeout: 60_000", "timeout: 320_000"},
	} {
		t.Run(name, func(t *testing.T) {
			repo := newRepo(t, nil)
			var setup host.Setup
			for _, h := range host.Hosts {
				if h.Name == name {
					setup = h.Setup
				}
			}
			install := func(settings string) (flagged bool) {
				if err := os.WriteFile(".handrail.toml", []byte(settings), 0o666); err != nil {
					t.Fatal(err)
				}
				var before, after Report
				diagnoseHosts(repo, &before)
				if _, err := Install(t.Context(), Request{Repo: repo, Hosts: []string{name}}); err != nil {
					t.Fatal(err)
				}
				if diagnoseHosts(repo, &after); says(after, "time-out in|old or changed") {
					t.Errorf("after install with %q: %+v", settings, after)
				}
				return says(before, "^"+name+": the time-out in .* is 1m0s, but a stop may take")
			}
			install("")
			usual := read(setup.File)
			if install(`limits = {project_time = "1s", event_time = "1s"}`) || read(setup.File) != usual || !strings.Contains(usual, c.usual) {
				t.Errorf("with low limits: %s", read(setup.File))
			}
			if !install(`limits.project_time = "5m"`) {
				t.Error("doctor did not flag the short time-out")
			}
			if raised := read(setup.File); strings.Replace(raised, c.raised, c.usual, 1) != usual || hookfile.StopTimeout(setup, raised) != 320*time.Second {
				t.Errorf("more or less than the stop's time-out changed: %s", raised)
			}
			if install(`limits.event_time = "5m"`); strings.Contains(read(setup.File), c.usual) {
				t.Errorf("an event keeps its short time-out: %s", read(setup.File))
			}
			if install(""); read(setup.File) != usual {
				t.Errorf("back at the defaults: %s", read(setup.File))
			}
			if _, err := Uninstall(t.Context(), Request{Repo: repo}); err != nil || read(setup.File) != "" {
				t.Errorf("uninstall left %s, %v", read(setup.File), err)
			}
		})
	}
}

func TestTimeoutsThatInstallCannotFit(t *testing.T) {
	const byHand = `{"hooks": {"AfterAgent": [{"hooks": [{"command": "other", "timeout": 900000}, {"command": "handrail hook", "timeout": 30000}]}]}}`
	repo := newRepo(t, map[string]string{".gemini/settings.json": byHand, ".handrail.toml": `limits.project_time = "1m"`})
	if _, err := Install(t.Context(), Request{Repo: repo, Hosts: []string{"gemini", "omp", "cursor"}}); err != nil {
		t.Fatal(err)
	}
	var report Report
	diagnoseHosts(repo, &report)
	fixes := map[string]bool{}
	for _, e := range report.Entries {
		for _, fix := range e.Fixes {
			fixes[fix.Text] = true
		}
	}
	if !maps.Equal(fixes, map[string]bool{"in the hook that was wired by hand, make timeout at least 80000": true}) ||
		!says(report, "gemini: .* is 30s, but a stop may take 1m5s") || !says(report, "omp leaves us 25s") || !says(report, "cursor keeps its own") {
		t.Errorf("%+v", report)
	}
}
