package handrail

import (
	"context"
	"flag"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/install"
)

func runUninstall(ctx context.Context, p *cli.Program, args []string) error {
	var request install.Request
	if err := parse(p, args, &request, func(flags *flag.FlagSet) { flags.BoolVar(&request.DryRun, "dry-run", false, "") }); err != nil {
		return err
	}
	report, err := install.Uninstall(ctx, request)
	return finish(p, report, err, "nothing to remove")
}
