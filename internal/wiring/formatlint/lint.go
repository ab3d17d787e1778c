package formatlint

import (
	"context"
	"fmt"
	"os"

	"github.com/handrail/handrail/internal/decision/choice"
	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/edge/state"
)

// reportsAll is true where old findings count too.
func (v *review) reportsAll() bool { return v.whole || v.tree.settings.Lint.Report == "all" }

func (r *run) settleLint(v *review, l *look) {
	found, err := l.found, l.err
	for _, base := range v.bases {
		if err == nil && len(found) > 0 && !v.reportsAll() {
			found, err = r.newSince(base, v, l.Job, found)
		}
	}
	if err != nil {
		r.fail(l.Job, v.path, err)
		return
	}
	r.report.addFindings(found)
}

// newSince drops the findings that base has too. The cache cannot see all that
// a linter depends on, so it may excuse a finding but never convict.
func (r *run) newSince(base string, v *review, job *choice.Job, found []findings.Finding) ([]findings.Finding, error) {
	cache, key := v.tree.state().Sub("baselines"), r.baselineKey(job, v.path, base)
	var stored []cachedFinding
	if cached, err := cache.Load(key, &stored); err != nil {
		r.note(remark, "", "%v", err)
	} else if cached && len(findings.New(v.content, found, base, fromCache(stored))) == 0 {
		return nil, nil
	}
	old, err := r.lint(context.Background(), job, v.file, base)
	if err != nil {
		return nil, err
	}
	_ = cache.Save(key, toCache(old)) // without it the next run is only slower
	cache.Prune()
	return findings.New(v.content, found, base, old), nil
}

func (r *run) baselineKey(job *choice.Job, path, base string) string {
	parts := []string{base, path, job.Identity()}
	if program, err := os.Stat(job.Program); err == nil {
		parts = append(parts, fmt.Sprint(program.Size(), program.ModTime().UnixNano()))
	}
	for config := job.Config; config != nil; config = config.Parent {
		parts = append(parts, string(r.search.Read(config.Path)))
	}
	return state.Key(parts...)
}

// cachedFinding is the stored form of a baseline's finding, apart from --json so that either can change.
type cachedFinding struct {
	Cell    int    `json:"cell,omitempty"`
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Rule    string `json:"rule"`
	Fatal   bool   `json:"fatal,omitempty"`
}

func toCache(found []findings.Finding) (stored []cachedFinding) {
	for _, f := range found {
		stored = append(stored, cachedFinding{f.Cell, f.Line, f.Column, f.Message, f.Rule, f.Fatal})
	}
	return stored
}

func fromCache(stored []cachedFinding) (found []findings.Finding) {
	for _, c := range stored {
		found = append(found, findings.Finding{Cell: c.Cell, Line: c.Line, Column: c.Column, Message: c.Message, Rule: c.Rule, Fatal: c.Fatal})
	}
	return found
}
