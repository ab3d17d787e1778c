package check

import (
	"fmt"
	"os"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

// baselineCache holds one linter's findings for one earlier version of a file.
type baselineCache struct {
	dir state.Dir
	key string
	out *collector
}

// cachedFinding is the stored form, apart from --json so that either can change.
type cachedFinding struct {
	Cell    int    `json:"cell,omitempty"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Rule    string `json:"rule"`
	Fatal   bool   `json:"fatal,omitempty"`
}

func newBaselineCache(t *tree, job *tool.Job, path, base string) baselineCache {
	parts := []string{base, path, job.Identity}
	if job.Origin != "" { // its program may only start it
		parts = append(parts, job.Stamp())
	} else if program, err := os.Stat(job.Program); err == nil {
		parts = append(parts, fmt.Sprint(program.Size(), program.ModTime().UnixNano()))
	}
	for config := job.Config; config != nil; config = config.Parent {
		parts = append(parts, string(job.Search.Read(config.Path)))
	}
	return baselineCache{t.state().Sub("baselines"), state.Key(parts...), t.out}
}

func (c baselineCache) load() (found []report.Finding, cached bool) {
	var stored []cachedFinding
	cached, err := c.dir.Load(c.key, &stored)
	if err != nil {
		c.out.notice(report.Notice{Kind: report.Remark, Cause: err})
	}
	for _, f := range stored {
		found = append(found, report.Finding{Cell: f.Cell, Line: f.Line, Column: f.Column, Message: f.Message, Rule: f.Rule, Fatal: f.Fatal})
	}
	return found, cached
}

func (c baselineCache) save(found []report.Finding) {
	var stored []cachedFinding
	for _, f := range found {
		stored = append(stored, cachedFinding{f.Cell, f.Line, f.Column, f.Message, f.Rule, f.Fatal})
	}
	debug.Dropped("caching a baseline", c.dir.Save(c.key, stored))
	c.dir.Prune()
}
