package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/check"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// How much of a large repository a tool is tried on.
const (
	mostSetups = 10
	mostFiles  = 3
)

// Tool is a copy of a tool, in a role that the repository wants it for.
type Tool struct {
	Name string `json:"name"`
	Role string `json:"role"`
	// Source is the file that asks for it, or "" for a language's standard formatter.
	Source string `json:"source"`
	// Binary is "" if it is not installed, and Version if it cannot be told.
	Binary  string `json:"binary"`
	Version string `json:"version"`
	// At is the moment for which an agent's edits wait, if any.
	At string `json:"at,omitempty"`
}

// wanted is one copy in one role, with a trial for each way in which it is set up.
type wanted struct {
	tool.Step
	rel    string
	trials []*trial
}

// trial has spare files, since the first may be a broken fixture.
type trial struct {
	jobs []*tool.Job
	rels []string

	rel string
	err error
}

var errSlow = errors.New("took too long")

func diagnoseTools(ctx context.Context, repo *git.Repo, r *Report) error {
	planner, warnings, err := builtin.Planner(new(configdetect.Search), repo.Top)
	sound := err == nil
	if !sound {
		r.problem("mend that line", "%v", err)
	}
	for _, warning := range warnings {
		r.problem("correct or remove it", "%s", warning)
	}
	rels, err := repo.FilesIn(ctx, ".")
	all := listWanted(planner, repo, rels, r)
	var ofFiles, ofProjects []*trial
	for _, w := range all {
		w.Recheck()
		if tried := w.trials[:min(len(w.trials), mostSetups)]; !w.Checks() {
			ofFiles = append(ofFiles, tried...)
		} else if sound {
			ofProjects = append(ofProjects, tried...)
		}
	}
	limits := planner.Settings.Limits
	parallel.Each(ofFiles, func(t *trial) { t.run(ctx, repo, limits.EventTime.Duration) })
	tryProjects(ctx, repo, ofProjects, limits.ProjectTime.Duration)
	for _, w := range all {
		if w.Checks() {
			diagnoseTool(w, fmt.Sprint("limits.project_time, ", limits.ProjectTime.Duration), r)
		} else {
			diagnoseTool(w, fmt.Sprint("limits.event_time, ", limits.EventTime.Duration), r)
		}
	}
	if len(all) == 0 {
		r.add(Note, "no formatter or linter is configured; to opt in to formatting: format-and-lint --init")
	}
	r.Uncovered = planner.Uncovered()
	return err
}

func listWanted(planner *tool.Planner, repo *git.Repo, rels []string, r *Report) (all []*wanted) {
	byCopy, bySetup, broken := map[string]*wanted{}, map[string]*trial{}, map[string]bool{}
	for _, rel := range rels {
		plan, err := planAll(planner, planner.File(repo.Path(rel)))
		if err != nil && !broken[err.Error()] {
			broken[err.Error()] = true
			r.problem("mend that file", "%v", err)
		}
		for _, step := range plan.Steps {
			if !step.Wanted || plan.Skip != nil {
				continue
			}
			key := fmt.Sprint(step.Tool.Name, step.Role(), step.Program, step.Lead, step.Missed, step.Skip)
			if byCopy[key] == nil {
				byCopy[key] = &wanted{Step: step, rel: rel}
				all = append(all, byCopy[key])
			}
			if step.Skip != nil {
				continue
			}
			setup := key + sourceOf(step.Job, r)
			if step.Checks() {
				setup = step.ProjectKey()
			}
			if bySetup[setup] == nil {
				bySetup[setup] = &trial{}
				byCopy[key].trials = append(byCopy[key].trials, bySetup[setup])
			}
			if t := bySetup[setup]; len(t.jobs) < mostFiles {
				t.jobs, t.rels = append(t.jobs, step.Job), append(t.rels, rel)
			}
		}
	}
	return all
}

// planAll adds the checkers of the file's project to its plan.
func planAll(planner *tool.Planner, f tool.File) (tool.Plan, error) {
	plan, err := planner.Plan(f)
	steps, projectErr := planner.PlanProject(f)
	plan.Steps = append(plan.Steps, slices.DeleteFunc(steps, func(step tool.Step) bool { return !step.Checks() })...)
	return plan, cmp.Or(err, projectErr)
}

