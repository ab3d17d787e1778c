package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/tool/enforced"
	"github.com/handrail/handrail/internal/tool/precommit"
)

// Basis is how strongly a repository asks for a tool, weakest first.
type Basis int

// Up to Run, a formatter is a convention, and formats only new or clean files.
const (
	Unwanted Basis = iota
	Standard       // the language's own formatter
	Run            // named by a command of the repository's
	OptIn          // asked for by the tool's own config
	Enabled        // asked for in our settings
)

// Job is one tool in one role, for the files of one directory.
type Job struct {
	Tool    *Tool
	Command *Command
	Setup
	Basis Basis
	// At is the earliest moment at which an agent waits for it.
	At string
	// Use is the repository's own command that the job follows, if any.
	Use *enforced.Use
	// Hook is a pre-commit hook that runs the tool in this role on these files.
	Hook *precommit.Hook
	// Identity is equal for jobs that run the same way, and so can share a batch.
	Identity string

	// strict is set if one of the repository's commands fails on warnings.
	strict bool
	// byCommand is set if, without Use, the job would run in another way or not at all.
	byCommand bool
	unwanted  *report.Skip
	timeLimit time.Duration
}

type jobKey struct {
	dir     string
	command *Command
	use     *enforced.Use
	hook    *precommit.Hook
	strict  bool
}

// Formats tells a formatter, or an import sorter, from a linter.
func (j *Job) Formats() bool { return j.Command == j.Tool.Format || j.Sorts() }

// Sorts tells an import sorter from a formatter.
func (j *Job) Sorts() bool { return j.Command == j.Tool.Sort }

// Role is "sort", "format", "lint" or "project".
func (j *Job) Role() string {
	switch {
	case j.Sorts():
		return "sort"
	case j.Formats():
		return "format"
	case j.Checks():
		return "project"
	}
	return "lint"
}

// onlyWarns reports whether the findings are those of a command that may fail.
func (j *Job) onlyWarns() bool { return j.byCommand && j.Use.MayFail }

// Why words the basis.
func (j *Job) Why() string {
	switch {
	case j.Basis == OptIn && !j.Formats():
		return "configured"
	case j.Basis == Run && j.Use.Rank == enforced.Listed:
		return "named in " + j.Use.Source
	case j.Basis == Run:
		return "run by " + j.Use.Source
	}
	return [...]string{"", "the language's standard formatter", "", "opted in to by its config", "enabled in " + settings.FileName}[j.Basis]
}

func (p *Planner) newJob(tool *Tool, key jobKey) (job *Job, err error) {
	job = &Job{Tool: tool, Command: key.command, Use: key.use, Hook: key.hook, strict: key.strict, timeLimit: p.Settings.Limits.ToolTime.Duration}
	job.Setup = Setup{Search: p.search, From: key.dir, Copy: new(Copy), Dir: cmp.Or(p.Top, key.dir)}
	entry := p.entry(tool)
	enabled := entry.Enabled
	job.At = entry.At
	if enabled != nil && !*enabled {
		job.unwanted = report.SwitchedOff.Skip()
		return job, nil
	}
	if job.Config, err = p.search.Config(key.dir, tool.Configs...); err != nil {
		return nil, err
	}
	if job.Basis, job.unwanted = basis(job, enabled != nil); job.unwanted != nil {
		return job, nil
	}
	if job.Use != nil {
		job.Followed, job.Flags, job.Dir = true, slices.Clone(job.Use.Flags), job.Use.WorkDir
		job.Named, job.Verb, job.Operands = job.Use.Named, job.Use.Subcommand, job.Use.Operands
		if job.Use.FixesSome && job.Basis > Run {
			job.Flags = nil
		}
		job.byCommand = job.Basis == Run || len(job.Flags) > 0
	}
	if job.Hook != nil {
		job.Verb = cmp.Or(job.Verb, job.Hook.ID)
	}
	// The paths in a command's flags are meant from where it runs.
	if job.Config != nil && len(job.Flags) == 0 {
		job.Dir = job.Config.Dir()
	}
	if use := job.Use; use != nil && use.Hook != nil && use.Hook.DefaultArgs {
		job.Flags = append(job.Flags, job.Command.HookArgs...)
	}
	if job.Named {
		job.Given = func(path string) bool {
			rel, _ := files.Below(p.Top, path)
			covers, err := job.Use.Covers(rel, "")
			return covers || err != nil
		}
	}
	job.Copy = p.locate(job)
	if job.Command.Tune != nil {
		job.Command.Tune(&job.Setup)
	}
	if job.Use != nil && job.Dir != job.Use.WorkDir {
		job.Flags = anchored(job.Flags, job.Use)
	}
	job.Identity = strings.Join(slices.Concat([]string{tool.Name, job.Program, job.Dir}, job.Lead, job.Env, job.BatchArgs(nil)), "\x00")
	if job.Named && job.Checks() {
		job.Identity += fmt.Sprint(job.Use.Files)
	}
	if job.onlyWarns() {
		job.Identity += "\x00warns"
	} else if job.strict {
		job.Identity += "\x00strict"
	}
	return job, nil
}

