package tool

import (
	"cmp"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool/enforced"
)

// Planner decides which tools run on the files of one work tree. It is not for concurrent use.
type Planner struct {
	// Top is "" outside git.
	Top      string
	Settings settings.Settings
	// RunByFramework, if set, reports whether the pre-commit framework runs a hook in this same commit.
	RunByFramework func(hookID string) bool

	search *configdetect.Search
	tools  []*Tool
	jobs   map[jobKey]*Job
	byKind map[[2]string][]*Tool

	index     *enforced.Index
	parsed    map[useKey]*enforced.Use
	usesByDir map[jobKey][]*enforced.Use
	finder    *finder
	claimed   map[string][]string
}

// NewPlanner chooses among tools for the work tree at top.
func NewPlanner(search *configdetect.Search, top string, s settings.Settings, tools []*Tool) *Planner {
	return &Planner{
		Top: top, Settings: s, search: search, tools: tools, jobs: map[jobKey]*Job{}, byKind: map[[2]string][]*Tool{},
		index: newIndex(top, tools), parsed: map[useKey]*enforced.Use{}, usesByDir: map[jobKey][]*enforced.Use{},
		claimed: map[string][]string{},
	}
}

// File is a file to plan for.
type File struct {
	// Path is absolute, and Rel is from the top.
	Path, Rel string
	// Info is the file on disk, or nil.
	Info fs.FileInfo
	// Staged is set if the index's version is meant, whatever is on disk.
	Staged bool
	// Manifest is set for a file that describes a project, and so counts whichever paths a command names.
	Manifest bool
}

// File describes the file at path, whose directory has no links.
func (p *Planner) File(path string) File {
	f := File{Path: path, Rel: filepath.ToSlash(path)}
	if p.Top != "" {
		f.Rel, _ = files.Below(p.Top, path)
	}
	f.Info, _ = os.Lstat(path) // what cannot be seen does not exist for us
	return f
}

// Plan is what happens to one file.
type Plan struct {
	// Skip keeps every tool from the file. For one that is absent, Steps say what would run.
	Skip  *report.Skip
	Steps []Step
}

// Step is a tool that handles the file's kind. It runs unless Skip is set.
type Step struct {
	*Job
	Skip *report.Skip
	// Wanted is set if the repository asks for it here, as it does for one formatter at most.
	Wanted bool
}

// Plan goes through the tools that handle the file.
func (p *Planner) Plan(f File) (Plan, error) {
	plan := Plan{Skip: p.skipAll(f)}
	if plan.Skip != nil && plan.Skip.Reason != report.Absent {
		return plan, nil
	}
	interpreter := text.Interpreter(files.ScriptStart(f.Path))
	for _, tool := range p.withClaimants(p.handlers(f.Rel, interpreter), f) {
		if p.unheardOf(tool, filepath.Dir(f.Path)) {
			continue
		}
		for _, command := range []*Command{tool.Sort, tool.Format, tool.Lint} {
			if command != nil && (command.Files == nil || Matches(command.Files, f.Rel)) {
				steps, err := p.steps(tool, command, f, interpreter)
				if err != nil {
					return Plan{Skip: plan.Skip}, err
				}
				plan.Steps = append(plan.Steps, steps...)
			}
		}
	}
	giveWay(plan.Steps, f)
	keepOne(plan.Steps, "sort")
	keepOne(plan.Steps, "format")
	// A file that the winning formatter ignores is no other's either, so this comes last.
	p.sift(plan.Steps, f)
	return plan, nil
}

// sift marks the steps that are wanted on the file, and skips those that are not or cannot run.
func (p *Planner) sift(steps []Step, f File) {
	for i := range steps {
		if step := &steps[i]; step.Skip == nil {
			if step.Skip = p.whyUnwanted(step.Job, f); step.Skip == nil {
				step.Wanted, step.Skip = true, p.whyUnable(step.Job, f)
			}
		}
	}
}

// skipAll says why no tool sees the file.
func (p *Planner) skipAll(f File) *report.Skip {
	switch {
	case p.Settings.Exclude.Match(f.Rel):
		return report.Excluded.Skip()
	case f.Staged:
	case f.Info == nil:
		return report.Absent.Skip()
	case f.Info.Mode()&fs.ModeSymlink != 0:
		return report.Symlink.Skip()
	case !f.Info.Mode().IsRegular():
		return report.Irregular.Skip()
	case strings.HasPrefix(f.Rel, ".git/"):
		return report.InGitDir.Skip()
	}
	return nil
}

