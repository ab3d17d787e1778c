package handrail

import (
	"context"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/install"
	"github.com/handrail/handrail/internal/term"
)

func runDoctor(ctx context.Context, p *cli.Program, args []string) error {
	var request install.Request
	if err := parse(p, args, &request, nil); err != nil {
		return err
	} else if len(request.Hosts) > 0 {
		return p.Usage("doctor takes no arguments")
	}
	report, err := install.Doctor(ctx, request.Repo, cli.Version)
	for _, e := range report.Entries {
		if e.Kind == install.Warning {
			p.Say(term.Caution, "%s", e.Text)
		} else {
			term.Out("%-8s %s", e.Kind, e.Text)
		}
		for _, fix := range e.Fixes {
			term.Out("         fix: %s", fix.Text)
		}
	}
	if err == nil && report.Has(install.Problem) {
		return cli.Exit(exitProblem)
	}
	return err
}
