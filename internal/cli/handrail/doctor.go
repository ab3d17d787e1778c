package handrail

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/install"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/term"
)

func runDoctor(ctx context.Context, p *cli.Program, args []string) error {
	var request install.Request
	if err := parse(p, args, &request, nil); err != nil {
		return err
	} else if len(request.Hosts) > 0 {
		return p.Usage("doctor takes no arguments")
	}
	found, err := install.Doctor(ctx, request.Repo)
	for _, e := range found.Entries {
		if e.Kind == install.Warning {
			p.Say(term.Caution, "%v", e.Err)
			continue
		}
		v := word(request.Repo, found.Hooks, e)
		if term.Out("%-8s %s", v.level, v.text); v.fix != "" {
			term.Out("         fix: %s", v.fix)
			err = cmp.Or(err, error(cli.Exit(exitProblem)))
		}
	}
	return err
}

// verdict is a diagnosis in words. Only a problem has a fix.
type verdict struct{ level, text, fix string }

func ok(format string, args ...any) verdict { return verdict{"ok", fmt.Sprintf(format, args...), ""} }

func note(format string, args ...any) verdict {
	return verdict{"note", fmt.Sprintf(format, args...), ""}
}

func problem(fix, format string, args ...any) verdict {
	return verdict{"problem", fmt.Sprintf(format, args...), fix}
}

func word(repo *git.Repo, hooks install.HooksDir, e install.Entry) verdict {
	path, names := show(repo, e.Path), strings.Join(e.Names, ", ")
	active, inGit := show(repo, hooks.Active), show(repo, hooks.Default)
	switch e.Kind {
	case install.OnPath:
		return ok("handrail %s is on PATH", cli.Version)
	case install.NotOnPath:
		return problem(getPrograms, "not on PATH: %s", names)
	case install.HostWired:
		return ok("%s is wired in %s", e.Host.Name, path)
	case install.HostUnwired:
		return note("%s is not wired; to wire it: handrail install %[1]s", e.Host.Name)
	case install.HostInvalid:
		return problem("mend the file, then: handrail install "+e.Host.Name, "%s: %s: %v", e.Host.Name, path, e.Err)
	case install.HostDisabled:
		return problem("remove that setting", "%s: disableAllHooks in %s switches our hooks off", e.Host.Name, path)
	case install.HostStale:
		return problem("handrail install "+e.Host.Name, "%s: %s lacks some of our hooks, or has old or changed ones", e.Host.Name, path)
	case install.HostUntrusted:
		return problem(e.Host.Setup.Trust, "%s has not been told to trust the hooks in %s", e.Host.Name, path)
	case install.HostAbsent:
		return note("%s is wired but not on PATH, and has not been told to trust the hooks: %s", e.Host.Name, e.Host.Setup.Trust)
	case install.GitWired:
		return ok("git's hooks are wired in %s", active)
	case install.GitByFramework:
		return ok("the pre-commit framework runs our hooks, with no ledger")
	case install.GitUnwired:
		return problem("handrail install, or add the lines that it prints", "git's hooks in %s do not call us: %s", active, names)
	case install.GitStale:
		return problem("handrail install", "git's hooks in %s have old or changed lines of ours: %s", active, names)
	case install.OursSilenced:
		return problem("handrail install, or: git config --"+hooks.Scope+" --unset core.hooksPath",
			"our hooks in %s are silenced by core.hooksPath, which is %s", inGit, active)
	case install.TheirsSilenced:
		return problem("handrail install --hooks-path "+active+", or move them there", "core.hooksPath silences these hooks in %s: %s", inGit, names)
	case install.Stashes:
		return problem("take it out of the pre-commit hook, or give each agent a worktree of its own",
			"%s stashes unstaged work at each commit, which can lose the edits of an agent in this checkout", names)
	case install.SettingsInvalid:
		return problem("mend that line", "%v", e.Err)
	case install.SettingIgnored:
		return problem("correct or remove it", "%v", e.Err)
	case install.ConfigInvalid:
		return problem("mend that file", "%v", e.Err)
	case install.NoTools:
		return note("no formatter or linter is configured; to opt in to formatting: format-and-lint --init")
	}
	return wordTool(repo, e)
}

func wordTool(repo *git.Repo, e install.Entry) verdict {
	t := e.Tool
	name, why := fmt.Sprintf("%s (%s)", t.Tool.Name, t.Role()), t.Why()
	if t.Config != nil {
		why += ": " + show(repo, t.Config.Path)
	}
	switch {
	case e.Kind == install.ToolFound:
		return ok("%s %s at %s, %s", name, cmp.Or(t.Version, "of unknown version"), show(repo, t.Program), why)
	case e.Kind == install.ToolOffPin:
		return problem("install "+t.Tool.Name+" "+t.Pin+" in this project", "%s is %s at %s, but %s pins %s", name, t.Version, show(repo, t.Program), show(repo, e.Path), t.Pin)
	case t.Skip.Reason == report.NotInstalled:
		return problem(fmt.Sprintf("install %s (%v)", t.Names()[0], t.Skip), "%s is not installed, but %s", name, why)
	case t.Skip.Reason == report.Obstacle:
		return problem("remove the obstacle, or set enabled = false under [tools."+t.Tool.Name+"] in .handrail.toml", "%s cannot run: %v", name, t.Skip)
	}
	return note("%s skips %s: %v", name, show(repo, e.Path), t.Skip)
}
