package tool

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool/precommit"
)

// Licence is how strongly a repository asks for a tool, weakest first.
type Licence int

// Up to Hooked, a formatter has only the licence of convention.
const (
	None     Licence = iota
	Standard         // the language's own formatter
	Hooked           // run by the pre-commit config
	OptIn            // asked for by the tool's own config
	Enabled          // asked for in our settings
)

// Job is one tool in one role, for the files of one directory.
type Job struct {
	Tool    *Tool
	Command *Command
	Setup
	Licence Licence
	// Off is set if the settings switch the tool off.
	Off bool
	// Why explains the licence, or the lack of one.
	Why string
	// Program is the binary's path, or "" if it is not installed.
	Program string
	// Hook is the pre-commit hook that runs the same command on these files.
	Hook *precommit.Hook
}

// Formats tells a formatter from a linter.
func (j *Job) Formats() bool { return j.Command == j.Tool.Format }

// Role is "format" or "lint".
func (j *Job) Role() string {
	if j.Formats() {
		return "format"
	}
	return "lint"
}

// Pass is a job that does not run on a file.
type Pass struct {
	*Job
	Reason string
}

// Plan is what happens to one file.
type Plan struct {
	// Jobs holds at most one formatter.
	Jobs   []*Job
	Passed []Pass
}

// Chooser plans for the files of one work tree. It is not for concurrent use.
type Chooser struct {
	// RunByFramework reports whether the pre-commit framework is running the
	// hook in this same commit. It may be nil.
	RunByFramework func(hookID string) bool

	search   *configdetect.Search
	top      string
	settings settings.Settings
	tools    []*Tool
	hooks    func() ([]*precommit.Hook, error)
	jobs     map[jobKey]*Job
	byKind   map[[2]string][]*Tool
}

type jobKey struct {
	dir     string
	command *Command
	hook    *precommit.Hook
}

// New returns a Chooser for the work tree at top, which is "" outside git.
func New(search *configdetect.Search, top string, s settings.Settings, with func(map[string]settings.Tool) ([]*Tool, []string)) (chooser *Chooser, warnings []string) {
	chooser = &Chooser{search: search, top: top, settings: s, jobs: map[jobKey]*Job{}, byKind: map[[2]string][]*Tool{}}
	chooser.tools, warnings = with(s.Tools)
	chooser.hooks = sync.OnceValues(func() ([]*precommit.Hook, error) {
		if top == "" {
			return nil, nil
		}
		return precommit.Load(search, top)
	})
	return chooser, warnings
}

// Plan chooses for the file at path, which is rel from the top and, if it
// has no extension, begins with start.
func (c *Chooser) Plan(path, rel, start string) (plan Plan, err error) {
	interpreter := text.Interpreter(start)
	var formatters []*Job
	for _, tool := range c.likely(rel, interpreter) {
		if !tool.Handles(rel, interpreter) {
			continue
		}
		for _, command := range []*Command{tool.Format, tool.Lint} {
			if command == nil || command.Files != nil && !Matches(command.Files, rel) {
				continue
			}
			job, reason, err := c.consider(tool, command, path, rel, interpreter)
			switch {
			case err != nil:
				return Plan{}, err
			case reason != "":
				plan.Passed = append(plan.Passed, Pass{job, reason})
			case job.Formats():
				formatters = append(formatters, job)
			default:
				plan.admit(job, c.objection(job, path))
			}
		}
	}
	slices.SortStableFunc(formatters, func(a, b *Job) int {
		return cmp.Or(int(b.Licence-a.Licence), nearness(b)-nearness(a))
	})
	for i, job := range formatters {
		// A file that the winner ignores is no other formatter's either.
		if i == 0 {
			plan.admit(job, c.objection(job, path))
		} else {
			plan.admit(job, lostTo(formatters[0], job))
		}
	}
	return plan, nil
}

// likely spares each of many files the globs of every tool.
func (c *Chooser) likely(rel, interpreter string) []*Tool {
	kind := [2]string{filepath.Ext(rel), interpreter}
	if _, known := c.byKind[kind]; !known {
		c.byKind[kind] = slices.DeleteFunc(slices.Clone(c.tools), func(t *Tool) bool { return t.ByExtension() && !t.Handles(rel, interpreter) })
	}
	return c.byKind[kind]
}

func (p *Plan) admit(job *Job, objection string) {
	if objection == "" {
		p.Jobs = append(p.Jobs, job)
	} else {
		p.Passed = append(p.Passed, Pass{job, objection})
	}
}

// consider returns the job, and the reason if it has no claim to the file.
func (c *Chooser) consider(tool *Tool, command *Command, path, rel, interpreter string) (job *Job, reason string, err error) {
	hooks, err := c.hooks()
	if err != nil {
		return nil, "", err
	}
	key, hooked := jobKey{dir: filepath.Dir(path), command: command}, false
	for _, hook := range hooks {
		if runs(hook, tool, command) {
			if hooked = true; hook.Covers(rel, interpreter) {
				key.hook = hook
				break
			}
		}
	}
	if job = c.jobs[key]; job == nil {
		if job, err = c.newJob(tool, key); err != nil {
			return nil, "", err
		}
		c.jobs[key] = job
	}
	switch {
	case hooked && key.hook == nil && job.Licence != Enabled:
		reason = "its hook in " + precommit.FileName + " leaves this file out"
	case job.Licence == None:
		reason = job.Why
	}
	return job, reason, nil
}

// objection says why a job with a claim to the file still does not run.
func (c *Chooser) objection(job *Job, path string) string {
	switch {
	case job.Ignores != nil && job.Ignores(path):
		return "its own rules ignore this file"
	case job.Hook != nil && c.RunByFramework != nil && c.RunByFramework(job.Hook.ID):
		return "the pre-commit framework runs it already"
	}
	return ""
}

func runs(hook *precommit.Hook, tool *Tool, command *Command) bool {
	words, named := hook.After(tool.Binaries())
	if !named || len(command.Hooks) == 0 {
		return slices.Contains(command.Hooks, hook.ID)
	}
	return command.Verbs == nil || slices.ContainsFunc(words, func(word string) bool { return slices.Contains(command.Verbs, word) })
}

func nearness(job *Job) int {
	if job.Config == nil {
		return 0
	}
	return len(job.Config.Dir())
}

func lostTo(winner, loser *Job) string {
	rule := "it comes first in the catalogue"
	if winner.Licence != loser.Licence {
		rule = "it is " + winner.Why
	} else if nearness(winner) != nearness(loser) {
		rule = "its config is nearer"
	}
	return fmt.Sprintf("%s formats this file instead: %s", winner.Tool.Name, rule)
}
