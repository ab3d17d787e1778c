package install

import (
	"cmp"
	"context"
	"fmt"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

func diagnoseTools(ctx context.Context, repo *git.Repo, r *Report) error {
	planner, warnings, err := builtin.Planner(new(configdetect.Search), repo.Top)
	if err != nil {
		r.problem("mend that line", "%v", err)
	}
	for _, warning := range warnings {
		r.problem("correct or remove it", "%s", warning)
	}
	rels, err := repo.FilesIn(ctx, ".")
	seen := map[string]bool{}
	for _, rel := range rels {
		plan, err := planner.Plan(planner.File(repo.Path(rel)))
		if err != nil && !seen[err.Error()] {
			seen[err.Error()] = true
			r.problem("mend that file", "%v", err)
		}
		for _, step := range plan.Steps {
			if !step.Wanted {
				continue
			}
			if key := fmt.Sprint(step.Tool.Name, step.Role(), step.Program, step.Skip); !seen[key] {
				seen[key] = true
				diagnoseTool(step, rel, r)
			}
		}
	}
	if len(seen) == 0 {
		r.add(Note, "no formatter or linter is configured; to opt in to formatting: format-and-lint --init")
	}
	return err
}

// diagnoseTool takes the first file that calls for the step.
func diagnoseTool(step tool.Step, rel string, r *Report) {
	name, why := fmt.Sprintf("%s (%s)", step.Tool.Name, step.Role()), step.Why()
	if step.Config != nil {
		why += ": " + r.show(step.Config.Path)
	}
	switch {
	case step.Skip == nil:
		step.Recheck()
		version, program := step.Version(), r.show(step.Program)
		if pin := step.Missed; pin != nil {
			r.problem("install "+step.Tool.Name+" "+pin.Version+" in this project", "%s is %s at %s, but %s pins %s", name, version, program, pin.Source, pin.Version)
		} else {
			r.add(OK, "%s %s at %s, %s", name, cmp.Or(version, "of unknown version"), program, why)
		}
	case step.Skip.Reason == report.NotInstalled:
		r.problem(fmt.Sprintf("install %s (%v)", step.Names()[0], step.Skip), "%s is not installed, but %s", name, why)
	case step.Skip.Reason == report.TooOld:
		r.problem("install a newer "+step.Tool.Name, "%s cannot run: %v", name, step.Skip)
	case step.Skip.Reason == report.Obstacle:
		r.problem("remove the obstacle, or set enabled = false under [tools."+step.Tool.Name+"] in .handrail.toml", "%s cannot run: %v", name, step.Skip)
	default:
		r.add(Note, "%s skips %s: %v", name, rel, step.Skip)
	}
}
