package hook

import (
	"context"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/install/githooks"
	"github.com/handrail/handrail/internal/install/hookfile"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
)

// unchecked tells a session once, at its start, that git's hooks would not call us at its commits.
// Only a repository that has wired us for the host can be taken to want them.
func unchecked(ctx context.Context, event *host.Event) string {
	if !opens(event) {
		return ""
	}
	top := files.WorkTreeTop(files.Real(event.Dir))
	if top == "" {
		return ""
	}
	repo := git.Open(top)
	if !hookfile.InHost(githooks.Read(repo.Path(event.Host.Setup.File))) {
		return ""
	}
	githooks.Restore(repo)
	hooks, err := githooks.ForCommit(ctx, repo)
	debug.Dropped("looking for git's hooks", err)
	calls := func(hook, program string) bool {
		return hookfile.Runs(hooks.Commands(hook), program) || hooks.RunnerCalls(repo, program)
	}
	if err != nil || calls("pre-commit", "handoff-guard") || calls("pre-commit", "format-and-lint") || !state.FirstTime(event.Session, "told-unchecked") {
		return ""
	}
	m := term.Message{
		Text:  "commits here run no hooks of ours, so nothing guards, formats or lints them",
		Hints: []term.Hint{{Text: "wire git's hooks", Command: "handrail install git"}},
	}
	if calls("prepare-commit-msg", "handoff-guard") {
		m.Text = "commits here run no pre-commit hook of ours, so nothing formats or lints them"
	}
	if hooks.Shared() {
		m.Hints[0].Text = "core.hooksPath is set in the user's " + hooks.Scope + " config; this prints the lines for them to add there"
	}
	return "handrail: " + m.String()
}

// opens reports whether this is a session's start or, where the model hears nothing then, the first event that it does hear.
func opens(event *host.Event) bool {
	if event.Host.HearsStart() {
		return event.Kind == host.SessionStart
	} else if !event.Heard() || event.Agent != "" {
		return false
	}
	first, err := state.OfSession(event.Session).Once("opened")
	debug.Dropped("remembering a session's first event", err)
	return first
}
