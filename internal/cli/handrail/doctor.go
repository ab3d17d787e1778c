package handrail

import (
	"context"
	"encoding/json"
	"flag"
	"os"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/install"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/tool"
)

func runDoctor(ctx context.Context, p *cli.Program, args []string) error {
	var request install.Request
	var asJSON bool
	if err := parse(p, args, &request, func(flags *flag.FlagSet) { flags.BoolVar(&asJSON, "json", false, "") }); err != nil {
		return err
	} else if len(request.Hosts) > 0 {
		return p.Usage("doctor takes no arguments")
	}
	report, err := install.Doctor(ctx, request.Repo, cli.Version)
	if !asJSON {
		printDiagnosis(p, report)
	} else if err == nil {
		err = printDiagnosisJSON(report)
	}
	if err == nil && report.Has(install.Problem) {
		return cli.Exit(exitProblem)
	}
	return err
}

func printDiagnosis(p *cli.Program, report install.Report) {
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
	for _, one := range report.Uncovered {
		switch {
		case one.Command == "":
			term.Out("not run  %s: %s", one.Source, one.Why)
		case one.InCI:
			term.Out("not run  your CI also runs %s (%s: %s); %s", one.Name, one.Source, one.Command, one.Why)
		default:
			term.Out("not run  your repository also runs %s (%s: %s); %s", one.Name, one.Source, one.Command, one.Why)
		}
		if one.Settings != "" {
			term.Out("         to add it, in %s:", settings.FileName)
		}
		for line := range strings.Lines(one.Settings) {
			term.Out("           %s", strings.TrimSpace(line))
		}
	}
}

func printDiagnosisJSON(report install.Report) error {
	type problem struct {
		Message string `json:"message"`
		Fix     string `json:"fix"`
	}
	problems := []problem{}
	for _, e := range report.Entries {
		if e.Kind == install.Problem {
			var fixes []string
			for _, fix := range e.Fixes {
				fixes = append(fixes, fix.Text)
			}
			problems = append(problems, problem{e.Text, strings.Join(fixes, "; ")})
		}
	}
	return json.NewEncoder(os.Stdout).Encode(struct {
		Version   int              `json:"version"`
		Problems  []problem        `json:"problems"`
		Tools     []install.Tool   `json:"tools"`
		Uncovered []tool.Uncovered `json:"uncovered"`
	}{1, problems, append([]install.Tool{}, report.Tools...), append([]tool.Uncovered{}, report.Uncovered...)})
}
