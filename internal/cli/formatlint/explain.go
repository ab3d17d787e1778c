package formatlint

import (
	"cmp"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
)

func printPlan(plan report.Plan, dir string) {
	term.Out("%s", files.Show(dir, plan.Path))
	term.Out("  work tree: %s", cmp.Or(plan.Top, "none, so it is never formatted"))
	switch {
	case plan.Skip != nil:
		if term.Out("  no tool sees it: %v", plan.Skip); len(plan.Steps) > 0 {
			term.Out("  once it does:")
		}
	case len(plan.Steps) == 0:
		term.Out("  no tool handles this kind of file")
	case plan.Protected != nil:
		term.Out("  never formatted: %v", plan.Protected)
	}
	for _, wanted := range []bool{true, false} {
		for _, step := range plan.Steps {
			if wanted != (step.Argv != nil) {
				continue
			}
			term.Out("  %s (%s) %s", step.Tool, step.Role, verdict(step, plan.WholeFile))
			if step.Skip == nil && step.When != "" {
				term.Out("    when: %s", step.When)
			}
			for _, config := range step.Configs {
				term.Out("    config: %s", files.Show(dir, config))
			}
			if wanted {
				printCopy(step, dir)
				term.Out("    in %s: %s", files.Show(dir, step.Dir), shell.Join(step.Argv...))
			}
		}
	}
}

func printCopy(step report.Step, dir string) {
	term.Out("    binary: %s", strings.TrimSpace(cmp.Or(files.Show(dir, step.Binary), "no "+step.Argv[0]+" found")+" "+shell.Join(step.Lead...)))
	if step.Origin != "" {
		term.Out("    from: %s", step.Origin)
	}
	if step.Unpinned != nil {
		term.Out("    version: %v", step.Unpinned)
	}
}

func verdict(step report.Step, wholeFile bool) string {
	switch {
	case step.Skip != nil:
		return "does not run: " + step.Skip.Error()
	case step.Role == "lint":
		return "runs: " + step.Why
	case step.Role == "project":
		return "runs on the whole project: " + step.Why
	case !step.OptedIn:
		return "runs if the file is new or clean at HEAD: " + step.Why
	case wholeFile:
		return "runs on the whole file: " + step.Why
	}
	return "runs, on the edited lines only if the file is not clean at HEAD: " + step.Why
}
