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
	"github.com/handrail/handrail/internal/install/hookfile"
	"github.com/handrail/handrail/internal/proc"
)

// Git is the name under which git's hooks stand among the hosts.
const Git = "git"

const getPrograms = "put handrail's four programs in a directory on PATH (go install puts them in $(go env GOPATH)/bin)"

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
	// A core.hooksPath from outside the repository serves others too.
	shared := !slices.Contains([]string{"", "local", "worktree"}, w.hooks.scope)
	switch {
	case request.HooksPath != "":
		err = moveHooks(ctx, w, request.HooksPath, shared)
	case shared:
		declineShared(w.hooks, &report)
	default:
		wireGit(ctx, w, w.hooks.active, hookfile.GitHooks)
	}
	if err != nil {
		return report, err
	}
	hosts := slices.DeleteFunc(host.ByName(), func(h *host.Host) bool {
		return !slices.Contains(request.Hosts, h.Name) && (len(request.Hosts) > 0 || !inUse(h, request.Repo))
	})
	for _, h := range hosts {
		wireHost(w, h)
	}
	if len(hosts)+len(request.Hosts) == 0 {
		report.add(Note, "found no agent host: none has settings here or a program on PATH. To name one: handrail install claude")
	}
	for _, name := range missingPrograms() {
		report.add(Warning, "%s is not on PATH, so the hooks cannot call it; %s", name, getPrograms)
	}
	return report, nil
}

// wireGit puts the hooks' lines in their scripts, and renews ours in the other scripts of dir.
func wireGit(ctx context.Context, w *writer, dir string, hooks []hookfile.GitHook) {
	others := hooksIn(dir, script.isStale)
	for _, hook := range hooks {
		others = slices.DeleteFunc(others, func(name string) bool { return name == hook.Name })
		var err error
		s := scriptOf(dir, hook.Name)
		switch {
		case s.link && s.calls(hook) && !s.isStale():
		case s.link:
			err = errors.New("it is a symbolic link")
		case !s.runs && files.Exists(s.path):
			err = errors.New("it is not executable, so git does not run it")
		default:
			_, err = w.edit(s.path, nil, func(old string) (string, error) { return hookfile.AddToScript(old, hook) })
		}
		w.leftAlone(s.path, err, Fix{"have it first run this shell line, with its arguments, and stop if that fails", hook.Line})
	}
	for _, name := range others {
		s := scriptOf(dir, name)
		if renewed := hookfile.RenewScript(s.content, name); hookfile.RemoveFromScript(renewed) == renewed {
			w.undo(ctx, s.path, nil, false)
			continue
		}
		_, err := w.edit(s.path, nil, func(old string) (string, error) { return hookfile.RenewScript(old, name), nil })
		w.leftAlone(s.path, err)
	}
}

// moveHooks wires a directory of the work tree, which then calls the hooks that it would silence.
func moveHooks(ctx context.Context, w *writer, hooksPath string, shared bool) error {
	cwd, err := files.WorkDir()
	if err != nil {
		return err
	}
	now, target := w.hooks, files.Real(files.From(cwd, hooksPath))
	rel, inside := files.Below(w.repo.Top, target)
	alreadySet := now.scope != "" && !shared
	var forwarded []string
	switch {
	case !inside || rel == "." || strings.HasPrefix(rel+"/", ".git/"):
		return fmt.Errorf("%w, not %s", ErrHooksPath, hooksPath)
	case files.Real(now.active) != target && (alreadySet || shared && hooksIn(now.active, script.isTheirs) != nil):
		w.report.addWith([]Fix{{Text: "run handrail install without --hooks-path"}}, Declined,
			"left core.hooksPath alone: it is set already, and another would silence the hooks in %s", w.report.show(now.active))
		return nil
	case alreadySet:
		forwarded = now.silencedBy(target)
	case !shared:
		forwarded = hooksIn(now.standard, script.isTheirs)
	}
	hooks := slices.Clone(hookfile.GitHooks)
	for _, name := range forwarded {
		hooks = append(hooks, hookfile.Forward(name))
	}
	if wireGit(ctx, w, target, hooks); w.report.Has(Declined) {
		return nil
	}
	for _, name := range forwarded {
		w.undo(ctx, scriptOf(now.standard, name).path, nil, false) // or it would call us a second time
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

func declineShared(hooks hooksDir, report *Report) {
	var byHand []Fix
	for _, name := range hooksIn(hooks.active, script.isStale) {
		byHand = append(byHand, Fix{Text: "take the lines that end in # handrail out of " + report.show(scriptOf(hooks.active, name).path)})
	}
	for _, hook := range hookfile.GitHooks {
		if s := scriptOf(hooks.active, hook.Name); s.isStale() || !s.calls(hook) {
			byHand = append(byHand, Fix{"add this at the top of " + report.show(s.path), hook.Line})
		}
	}
	if byHand != nil {
		report.addWith(byHand, Declined, "left git's hooks in %s alone: core.hooksPath is set in your %s config, and handrail changes this repository only",
			report.show(hooks.active), hooks.scope)
	}
}

func wireHost(w *writer, h *host.Host) {
	path := w.repo.Path(h.Setup.File)
	changed, err := w.edit(path, h, func(old string) (string, error) {
		if home := homeDir(); home != "" && files.Real(home) == w.repo.Top {
			return "", errors.New("it would apply to all your projects, as this repository is your home directory")
		}
		return hookfile.AddToHost(h.Setup, old)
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
