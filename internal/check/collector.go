package check

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/tool"
)

// collector gathers the report from steps that run side by side.
type collector struct {
	dir      string
	strict   bool
	progress *Progress

	mu     sync.Mutex
	report Report
}

func newCollector(req Request) *collector {
	if req.Progress == nil {
		req.Progress = new(Progress)
	}
	return &collector{dir: req.Dir, strict: req.Strict, progress: req.Progress}
}

func (c *collector) update(change func(*Report)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.report)
}

func (c *collector) notice(n report.Notice) {
	if c.strict && n.Kind == report.Skipped {
		n.Kind, n.Standing = report.Failure, false
	}
	debug.Log("notice", "kind", n.Kind, "path", n.Path, "outcome", n.Outcome) // the cause may quote the file
	c.update(func(r *Report) { r.Notices = append(r.Notices, n) })
}

// fault is for a config, a file or git. Running out of time is a failure, which unlike bad input reaches an agent.
func (c *collector) fault(ctx context.Context, err error) {
	if ctx.Err() != nil {
		c.notice(report.Notice{Kind: report.Failure, Cause: err})
	} else {
		c.notice(report.Notice{Kind: report.BadInput, Cause: err})
	}
}

// left tells a person why a file that they named was not formatted.
func (c *collector) left(f *file, why error) {
	debug.Log("left unformatted", "path", f.Path, "why", why)
	if f.named {
		c.notice(report.Notice{Kind: report.Remark, Path: f.Path, Outcome: report.NotFormatted, Cause: why})
	}
}

// skipped reports a tool that is wanted and cannot run.
func (c *collector) skipped(f *file, job *tool.Job, why *report.Skip) {
	switch why.Reason {
	case report.OutsideGit, report.StandardAbsent:
		c.left(f, why)
	case report.TooLarge:
		c.notice(report.Notice{Kind: report.Skipped, Path: f.Path, Outcome: report.PassedOver, Cause: why})
	case report.NotInstalled, report.TooOld:
		c.notice(report.Notice{Kind: report.Skipped, Cause: why, Standing: true})
	case report.Obstacle, report.UnknownFlags:
		c.notice(report.Notice{Kind: report.Skipped, Outcome: undone(job), Cause: why, Standing: true})
	case report.UnstagedBuild, report.BrokenBuild:
		c.notice(report.Notice{Kind: report.Skipped, Outcome: undone(job), Cause: why})
	default:
		c.notice(report.Notice{Kind: report.Skipped, Path: f.Path, Outcome: undone(job), Cause: why, Standing: true})
	}
}

func (c *collector) failed(path string, outcome report.Outcome, err error) {
	if why, isSkip := errors.AsType[*report.Skip](err); isSkip && why.Reason == report.Obstacle {
		c.notice(report.Notice{Kind: report.Skipped, Outcome: outcome, Cause: why, Standing: true})
		return
	}
	c.notice(report.Notice{Kind: report.Failure, Path: path, Outcome: outcome, Cause: err})
}

func undone(job *tool.Job) report.Outcome {
	if job.Formats() {
		return report.NotFormatted
	}
	return report.NotLinted
}

func (c *collector) addResults(f *file) {
	var found []report.Finding
	for _, linter := range f.linters {
		found = append(found, linter.findings...)
	}
	syntaxError := slices.ContainsFunc(found, func(f report.Finding) bool { return f.Fatal })
	for _, task := range f.tasks() {
		if redundant := task.Formats() && syntaxError && tool.Rejected(task.err); task.err != nil && !redundant {
			c.failed(f.Path, undone(task.Job), task.err)
		}
	}
	c.update(func(r *Report) { r.Findings = append(r.Findings, found...) })
}

func (c *collector) finish() Report {
	c.report.Files = int(c.progress.Total.Load())
	c.report.Tidy(c.dir)
	return c.report
}
