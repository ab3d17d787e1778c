package install

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/install/hookfile"
	"github.com/handrail/handrail/internal/tool/precommit"
)

// Doctor diagnoses our programs, the hosts, git's hooks and the tools. It changes nothing.
func Doctor(ctx context.Context, repo *git.Repo) (report Report, err error) {
	if missing := missingPrograms(); len(missing) > 0 {
		report.add(Entry{Kind: NotOnPath, Names: missing})
	} else {
		report.add(Entry{Kind: OnPath})
	}
	hasAgents := diagnoseHosts(repo, &report)
	if report.Hooks, err = findHooks(ctx, repo); err == nil {
		diagnoseGit(repo, hasAgents, &report)
	}
	err = cmp.Or(err, diagnoseTools(ctx, repo, &report))
	return report, err
}

func diagnoseHosts(repo *git.Repo, report *Report) (anyWired bool) {
	for _, h := range host.ByName() {
		e := Entry{Host: h, Path: repo.Path(h.Setup.File)}
		content := read(e.Path)
		complete, err := hookfile.AddToHost(h.Setup, content)
		anyWired = anyWired || hookfile.InHost(content)
		switch {
		case err != nil:
			e.Kind, e.Err = HostInvalid, err
		case !hookfile.InHost(content) && !inUse(h, repo):
			continue
		case !hookfile.InHost(content):
			e.Kind = HostUnwired
		case strings.Contains(strings.Join(strings.Fields(content), ""), `"disableAllHooks":true`):
			e.Kind = HostDisabled
		case complete != content:
			e.Kind = HostStale
		case trusted(h, repo, report):
			e.Kind = HostWired
		case onPath(h):
			e.Kind = HostUntrusted
		default:
			e.Kind = HostAbsent
		}
		report.add(e)
	}
	return anyWired
}

// stashers take unstaged work out of the tree while they run. Each is known by some words in a hook.
var stashers = []struct{ words, name string }{
	{"hook-impl", "pre-commit or prek"}, {"pre-commit run", "pre-commit"}, {"prek run", "prek"}, {"lefthook", "lefthook"}, {"lint-staged", "lint-staged"},
}

func diagnoseGit(repo *git.Repo, hasAgents bool, report *Report) {
	hooks := report.Hooks
	preCommit := scriptOf(hooks.Active, "pre-commit").content + "\n" + read(filepath.Join(hooks.Active, "pre-commit"))
	switch stale, missing := hooksIn(hooks.Active, script.isStale), unwired(hooks.Active); {
	case stale != nil:
		report.add(Entry{Kind: GitStale, Names: stale})
	case missing == nil:
		report.add(Entry{Kind: GitWired})
	case hooks.Scope != "" && unwired(hooks.Default) == nil:
		report.add(Entry{Kind: OursSilenced})
	case !hasAgents && strings.Contains(preCommit, "hook-impl") && strings.Contains(read(repo.Path(precommit.FileName)), "handoff-guard"):
		report.add(Entry{Kind: GitByFramework})
	default:
		report.add(Entry{Kind: GitUnwired, Names: missing})
	}
	if silenced := hooks.silencedBy(hooks.Active); hooks.Scope != "" && len(silenced) > 0 {
		report.add(Entry{Kind: TheirsSilenced, Names: silenced})
	}
	if hookfile.Forward("pre-commit").In(preCommit) {
		preCommit += read(filepath.Join(hooks.Default, "pre-commit"))
	}
	for _, runner := range stashers {
		if hasAgents && hookfile.Runs(preCommit, runner.words) && !hookfile.Runs(preCommit, "--no-stash") {
			report.add(Entry{Kind: Stashes, Names: []string{runner.name}})
		}
	}
}
