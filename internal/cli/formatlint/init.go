package formatlint

import (
	"context"
	"fmt"

	"github.com/handrail/handrail/internal/check"
	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/optin"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/term"
)

func optIn(ctx context.Context, p *cli.Program, req check.Request, out output) error {
	result, err := optin.Run(ctx, req.Dir, req.DryRun)
	var said report.Report
	remark := func(format string, args ...any) {
		said.Notices = append(said.Notices, report.Notice{Kind: report.Remark, Cause: fmt.Errorf(format, args...)})
	}
	for _, warning := range result.Warnings {
		remark("%s", warning)
	}
	for _, one := range result.Loose {
		remark("left out the files that are in no project: %s would give %s all that lies below it; to opt in anyway, create it",
			files.Show(req.Dir, one.Path), one.Tool)
	}
	for _, one := range result.OptIns {
		if one.Path == "" {
			remark("left out %s: enabled = true under [tools.%[1]s] in %s would also give it files that are another formatter's, or none's", one.Tool, settings.FileName)
			continue
		}
		p.Say(term.Good, "%s to %s in %s", map[bool]string{true: "would opt in", false: "opting in"}[req.DryRun], one.Tool, files.Show(req.Dir, one.Path))
		if !one.Installed {
			remark("%s is not installed yet", one.Tool)
		}
		if one.StartsLinting {
			remark("with a config, %s also lints, by its default rules; only new findings are reported", one.Tool)
		}
	}
	if said.Tidy(req.Dir); err == nil && len(said.Notices) > 0 {
		return out.print(p, req, said)
	} else if err == nil && len(result.OptIns) == 0 {
		p.Say(term.Good, "nothing to do: no language here lacks an opt-in")
	}
	return err
}
