package install

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/install/githooks"
	"github.com/handrail/handrail/internal/install/hookfile"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/settings"
)

// Doctor diagnoses our programs, the hosts, git's hooks and the tools. It changes nothing.
func Doctor(ctx context.Context, repo *git.Repo, version string) (Report, error) {
	report := Report{top: repo.Top}
	if missing := missingPrograms(); len(missing) > 0 {
		report.problem(getPrograms, "not on PATH: %s", strings.Join(missing, ", "))
	} else {
		report.add(OK, "handrail %s is on PATH", version)
	}
	hasAgents := diagnoseHosts(repo, &report)
	hooks, err := githooks.Find(ctx, repo)
	if err == nil {
		diagnoseGit(repo, hooks, hasAgents, &report)
	}
	err = cmp.Or(err, diagnoseTools(ctx, repo, &report))
	return report, err
}

func diagnoseHosts(repo *git.Repo, report *Report) (anyWired bool) {
	s, _, _ := settings.Load(repo.Top) // diagnoseTools says what is wrong with them
	for _, h := range host.ByName() {
		file, install := h.Setup.File, "handrail install "+h.Name
		content := read(repo.Path(file))
		complete, err := hookfile.AddToHost(fitted(h, s), content)
		timeout := hookfile.StopTimeout(h.Setup, content)
		anyWired = anyWired || hookfile.InHost(content)
		switch {
		case err != nil:
			report.problem("mend the file, then: "+install, "%s: %s: %v", h.Name, file, err)
		case !hookfile.InHost(content) && !inUse(h, repo):
		case !hookfile.InHost(content):
			report.add(Note, "%s is not wired; to wire it: %s", h.Name, install)
		case strings.Contains(strings.Join(strings.Fields(content), ""), `"disableAllHooks":true`):
			report.problem("remove that setting", "%s: disableAllHooks in %s switches our hooks off", h.Name, file)
		case timeout > 0 && timeout <= s.StopTime():
			if complete == content {
				install = fmt.Sprintf("in the hook that was wired by hand, make %s at least %d", h.Setup.TimeoutKey,
					time.Duration(fitted(h, s).Timeout(h.Setup.Stop))*time.Second/cmp.Or(h.Setup.TimeoutUnit, time.Second))
			}
			report.problem(install, "%s: the time-out in %s is %s, but a stop may take %s (limits.project_time and event_time)", h.Name, file, timeout, s.StopTime())
		case complete != content:
			report.problem(install, "%s: %s lacks some of our hooks, or has old or changed ones", h.Name, file)
		case trusted(h, repo, report):
			report.add(OK, "%s is wired in %s", h.Name, file)
		case onPath(h):
			report.problem(h.Setup.Trust, "%s has not been told to trust the hooks in %s", h.Name, file)
		default:
			report.add(Note, "%s is wired but not on PATH, and has not been told to trust the hooks: %s", h.Name, h.Setup.Trust)
		}
		if hookfile.InHost(content) && s.StopTime() > settings.Default().StopTime() {
			noteFixedTimeout(h, report)
		}
	}
	return anyWired
}

// noteFixedTimeout names a host on which higher limits may not hold.
func noteFixedTimeout(h *host.Host, report *Report) {
	if h.Patience > 0 {
		report.add(Note, "%s leaves us %s for an event, whatever the limits are", h.Name, h.Patience)
	} else if h.Setup.Adapter == "" && h.Setup.TimeoutKey == "" {
		report.add(Note, "%s keeps its own time-out, which may be shorter than the limits", h.Name)
	}
}

func diagnoseGit(repo *git.Repo, hooks githooks.Dirs, hasAgents bool, report *Report) {
	active, standard := report.show(hooks.Active), report.show(hooks.Standard)
	switch stale, missing := githooks.In(hooks.Active, githooks.Script.IsStale), githooks.Unwired(hooks.Active, hooks.Wanted()); {
	case stale != nil:
		report.problem("handrail install", "git's hooks in %s have old or changed lines of ours: %s", active, strings.Join(stale, ", "))
	case missing == nil:
		report.add(OK, "git's hooks are wired in %s", active)
	case hooks.Scope != "" && githooks.Unwired(hooks.Standard, hookfile.GitHooks) == nil:
		report.problem("handrail install, or: git config --"+hooks.Scope+" --unset core.hooksPath",
			"our hooks in %s are silenced by core.hooksPath, which is %s", standard, active)
	case !hasAgents && hooks.RunnerCalls(repo, "handoff-guard"):
		report.add(OK, "a hook framework runs our hooks, with no journal")
	default:
		report.problem("handrail install, or add the lines that it prints", "git's hooks in %s do not call us: %s", active, strings.Join(missing, ", "))
	}
	if silenced := hooks.SilencedBy(hooks.Active); hooks.Scope != "" && len(silenced) > 0 {
		report.problem("handrail install --hooks-path "+active+", or move them there",
			"core.hooksPath silences these hooks in %s: %s", standard, strings.Join(silenced, ", "))
	}
	if runner := hooks.Stasher(); hasAgents && runner != "" {
		report.problem(avoidStash, "%s %s", runner, stashes)
	}
	if journal.Open(repo, session.Session{}, nil).LastScanWasSlow() {
		report.add(Note, "git status takes over 150 ms here, so an agent's command is checked only for the paths that it names")
	}
}