// tryProjects gives them one limit together, as a stop does.
func tryProjects(ctx context.Context, repo *git.Repo, trials []*trial, limit time.Duration) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errSlow)
	defer cancel()
	var jobs []*tool.Job
	for _, t := range trials {
		job, sample := t.jobs[0], t.rels[0]
		if job.Config != nil && !job.Tool.Handles(sample, "") {
			sample = files.Show(repo.Top, job.Config.Path)
		}
		t.rel, jobs = "the project of "+sample, append(jobs, job)
	}
	for i, err := range check.TryProjects(ctx, repo, jobs) {
		trials[i].err = err
	}
}

func (t *trial) run(ctx context.Context, repo *git.Repo, limit time.Duration) {
	ctx, cancel := context.WithTimeoutCause(ctx, limit, errSlow)
	defer cancel()
	for i, job := range t.jobs {
		if t.rel, t.err = t.rels[i], check.Try(ctx, repo, job, repo.Path(t.rels[i])); !errors.Is(t.err, check.ErrUnfitFile) {
			return
		}
	}
}

// sourceOf is the file that asks for the job.
func sourceOf(job *tool.Job, r *Report) string {
	switch {
	case job.Basis == tool.Run:
		return job.Use.Source
	case job.Config != nil:
		return r.show(job.Config.Path)
	case job.Basis == tool.Enabled:
		return settings.FileName
	}
	return ""
}

func diagnoseTool(w *wanted, limit string, r *Report) {
	found := Tool{Name: w.Tool.Name, Role: w.Role(), Source: sourceOf(w.Job, r)}
	if w.At == settings.AtCommit {
		found.At = settings.AtCommit
	} else if w.At == settings.AtStop || w.Checks() {
		found.At = settings.AtStop
	}
	if w.Installed() {
		found.Binary, found.Version = w.Program, w.Version()
	}
	if !slices.Contains(r.Tools, found) {
		r.Tools = append(r.Tools, found)
	}
	name, why := fmt.Sprintf("%s (%s)", w.Tool.Name, w.Role()), w.Why()
	if w.Config != nil {
		why += ": " + r.show(w.Config.Path)
	}
	if when := check.When(w.Job); when != "" && w.Skip == nil {
		why += "; " + when
	}
	place, switchOff := r.show(w.Program), "set enabled = false under [tools."+w.Tool.Name+"] in "+settings.FileName
	if w.Origin != "" {
		place += " (from " + w.Origin + ")"
	}
	works := true
	for _, t := range w.trials {
		switch {
		case t.err == nil:
			continue
		case errors.Is(t.err, errSlow):
			r.add(Note, "%s did not finish %s within %s", name, t.rel, limit)
		case errors.Is(t.err, check.ErrUnfitFile):
			r.add(Note, "%s starts, but gives no verdict on %s: %v", name, t.rel, t.err)
		default:
			r.problem("mend what it names, or "+switchOff, "%s at %s fails on %s: %v", name, place, t.rel, t.err)
		}
		works = false
	}
	switch {
	case w.Skip == nil && w.Missed != nil:
		r.problem("install "+w.Tool.Name+" "+w.Missed.Version+" in this project", "%s is %s at %s, but %s pins %s", name, w.Version(), place, w.Missed.Source, w.Missed.Version)
	case w.Skip == nil && works:
		r.add(OK, "%s %s at %s, %s", name, cmp.Or(w.Version(), "of unknown version"), place, why)
	case w.Skip == nil:
	case w.Skip.Reason == report.NotInstalled && w.Checks() && w.Tool.Convention && w.Basis < tool.Enabled:
		r.add(Note, "%s is not installed, so the project of %s is not checked", name, w.rel)
	case w.Skip.Reason == report.NotInstalled:
		r.problem(fmt.Sprintf("install %s (%v)", w.Names()[0], w.Skip), "%s is not installed, but %s", name, why)
	case w.Skip.Reason == report.TooOld:
		r.problem("install a newer "+w.Tool.Name, "%s at %s cannot run: %v", name, place, w.Skip)
	case w.Skip.Reason == report.Obstacle:
		r.problem("remove the obstacle, or "+switchOff, "%s cannot run: %v", name, w.Skip)
	default:
		r.add(Note, "%s skips %s: %v", name, w.rel, w.Skip)
	}
	if len(w.trials) > mostSetups {
		r.add(Note, "%s was tried with only %d of its %d configs", name, mostSetups, len(w.trials))
	}
}
