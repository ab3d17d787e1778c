package formatlint

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

// reportsAll is true where old findings count too.
func (v *review) reportsAll() bool { return v.whole || v.tree.settings.Lint.Report == "all" }

func (r *run) settleLint(v *review, l *look) {
	found, err := l.found, l.err
	for _, base := range v.bases {
		if (rejected(err) || err == nil && len(found) > 0) && !v.reportsAll() {
			found, err = r.newSince(base, v, l.Job, found, err)
		}
	}
	switch {
	case errors.Is(err, errShared):
		r.noteOnce(gap, fmt.Sprintf("%s: not linted: %s %v", r.show(v.path), l.Tool.Name, err))
	case err != nil:
		r.fail(l.Job, v.path, err)
	default:
		r.keep(v, l.Job, found)
	}
}

var errShared = errors.New("cannot read it, nor its committed copy")

// newSince drops the findings, or the failure, that base has too. The cache
// cannot see all that a linter depends on, so it may excuse a finding but never convict.
func (r *run) newSince(base string, v *review, job *tool.Job, found []findings.Finding, failure error) ([]findings.Finding, error) {
	cache, key := v.tree.state().Sub("baselines"), r.baselineKey(job, v.path, base)
	var stored []cachedFinding
	if cached, err := cache.Load(key, &stored); err != nil {
		r.note(remark, "", "%v", err)
	} else if cached && len(findings.New(v.content, found, findings.Baseline{Content: base, Findings: fromCache(stored)})) == 0 {
		return nil, failure
	}
	old, err := r.baseline(job, v.file, base)
	switch {
	case err != nil:
		return nil, err
	case old.Unlinted:
		// In a batch, a tool may have worded its failure as a finding.
		if _, err := r.lint(context.Background(), job, v.file, v.content); rejected(err) {
			return nil, fmt.Errorf("%w: it %v", errShared, err.Error())
		}
	default:
		_ = cache.Save(key, toCache(old.Findings)) // without it the next run is only slower
		cache.Prune()
	}
	return findings.New(v.content, found, old), failure
}

// baseline lints an earlier version of the file. A tool that works, and
// rejects only this text, leaves it unlinted.
func (r *run) baseline(job *tool.Job, f *file, base string) (old findings.Baseline, err error) {
	if old.Content, old.Unlinted = base, job.Command.OnDisk; old.Unlinted {
		return old, nil
	}
	if old.Findings, err = r.lint(context.Background(), job, f, base); rejected(err) {
		if _, onNothing := r.lint(context.Background(), job, f, ""); onNothing == nil {
			old.Unlinted, err = true, nil
		}
	}
	return old, err
}

func (r *run) baselineKey(job *tool.Job, path, base string) string {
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
