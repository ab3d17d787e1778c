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
	shared := !slices.Contains([]string{"", "local", "worktree"}, report.Hooks.Scope)
	switch {
	case request.HooksPath != "":
		err = moveHooks(ctx, w, request.HooksPath, shared)
	case shared:
		declineShared(&report)
	default:
		wireGit(ctx, w, report.Hooks.Active, hookfile.GitHooks)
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
		report.add(Entry{Kind: NoHost})
	}
	if missing := missingPrograms(); len(missing) > 0 {
		report.add(Entry{Kind: NotOnPath, Names: missing})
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
		w.leftAlone(s.path, err, Edit{s.path, hook.Line})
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
	now, target := w.report.Hooks, files.Real(files.From(cwd, hooksPath))
	rel, inside := files.Below(w.repo.Top, target)
	alreadySet := now.Scope != "" && !shared
	var forwarded []string
	switch {
	case !inside || rel == "." || strings.HasPrefix(rel+"/", ".git/"):
		return fmt.Errorf("%w, not %s", ErrHooksPath, hooksPath)
	case files.Real(now.Active) != target && (alreadySet || shared && hooksIn(now.Active, script.isTheirs) != nil):
		w.report.add(Entry{Kind: HooksPathTaken})
		return nil
	case alreadySet:
		forwarded = now.silencedBy(target)
	case !shared:
		forwarded = hooksIn(now.Default, script.isTheirs)
	}
	hooks := slices.Clone(hookfile.GitHooks)
	for _, name := range forwarded {
		hooks = append(hooks, hookfile.Forward(name))
	}
	if wireGit(ctx, w, target, hooks); w.report.Declined() {
		return nil
	}
	for _, name := range forwarded {
		w.undo(ctx, scriptOf(now.Default, name).path, nil, false) // or it would call us a second time
	}
	if alreadySet {
		return nil
	}
	if err := w.setHooksPath(ctx, rel); err != nil {
		return err
	}
	w.report.add(Entry{Kind: CommitHooks, Path: target})
	return nil
}

func declineShared(report *Report) {
	var edits []Edit
	dir := report.Hooks.Active
	for _, name := range hooksIn(dir, script.isStale) {
		edits = append(edits, Edit{Path: scriptOf(dir, name).path})
	}
	for _, hook := range hookfile.GitHooks {
		if s := scriptOf(dir, hook.Name); s.isStale() || !s.calls(hook) {
			edits = append(edits, Edit{s.path, hook.Line})
		}
	}
	if edits != nil {
		report.add(Entry{Kind: HooksPathShared, ByHand: edits})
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
		w.report.add(Entry{Kind: HostUntrusted, Host: h, Path: path})
	default:
		w.report.add(Entry{Kind: HostWired, Host: h, Path: path})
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
		report.add(Entry{Kind: Warning, Err: fmt.Errorf("%s: %w", path, err)})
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
