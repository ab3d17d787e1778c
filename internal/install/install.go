// Package install wires handrail into a clone's git hooks and agent hosts,
// takes it out again, and diagnoses what is there.
package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/install/githooks"
	"github.com/handrail/handrail/internal/install/hookfile"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/settings"
)

// Git is the name under which git's hooks stand among the hosts.
const Git = "git"

const getPrograms = "put handrail's four programs in a directory on PATH (go install puts them in $(go env GOPATH)/bin)"

// What is said of a runner that stashes, in a checkout that agents share.
const (
	stashes    = "stashes unstaged work at each commit, which can lose the edits of an agent in this checkout: handrail commit puts back what does not return, but git commit does not"
	avoidStash = "take it out of the pre-commit hook, or give each agent a worktree of its own"
)

// Request says what to install or uninstall.
type Request struct {
	Repo *git.Repo
	// Hosts are names. With none, Install takes the hosts in use, and Uninstall all that this clone added.
	Hosts []string
	// HooksPath is a directory of the work tree to hold git's hooks, from the current directory.
	HooksPath string
	DryRun    bool
}

// ErrHooksPath means that Request.HooksPath cannot be committed.
var ErrHooksPath = errors.New("must name a directory of the work tree")

// Install wires git's hooks, and then the hosts. The report holds what was done before any error.
func Install(ctx context.Context, request Request) (report Report, err error) {
	w, err := newWriter(ctx, request, &report)
	if err != nil {
		return report, err
	}
	switch {
	case request.HooksPath != "":
		err = moveHooks(ctx, w, request.HooksPath)
	case w.hooks.Shared():
		declineShared(w.hooks, &report)
	default:
		wireGit(ctx, w, w.hooks.Active, w.hooks.Wanted())
		reachWorktrees(w)
	}
	if err != nil {
		return report, err
	}
	hosts := slices.DeleteFunc(host.ByName(), func(h *host.Host) bool {
		return !slices.Contains(request.Hosts, h.Name) && (len(request.Hosts) > 0 || !inUse(h, request.Repo))
	})
	s, _, err := settings.Load(request.Repo.Top)
	if err != nil && len(hosts) > 0 {
		report.add(Warning, "%v; so the hosts' time-outs are those for the default limits", err)
	}
	for _, h := range hosts {
		wireHost(w, h, s)
	}
	if len(hosts)+len(request.Hosts) == 0 {
		report.add(Note, "found no agent host: none has settings here or a program on PATH. To name one: handrail install claude")
	}
	warnOfRunners(ctx, w, len(hosts) > 0)
	for _, name := range missingPrograms() {
		report.add(Warning, "%s is not on PATH, so the hooks cannot call it; %s", name, getPrograms)
	}
	return report, nil
}

// wireGit puts the hooks' lines in their scripts, and renews ours in the other scripts of dir.
func wireGit(ctx context.Context, w *writer, dir string, hooks []hookfile.GitHook) {
	others := githooks.In(dir, githooks.Script.IsStale)
	for _, hook := range hooks {
		others = slices.DeleteFunc(others, func(name string) bool { return name == hook.Name })
		wireScript(w, githooks.ScriptOf(dir, hook.Name), hook)
	}
	for _, name := range others {
		s := githooks.ScriptOf(dir, name)
		if renewed := s.Renew(s.Content); hookfile.RemoveFromScript(renewed) == renewed {
			w.undo(ctx, s.Path, nil, false)
			continue
		}
		_, err := w.edit(s.Path, nil, func(old string) (string, error) { return s.Renew(old), nil })
		w.leftAlone(s.Path, err)
	}
}

func wireScript(w *writer, s githooks.Script, hook hookfile.GitHook) {
	var err error
	switch {
	case s.Link && s.Calls(hook) && !s.IsStale():
	case s.Link:
		err = errors.New("it is a symbolic link")
	case !s.Runs && files.Exists(s.Path):
		err = errors.New("it is not executable, so git does not run it")
	default:
		_, err = w.edit(s.Path, nil, func(old string) (string, error) { return s.Add(old, hook) })
	}
	w.leftAlone(s.Path, err, Fix{"have it first run this shell line, with its arguments, and stop if that fails", hook.Line})
}

// warnOfRunners looks at the hooks as install has left them.
func warnOfRunners(ctx context.Context, w *writer, addedHosts bool) {
	hooks, err := githooks.Find(ctx, w.repo)
	debug.Dropped("looking for a hook runner", err)
	if hooks.Husky == "" && files.IsDir(w.repo.Path(".husky")) && hooks.Active != w.repo.Path(".husky") {
		w.report.add(Warning, "husky will silence these hooks once npm install has run it; then run handrail install again")
	}
	wired := func(h *host.Host) bool { return hookfile.InHost(read(w.repo.Path(h.Setup.File))) }
	if runner := hooks.Stasher(); runner != "" && (addedHosts || slices.ContainsFunc(host.Hosts, wired)) {
		w.report.add(Warning, "%s %s; %s", runner, stashes, avoidStash)
	}
}

