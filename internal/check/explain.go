package check

import (
	"context"
	"slices"

	"github.com/handrail/handrail/internal/report"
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
		t.out.update(func(r *Report) { r.Plans = append(r.Plans, plan) })
	}
	return nil
}

func describe(step tool.Step, path string) report.Step {
	described := report.Step{Tool: step.Tool.Name, Role: step.Role(), Why: step.Why(), Skip: step.Skip, OptedIn: step.Basis >= tool.OptIn}
	for config := step.Config; config != nil; config = config.Parent {
		described.Configs = append(described.Configs, config.Path)
	}
	if step.Wanted {
		args := step.ArgsFor(path)
		if step.Command.OnDisk && step.Command.Stdin == nil {
			args = step.BatchArgs(nil)
		}
		described.Binary, described.Dir, described.Argv = step.Program, step.Dir, slices.Concat(step.Names()[:1], args)
		if described.Lead, described.Origin = step.Lead, step.Origin; step.Missed != nil {
			described.Unpinned = step.WhyUnpinned()
		}
	}
	return described
}
