package install

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// Diagnoses of the formatters and linters.
const (
	SettingsInvalid Kind = "settings-invalid" // Err
	SettingIgnored  Kind = "setting-ignored"  // Err
	ConfigInvalid   Kind = "config-invalid"   // Err
	NoTools         Kind = "no-tools"
	ToolFound       Kind = "tool-found"
	ToolSkipped     Kind = "tool-skipped" // for Tool.Skip, first on Path
	ToolOffPin      Kind = "tool-off-pin" // Path pins another version
)

// Tool is a formatter or linter that some tracked file calls for.
type Tool struct {
	tool.Step
	Version, Pin string
}

func diagnoseTools(ctx context.Context, repo *git.Repo, report *Report) error {
	planner, warnings, err := builtin.Planner(new(configdetect.Search), repo.Top)
	if err != nil {
		report.add(Entry{Kind: SettingsInvalid, Err: err})
	}
	for _, warning := range warnings {
		report.add(Entry{Kind: SettingIgnored, Err: errors.New(warning)})
	}
	rels, err := repo.FilesIn(ctx, ".")
	seen := map[string]bool{}
	for _, rel := range rels {
		plan, err := planner.Plan(planner.File(repo.Path(rel)))
		if err != nil && !seen[err.Error()] {
			seen[err.Error()] = true
			report.add(Entry{Kind: ConfigInvalid, Err: err})
		}
		for _, step := range plan.Steps {
			if !step.Wanted {
				continue
			}
			if key := fmt.Sprint(step.Tool.Name, step.Role(), step.Program, step.Skip); !seen[key] {
				seen[key] = true
				report.add(diagnoseTool(ctx, step, repo.Path(rel)))
			}
		}
	}
	if len(seen) == 0 {
		report.add(Entry{Kind: NoTools})
	}
	return err
}

func diagnoseTool(ctx context.Context, step tool.Step, path string) Entry {
	t, job := &Tool{Step: step}, step.Job
	if step.Skip != nil {
		return Entry{Kind: ToolSkipped, Tool: t, Path: path}
	}
	if job.Command.Program == "" { // a user's own command may do anything with a flag
		ctx, cancel := context.WithTimeout(ctx, 20*time.Second)
		defer cancel()
		result, err := proc.Run(ctx, proc.Command{Path: job.Program, Args: []string{"--version"}, Dir: job.Dir, Env: job.Env})
		debug.Dropped("asking for a tool's version", err)
		t.Version = tool.Version(result.Stdout)
	}
	if pin, source := tool.Find(job); pin != "" && t.Version != "" && !tool.Agree(pin, t.Version) {
		t.Pin = pin
		return Entry{Kind: ToolOffPin, Tool: t, Path: source}
	}
	return Entry{Kind: ToolFound, Tool: t}
}
