// Package check formats and lints what changed, and keeps what is new.
// [Run] is the only way in, and this file has its steps in order.
package check

import (
	"context"
	"sync/atomic"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/session"
)

// Request says which files to check, and how.
type Request struct {
	// Dir is where the caller is: absolute, with no links.
	Dir string
	// Staged checks the index in place of the work tree.
	Staged bool
	// Paths are files or directories. With none, it is all that changed or, under Whole, all that is tracked.
	Paths []string
	// Named is set if a person typed the paths, and so wants to know why nothing happened.
	Named bool
	Scope Scope
	// Since is a revision whose merge base is the baseline, in place of HEAD.
	Since string

	// Project also judges the projects that the change can reach.
	Project bool
	// Committer is the agent whose commit this is, if it is one's. A project's finding holds it once.
	Committer string

	// DryRun writes nothing, and Explain runs no tool.
	DryRun, Explain bool
	// Strict makes a check that could not run a failure.
	Strict bool
	// Framework is set under the pre-commit framework. It reports whether that runs a hook itself.
	Framework func(hookID string) bool
	// Agent is set while an agent waits for the answer.
	Agent *Agent
	// Progress, if set, is kept up to date.
	Progress *Progress
}

// Scope is how much of a file is checked.
type Scope int

// The scopes.
const (
	Change Scope = iota
	Whole
	ChangeElseWhole
)

// Agent is the session that an event came from.
type Agent struct {
	Session string
	// Caller finds out who that is to the journal.
	Caller func() session.Session
	// Stopping asks for the lints that were put off, in place of Paths, and for the projects that it has changed.
	Stopping bool
	// Again marks a stop that follows one that was held. It asks only for the projects.
	Again bool
	// Without returns its changed files as they would be had it not changed them, if that is known.
	Without func(context.Context, *git.Repo) (files []weave.File, known bool)
}

// Progress counts files.
type Progress struct{ Done, Total atomic.Int64 }

// Report is the result of [Run].
type Report = report.Report

// Run checks the files. What is wrong with one file or tool is in the report;
// an error means that nothing could be checked.
func Run(ctx context.Context, req Request) (Report, error) {
	out := newCollector(req)
	trees, err := selectFiles(ctx, req, out) // select.go
	byFramework := req.Committer != "" && !req.Staged
	for _, t := range trees {
		switch {
		case err != nil:
		case req.Explain:
			err = explain(ctx, t) // explain.go
		default:
			if checkTree(ctx, t); req.Project && !byFramework {
				checkProjects(ctx, t, nil) // project.go
			}
		}
		t.close()
	}
	if req.Agent != nil && req.Agent.Stopping {
		checkProjectsAtStop(ctx, req, out)
	} else if byFramework && err == nil {
		err = checkProjectsOfCommit(ctx, req, out)
	}
	return out.finish(), err
}

// checkTree asks git nothing about a file until a tool has something to say about it.
func checkTree(ctx context.Context, t *tree) {
	// Give each file its tools, and put off slow linters that ran a moment ago.
	planTasks(t) // plan.go
	// One run over many files costs a tenth of a run for each, and clears most of them.
	runBatches(ctx, t) // batch.go
	// Format first, so that findings describe the bytes left behind.
	parallel.Each(t.files, func(f *file) { format(ctx, t, f) }) // format.go
	writeFormatted(ctx, t)
	// Lint whatever has no answer yet.
	lintOnDisk(ctx, t) // lint.go
	parallel.Each(t.files, func(f *file) { lint(ctx, t, f) })
	// Keep what is new: not in the file's baseline, and not moved here from another's.
	parallel.Each(t.files, func(f *file) { dropOld(ctx, t, f) }) // baseline.go
	dropMoved(ctx, t)
	for _, f := range t.files {
		t.out.addResults(f)
	}
}