// entry is the tool's settings. Describing a tool enables it.
func (p *Planner) entry(tool *Tool) settings.Tool {
	for name, entry := range p.Settings.Tools {
		if strings.EqualFold(name, tool.Name) {
			if entry.Enabled == nil && len(entry.Format)+len(entry.Lint) > 0 {
				entry.Enabled = new(true)
			}
			return entry
		}
	}
	return settings.Tool{}
}

func basis(job *Job, enabled bool) (Basis, *report.Skip) {
	wanted := job.Config != nil && (job.Command.Wanted == nil || job.Command.Wanted(&job.Setup))
	switch {
	case enabled:
		return Enabled, nil
	case wanted && (!job.Formats() || job.Config.OptsIn()):
		return OptIn, nil
	case job.Use != nil && (!job.Use.Unknown || !job.Tool.Convention) && (wanted || job.Config == nil || !job.configDecides()):
		return Run, nil
	case job.Tool.Convention && job.Formats():
		return Standard, nil
	case job.Config == nil:
		return Unwanted, report.NotConfigured.Skip()
	case job.Formats():
		return Unwanted, report.NoOptIn.Skip()
	case job.Checks() && job.Tool.Dependency:
		return Unwanted, report.NoDependency.Skip()
	}
	return Unwanted, report.NoLinting.Skip()
}

// configDecides reports whether the repository runs a subcommand that formats and lints as far as the config says.
func (j *Job) configDecides() bool {
	format, lint := j.Tool.Format, j.Tool.Lint
	return format != nil && lint != nil && slices.Contains(format.Verbs, j.Use.Subcommand) && slices.Contains(lint.Verbs, j.Use.Subcommand)
}

// ArgsFor is the command line that reads the one file at path.
func (j *Job) ArgsFor(path string) []string {
	own := slices.Clone(j.Command.Stdin)
	for i := range own {
		own[i] = strings.ReplaceAll(own[i], "{file}", path)
	}
	if j.FlagsFor != nil {
		own = append(j.FlagsFor(path), own...)
	}
	return slices.Concat(j.Command.Args, j.withFlags(own), j.Tail)
}

// BatchArgs is the command line that reads the operands from disk.
func (j *Job) BatchArgs(operands []string) []string {
	return slices.Concat(j.Command.Args, j.withFlags(j.Command.Batch), operands, j.Tail)
}

// withFlags joins the setup's flags to ours. A formatter gets ours first, unless they end its flags: if one of
// the repository's took "--check" for its value, or ended the flags before it, files would be rewritten in place.
func (j *Job) withFlags(own []string) []string {
	if j.Formats() && !slices.Contains(own, "-") && !slices.Contains(own, "--") {
		return slices.Concat(own, j.Flags)
	}
	return slices.Concat(j.Flags, own)
}