// handlers remembers by extension, which spares each of many files the globs of every tool.
func (p *Planner) handlers(rel, interpreter string) []*Tool {
	kind := [2]string{filepath.Ext(rel), interpreter}
	if _, known := p.byKind[kind]; !known {
		p.byKind[kind] = slices.DeleteFunc(slices.Clone(p.tools), func(t *Tool) bool { return t.byExtension() && !t.Handles(rel, interpreter) })
	}
	return slices.DeleteFunc(slices.Clone(p.byKind[kind]), func(t *Tool) bool { return !t.Handles(rel, interpreter) })
}

// steps has one for each set of flags with which the repository runs the command on the file.
// It skips a command that nothing asks for, or that is run on other files only.
func (p *Planner) steps(tool *Tool, command *Command, f File, interpreter string) (steps []Step, err error) {
	all, err := p.usesIn(filepath.Dir(f.Path), tool, command)
	if err != nil {
		return nil, err
	}
	uses, filterErr := covering(all, f, interpreter)
	if tool.Project != nil && tool.Project.Follows != nil {
		uses, filterErr = p.followed(all, tool, f), nil
	} else if len(uses) == 0 {
		job, err := p.job(tool, keysFor(f, tool, command, nil)[0])
		if err != nil {
			return nil, err
		} else if job.Basis == OptIn {
			// Only now is it worth a look at every package.
			all = slices.Concat(all, p.uses(p.index.InWorkspace(tool.Binaries()), tool, command))
			uses, filterErr = covering(all, f, interpreter)
		}
		if len(all) > 0 && len(uses) == 0 && job.Basis != Enabled {
			return []Step{{Job: job, Skip: leftOutBy(all[0])}}, nil
		}
	}
	for _, key := range keysFor(f, tool, command, uses) {
		job, err := p.job(tool, key)
		if err != nil {
			return nil, err
		} else if filterErr != nil {
			job.Obstacle = filterErr.Error()
		}
		steps = append(steps, Step{Job: job, Skip: job.unwanted})
	}
	return steps, nil
}

func (p *Planner) job(tool *Tool, key jobKey) (_ *Job, err error) {
	if p.jobs[key] == nil {
		p.jobs[key], err = p.newJob(tool, key)
	}
	return p.jobs[key], err
}

// keepOne leaves one tool in the role. It prefers the stronger basis, then the nearer config, then the earlier tool.
func keepOne(steps []Step, role string) {
	var rivals []*Step
	for i, step := range steps {
		if step.Role() == role && step.Skip == nil {
			rivals = append(rivals, &steps[i])
		}
	}
	nearness := func(s *Step) int {
		if s.Config == nil {
			return 0
		}
		return len(s.Config.Dir())
	}
	slices.SortStableFunc(rivals, func(a, b *Step) int { return cmp.Or(int(b.Basis-a.Basis), nearness(b)-nearness(a)) })
	for _, loser := range rivals[min(1, len(rivals)):] {
		winner, rule := rivals[0], "it comes first in the catalogue"
		// Where golangci-lint enforces gofumpt, few install it, and gofmt does part of its work.
		if winner.Basis == Run && winner.Hook == nil && (winner.Program == "" || winner.Use.Unknown) && loser.Tool.Convention {
			continue
		}
		if winner.Basis != loser.Basis {
			rule = "it is " + winner.Why()
		} else if nearness(winner) != nearness(loser) {
			rule = "its config is nearer"
		}
		loser.Skip = report.Superseded.Skip(winner.Tool.Name, rule)
	}
}

// whyUnwanted says why a configured tool is not wanted on this file.
func (p *Planner) whyUnwanted(job *Job, f File) *report.Skip {
	switch {
	case job.Ignores != nil && job.Ignores(f.Path):
		return report.ToolIgnores.Skip()
	case job.Use != nil && job.Use.Hook != nil && p.RunByFramework != nil && p.RunByFramework(job.Hook.ID):
		return report.FrameworkRuns.Skip()
	}
	return nil
}

// whyUnable says why a tool that is wanted cannot run.
func (p *Planner) whyUnable(job *Job, f File) *report.Skip {
	switch {
	case job.Formats() && p.Top == "":
		return report.OutsideGit.Skip()
	case job.Basis == Run && job.Use.Unknown:
		return report.UnknownFlags.Skip(job.Tool.Name, job.Use.Source, job.Use.String())
	case job.Program == "" && job.Basis == Standard && job.Config == nil:
		return report.StandardAbsent.Skip(job.Tool.Name)
	case job.Program == "":
		return report.NotInstalled.Skip(job.Tool.Name, job.Names()[0])
	case job.tooOld():
		return job.whyTooOld()
	case job.Obstacle != "":
		return report.Obstacle.Skip(job.Tool.Name, job.Obstacle)
	case f.Info != nil && f.Info.Size() > files.Limit:
		return report.TooLarge.Skip(files.Limit >> 20)
	}
	return nil
}
