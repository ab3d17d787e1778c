package handrail

import (
	"context"
	"errors"
	"flag"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/install"
	"github.com/handrail/handrail/internal/term"
)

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
	return finish(p, report, err, "nothing to change: already installed")
}

// finish prints the report of install or uninstall, and sets the exit code.
func finish(p *cli.Program, report install.Report, err error, unchanged string) error {
	for _, e := range report.Entries {
		printEntry(p, e)
	}
	switch {
	case err != nil:
		return err
	case report.Has(install.Declined):
		return cli.Exit(exitProblem)
	case !report.Has(install.Changed):
		term.Out("%s", unchanged)
	}
	return nil
}

func printEntry(p *cli.Program, e install.Entry) {
	switch e.Kind {
	case install.Declined:
		p.Say(term.Bad, "%s", e.Text)
		for _, fix := range e.Fixes {
			p.Hint("%s", term.Hint(fix))
		}
	case install.Warning:
		p.Say(term.Caution, "%s", e.Text)
	default:
		term.Out("%s", e.Text)
	}
}
