// Package optin writes the formatter opt-in for each language in a repository, beside the project that it is for.
package optin

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// Result is what Run did, also when it then failed.
type Result struct {
	OptIns []OptIn
	// Loose are left out, because a config there would claim other kinds of file around a project.
	Loose    []OptIn
	Warnings []string
}

// OptIn is one tool in one config. Path is "" if every way to opt in would claim files that did not ask.
type OptIn struct {
	Tool, Path               string
	Installed, StartsLinting bool
}

// Run opts in for the work tree that holds dir.
func Run(ctx context.Context, dir string, dryRun bool) (result Result, err error) {
	search := new(configdetect.Search)
	if search.Top(dir) == "" {
		return result, git.ErrNoRepo
	}
	repo := git.Open(search.Top(dir))
	planner, warnings, settingsErr := builtin.Planner(search, repo.Top)
	rels, err := repo.FilesIn(ctx, ".")
	if err := cmp.Or(settingsErr, err); err != nil {
		return result, err
	}
	paths := repo.Paths(rels)
	var jobs []*tool.Job
	for _, path := range paths {
		f := planner.File(path)
		plan, err := planner.Plan(f)
		if err != nil {
			return result, err
		} else if job := formatterFor(plan, f.Rel); job != nil {
			jobs = append(jobs, job)
		}
	}
	targets, loose, err := placeAll(jobs, repo.Top, paths)
	result.Warnings = warnings
	for _, t := range loose {
		result.Loose = append(result.Loose, OptIn{Tool: t.Job.Tool.Name, Path: filepath.Join(t.Dir, t.Job.Tool.Init.Config)})
	}
	for i := 0; i < len(targets) && err == nil; i++ {
		job := targets[i].Job
		done := OptIn{Tool: job.Tool.Name, StartsLinting: job.Tool.Lint != nil && job.Config == nil,
			Installed: slices.ContainsFunc(job.Names(), func(name string) bool { return search.Binary(job.From, name) != "" })}
		edits := targets[i].edits(repo.Top, func() bool { return !enablingClaimsMore(search, planner, done.Tool, paths) })
		if done.Path, err = write(edits, done.Tool, repo, dryRun); err == nil {
			debug.Log("opt-in", "tool", done.Tool, "dir", targets[i].Dir, "path", done.Path, "dry run", dryRun)
			result.OptIns = append(result.OptIns, done)
		}
	}
	return result, err
}

// formatterFor picks the job to opt in to for the file at rel: the formatter that
// convention gives it, else one with a config, else the language's default.
// It is nil if there is none, or the repository has decided already.
func formatterFor(plan tool.Plan, rel string) (best *tool.Job) {
	if at := slices.IndexFunc(plan.Steps, func(s tool.Step) bool { return s.Wanted && s.Role() == "format" }); plan.Skip != nil || at >= 0 && plan.Steps[at].Basis >= tool.OptIn {
		return nil
	} else if at >= 0 {
		return plan.Steps[at].Job
	}
	for _, step := range plan.Steps {
		switch init := step.Tool.Init; {
		case step.Role() != "format":
		case step.Basis != tool.Unwanted:
			return nil
		case init == nil || step.Skip.Reason == report.SwitchedOff || init.Files != nil && !tool.Matches(init.Files, rel):
		case best == nil || best.Config == nil && step.Config != nil:
			best = step.Job
		}
	}
	return best
}

// enablingClaimsMore reports whether, enabled in our settings, the tool would format
// a file that it neither formats now nor is the default for.
func enablingClaimsMore(search *configdetect.Search, planner *tool.Planner, name string, paths []string) bool {
	enabled := planner.Settings
	enabled.Tools = map[string]settings.Tool{}
	maps.Copy(enabled.Tools, planner.Settings.Tools)
	entry := enabled.Tools[name]
	entry.Enabled = new(true)
	enabled.Tools[name] = entry
	tools, _ := builtin.With(enabled.Tools) // its warnings have been given
	trial := tool.NewPlanner(search, planner.Top, enabled, tools)
	formats := func(s tool.Step) bool { return s.Wanted && s.Role() == "format" && s.Tool.Name == name }
	return slices.ContainsFunc(paths, func(path string) bool {
		f := planner.File(path)
		now, errNow := planner.Plan(f)
		then, errThen := trial.Plan(f)
		byDefault := formatterFor(now, f.Rel)
		return errNow != nil || errThen != nil || then.Skip == nil &&
			slices.ContainsFunc(then.Steps, formats) && !slices.ContainsFunc(now.Steps, formats) && (byDefault == nil || byDefault.Tool.Name != name)
	})
}

// write makes the first of the edits that fits its file, and returns that file.
func write(edits []edit, name string, repo *git.Repo, dryRun bool) (string, error) {
	for _, e := range edits {
		path := files.Real(e.Path)
		old, err := files.ReadOptional(path)
		if err != nil {
			return "", err
		}
		if next, fits := e.apply(old); fits && dryRun {
			return e.Path, nil
		} else if fits {
			return e.Path, files.Replace(path, old, next, state.Scratch(repo.Dir))
		}
	}
	if len(edits) == 0 {
		return "", nil
	}
	return "", fmt.Errorf("cannot opt in to %s without rewriting %s; add this to it yourself: %s",
		name, files.Show(repo.Top, edits[0].Path), strings.Join(strings.Fields(edits[0].Addition), " "))
}
