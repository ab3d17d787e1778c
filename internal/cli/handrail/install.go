package handrail

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/install"
	"github.com/handrail/handrail/internal/term"
)

const getPrograms = "put handrail's four programs in a directory on PATH (go install puts them in $(go env GOPATH)/bin)"

func runInstall(ctx context.Context, p *cli.Program, args []string) error {
	var request install.Request
	if err := parse(p, args, &request, func(flags *flag.FlagSet) {
		flags.BoolVar(&request.DryRun, "dry-run", false, "")
		flags.StringVar(&request.HooksPath, "hooks-path", "", "")
	}); err != nil {
		return err
	}
	report, err := install.Install(ctx, request)
	if errors.Is(err, install.ErrHooksPath) {
		return p.Usage("--hooks-path %v", err)
	}
	return finish(p, request, report, err, "nothing to change: already installed")
}

// finish prints the report of install or uninstall, and sets the exit code.
func finish(p *cli.Program, request install.Request, report install.Report, err error, unchanged string) error {
	for _, e := range report.Entries {
		printEntry(p, request, report.Hooks, e)
	}
	switch {
	case err != nil:
		return err
	case report.Declined():
		return cli.Exit(exitProblem)
	case !report.Changed():
		term.Out("%s", unchanged)
	}
	return nil
}

func printEntry(p *cli.Program, request install.Request, hooks install.HooksDir, e install.Entry) {
	path, hooksDir := show(request.Repo, e.Path), show(request.Repo, hooks.Active)
	change := func(did, would, what string) {
		if request.DryRun {
			did = would
		}
		term.Out("%s %s", did, what)
	}
	switch e.Kind {
	case install.Created, install.Updated, install.Removed, install.Restored:
		change(string(e.Kind), "would "+strings.TrimSuffix(string(e.Kind), "d"), path)
	case install.HooksPathSet:
		change("set", "would set", "core.hooksPath to "+path)
	case install.HooksPathUnset:
		change("unset", "would unset", "core.hooksPath")
	case install.LeftAlone:
		message := term.Message{Text: fmt.Sprintf("left %s alone: %v", path, e.Err)}
		for _, edit := range e.ByHand {
			message.Hints = append(message.Hints, term.Hint{Text: "have it first run this shell line, with its arguments, and stop if that fails", Command: edit.Line})
		}
		p.Print(term.Bad, message)
	case install.HooksPathShared:
		message := term.Message{Text: fmt.Sprintf("left git's hooks in %s alone: core.hooksPath is set in your %s config, and handrail changes this repository only", hooksDir, hooks.Scope)}
		for _, edit := range e.ByHand {
			step := "add this at the top of "
			if edit.Line == "" {
				step = "take the lines that end in # handrail out of "
			}
			message.Hints = append(message.Hints, term.Hint{Text: step + show(request.Repo, edit.Path), Command: edit.Line})
		}
		p.Print(term.Bad, message)
	case install.HooksPathTaken:
		p.Print(term.Bad, term.Message{
			Text:  "left core.hooksPath alone: it is set already, and another would silence the hooks in " + hooksDir,
			Hints: []term.Hint{{Text: "run handrail install without --hooks-path"}},
		})
	case install.Warning:
		p.Say(term.Caution, "%v", e.Err)
	case install.NotOnPath:
		for _, name := range e.Names {
			p.Say(term.Caution, "%s is not on PATH, so the hooks cannot call it; %s", name, getPrograms)
		}
	case install.TheirsSilenced:
		p.Say(term.Caution, "these hooks in %s will no longer run; install them again: %s", hooksDir, strings.Join(e.Names, ", "))
	case install.CommitHooks:
		term.Out("commit %s: in a worktree or on a branch that lacks it, git runs no hooks at all", path)
	case install.OtherWorktree:
		term.Out("left %s; to remove it, run handrail uninstall in its worktree", path)
	case install.NoHost:
		term.Out("found no agent host: none has settings here or a program on PATH. To name one: handrail install claude")
	case install.HostUntrusted:
		term.Out("%s runs no hooks until you trust them: %s", e.Host.Name, e.Host.Setup.Trust)
	case install.HostCommitted:
		term.Out("left %s, which was not installed from this clone; to remove it too: handrail uninstall %s", path, e.Host.Name)
	case install.HostWired:
		if e.Host.Setup.Caveat != "" {
			term.Out("%s: %s", e.Host.Name, e.Host.Setup.Caveat)
		}
	}
}