// moveHooks wires a directory of the work tree, which then calls the hooks that it would silence.
func moveHooks(ctx context.Context, w *writer, hooksPath string) error {
	cwd, err := files.WorkDir()
	if err != nil {
		return err
	}
	now, target := w.hooks, files.Real(files.From(cwd, hooksPath))
	rel, inside := files.Below(w.repo.Top, target)
	shared := now.Shared()
	alreadySet := now.Scope != "" && !shared
	var forwarded []string
	switch {
	case !inside || rel == "." || strings.HasPrefix(rel+"/", ".git/"):
		return fmt.Errorf("%w, not %s", ErrHooksPath, hooksPath)
	case files.Real(now.Active) != target && (alreadySet || shared && githooks.In(now.Active, githooks.Script.IsTheirs) != nil):
		w.report.addWith([]Fix{{Text: "run handrail install without --hooks-path"}}, Declined,
			"left core.hooksPath alone: it is set already, and another would silence the hooks in %s", w.report.show(now.Active))
		return nil
	case alreadySet:
		forwarded = now.SilencedBy(target)
	case !shared:
		forwarded = githooks.In(now.Standard, githooks.Script.IsTheirs)
	}
	hooks := slices.Clone(hookfile.GitHooks)
	for _, name := range forwarded {
		hooks = append(hooks, hookfile.Forward(name))
	}
	if wireGit(ctx, w, target, hooks); w.report.Has(Declined) {
		return nil
	}
	for _, name := range forwarded {
		w.undo(ctx, githooks.ScriptOf(now.Standard, name).Path, nil, false) // or it would call us a second time
	}
	if alreadySet {
		return nil
	}
	if err := w.setHooksPath(ctx, rel); err != nil {
		return err
	}
	w.report.add(Note, "commit %s: in a worktree or on a branch that lacks it, git runs no hooks at all", rel)
	return nil
}

func declineShared(hooks githooks.Dirs, report *Report) {
	var byHand []Fix
	for _, name := range githooks.In(hooks.Active, githooks.Script.IsStale) {
		byHand = append(byHand, Fix{Text: "take the lines that end in # handrail out of " + report.show(githooks.ScriptOf(hooks.Active, name).Path)})
	}
	for _, hook := range hookfile.GitHooks {
		if s := githooks.ScriptOf(hooks.Active, hook.Name); s.IsStale() || !s.Calls(hook) {
			byHand = append(byHand, Fix{"add this at the top of " + report.show(s.Path), hook.Line})
		}
	}
	if byHand != nil {
		report.addWith(byHand, Declined, "left git's hooks in %s alone: core.hooksPath is set in your %s config, and handrail changes this repository only",
			report.show(hooks.Active), hooks.Scope)
	}
}

func fitted(h *host.Host, s settings.Settings) host.Setup {
	return h.Setup.Fitted(s.StopTime(), s.Limits.EventTime.Duration)
}

func wireHost(w *writer, h *host.Host, s settings.Settings) {
	path := w.repo.Path(h.Setup.File)
	changed, err := w.edit(path, h, func(old string) (string, error) {
		if home := homeDir(); home != "" && files.Real(home) == w.repo.Top {
			return "", errors.New("it would apply to all your projects, as this repository is your home directory")
		}
		return hookfile.AddToHost(fitted(h, s), old)
	})
	switch {
	case err != nil:
		w.leftAlone(path, err)
	case !trusted(h, w.repo, w.report) || h.Setup.TrustLapses && changed:
		w.report.add(Note, "%s runs no hooks until you trust them: %s", h.Name, h.Setup.Trust)
	case h.Setup.Caveat != "":
		w.report.add(Note, "%s: %s", h.Name, h.Setup.Caveat)
	}
}

// trusted reads the host's own record of what it may run.
func trusted(h *host.Host, repo *git.Repo, report *Report) bool {
	if h.Setup.Trusted == nil {
		return true
	}
	path := filepath.Join(cmp.Or(os.Getenv(h.Setup.HomeVar), filepath.Join(homeDir(), "."+h.Name)), h.Setup.TrustFile)
	trusted, err := h.Setup.Trusted([]byte(read(path)), repo.Top)
	if err != nil {
		report.add(Warning, "%s: %v", path, err)
	}
	return trusted
}

func homeDir() string {
	home, err := os.UserHomeDir()
	debug.Dropped("finding the home directory", err)
	return home
}

func onPath(h *host.Host) bool { return proc.Installed(cmp.Or(h.Setup.Program, h.Name)) }

func inUse(h *host.Host, repo *git.Repo) bool {
	return onPath(h) || slices.ContainsFunc(h.Setup.Signs, func(sign string) bool { return files.Exists(repo.Path(sign)) })
}

func missingPrograms() []string {
	return slices.DeleteFunc([]string{"handrail", "format-and-lint", "handoff-guard", "deliver-leaf"}, proc.Installed)
}
