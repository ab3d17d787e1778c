package check

import (
	"context"
	"slices"

	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// explain reports the plan that checkTree would follow, and runs no tool.
func explain(ctx context.Context, t *tree) error {
	askGitLater(ctx, t, t.files)
	for _, f := range t.files {
		planned, err := t.planner.Plan(f.File)
		if err != nil {
			return err
		}
		plan := report.Plan{Path: f.Path, Top: t.planner.Top, Skip: planned.Skip, WholeFile: t.planner.Settings.Format.Scope == "file"}
		if content, err := t.source.read(ctx, f.File); err == nil && plan.Skip == nil && text.Binary(content) {
			plan.Skip, planned.Steps = report.Binary.Skip(), nil
		} else if err == nil && plan.Skip == nil && t.repo != nil {
			f.content, f.named = &content, true
			plan.Protected = protection(ctx, t, f)
		}
		for _, step := range planned.Steps {
			plan.Steps = append(plan.Steps, describe(step, f.Path))
		}
		if t.repo != nil && (plan.Skip == nil || plan.Skip.Reason == report.Absent) {
			steps, err := t.planner.PlanProject(f.File)
			if err != nil {
				return err
			}
			for _, step := range steps {
				if step.Checks() || step.Skip == nil { // a linter of files has its own step, which says why not
					plan.Steps = append(plan.Steps, describeProject(step))
				}
			}
		}
		t.out.update(func(r *Report) { r.Plans = append(r.Plans, plan) })
	}
	return nil
}

func describe(step tool.Step, path string) report.Step {
	return describeWith(step, func() []string {
		if step.Command.OnDisk && step.Command.Stdin == nil {
			return step.BatchArgs(nil)
		}
		return step.ArgsFor(path)
	})
}

func describeProject(step tool.Step) report.Step {
	described := describeWith(step, step.ProjectArgs)
	if described.Role, described.When = "project", whenChecked(step.Job); step.Writes != nil {
		described.When += ", always in a shadow"
	}
	return described
}

// When words the moments at which an agent gets a job. It is "" for each edit.
func When(job *tool.Job) string {
	switch {
	case job.Checks():
		return whenChecked(job)
	case job.At == settings.AtStop, job.At == settings.AtCommit:
		return "an agent's edits wait for its " + job.At
	}
	return ""
}

func whenChecked(job *tool.Job) string {
	if job.At == settings.AtCommit {
		return "at an agent's commit"
	}
	return "at an agent's stop and commit"
}

func describeWith(step tool.Step, args func() []string) report.Step {
	described := report.Step{Tool: step.Tool.Name, Role: step.Role(), Why: step.Why(), When: When(step.Job), Skip: step.Skip, OptedIn: step.Basis >= tool.OptIn}
	for config := step.Config; config != nil; config = config.Parent {
		described.Configs = append(described.Configs, config.Path)
	}
	if step.Wanted {
		described.Binary, described.Dir, described.Argv = step.Program, step.Dir, slices.Concat(step.Names()[:1], args())
		if described.Lead, described.Origin = step.Lead, step.Origin; step.Missed != nil {
			described.Unpinned = step.WhyUnpinned()
		}
	}
	return described
}
