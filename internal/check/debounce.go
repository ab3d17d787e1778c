package check

import (
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/state"
)

// mostAtOnce is how many files of one call are checked before the agent may go on.
const mostAtOnce = 20

// debt is a file that a whole-project linter, or with none named every tool, has yet to see for a session.
type debt struct {
	Linter string `json:"Linter"`
	Path   string `json:"Path"`
}

func (d debt) key() string { return state.Key(d.Linter, d.Path) }

func backlogOf(session string) state.Dir { return state.OfSession(session).Sub("backlog") }

func debts(backlog state.Dir, out *collector) (all []debt) {
	for _, name := range backlog.Names() {
		var d debt
		if found, err := backlog.Load(name, &d); found {
			all = append(all, d)
		} else if err != nil {
			out.notice(report.Notice{Kind: report.Remark, Cause: err})
			backlog.Remove(name)
		}
	}
	return all
}

// takeBacklog empties it: each debt gets one try at a stop, so that the end of a turn cannot loop.
func takeBacklog(session string, out *collector) (paths []string, waited map[string]bool) {
	waited = map[string]bool{}
	for _, d := range debts(backlogOf(session), out) {
		paths, waited[d.Path] = append(paths, d.Path), waited[d.Path] || d.Linter == ""
		backlogOf(session).Remove(d.key())
	}
	return paths, waited
}

// waitForStop puts off the files of a call that changed too many, and reports whether it did.
func waitForStop(session string, paths []string) bool {
	paths = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(paths))), func(path string) bool { return !files.Exists(path) })
	return len(paths) > mostAtOnce && session != "" && remember(backlogOf(session), "", paths)
}

func strikeFromBacklog(session string, g *group) {
	for path := range g.tasks {
		backlogOf(session).Remove(debt{state.Key(g.Identity), path}.key())
	}
}

// debounce puts off, on an edit, a whole-project linter that has run lately; one
// that does run also sees what was put off. At a stop, only such linters run, and the tools that are set to wait for it.
func debounce(t *tree, agent Agent) {
	backlog := backlogOf(agent.Session)
	for _, g := range groupTasks(t.files, func(f *file, one *task) bool {
		return one.At == settings.AtCommit || !f.waited && agent.Stopping != (one.Command.Unit != nil || one.At == settings.AtStop)
	}) {
		linter := state.Key(g.Identity)
		if agent.Stopping || g.At == settings.AtCommit || remember(backlog, linter, g.paths()) && (g.At == settings.AtStop || !due(t, linter)) {
			debug.Log("put off", "tool", g.Tool.Name, "files", len(g.files))
			for _, task := range g.tasks {
				task.done = true
			}
			continue
		}
		for _, d := range debts(backlog, t.out) {
			f := &file{File: t.planner.File(d.Path), linters: []*task{{Job: g.Job}}}
			if plan, _ := t.planner.Plan(f.File); d.Linter == linter && g.tasks[d.Path] == nil && plan.Skip == nil {
				t.files = append(t.files, f)
			}
		}
	}
}

// remember reports whether it could: what cannot be remembered cannot be put off.
func remember(backlog state.Dir, linter string, paths []string) bool {
	defer state.Sessions().Prune()
	return !slices.ContainsFunc(paths, func(path string) bool {
		d := debt{linter, path}
		return backlog.Save(d.key(), d) != nil
	})
}

func due(t *tree, linter string) bool {
	runs := t.state().Sub("runs")
	runs.Prune()
	return runs.Due(linter, t.planner.Settings.Lint.Debounce.Duration)
}
