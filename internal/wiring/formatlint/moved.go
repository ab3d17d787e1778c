package formatlint

import (
	"context"
	"slices"

	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/tool"
)

// fresh is a linter's findings that the file's own baseline does not excuse.
type fresh struct {
	*review
	job   *tool.Job
	found []findings.Finding
}

// keep holds findings until it is known whether their lines came from another file.
func (r *run) keep(v *review, job *tool.Job, found []findings.Finding) {
	if len(found) == 0 || v.reportsAll() || v.tree.repo == nil {
		r.report.addFindings(found)
		return
	}
	r.report.mu.Lock()
	defer r.report.mu.Unlock()
	v.tree.fresh = append(v.tree.fresh, &fresh{v, job, found})
}

// reportUnmoved reports the findings that were kept, less those that moved here within the change.
func (r *run) reportUnmoved(t *tree) {
	if len(t.fresh) == 0 {
		return
	}
	slices.SortFunc(t.fresh, func(a, b *fresh) int { return findings.Compare(a.found[0], b.found[0]) })
	list := t.repo.Staged
	if t.fresh[0].staged == nil {
		list = func(context.Context) ([]git.Change, error) { return t.repo.Changed(context.TODO(), t.parents()[0]) }
	}
	changes, err := list(context.TODO())
	if err != nil {
		r.note(gitFailure(err), "", "%v", err)
		return
	}
	for _, c := range changes {
		if git.IsFile(c.OldMode) && slices.ContainsFunc(t.fresh, func(f *fresh) bool { return f.rel != c.Path && f.job.Tool.Handles(c.Path, "") }) {
			r.excuseMovedFrom(t, c)
		}
	}
	for _, f := range t.fresh {
		r.report.addFindings(f.found)
	}
}

// excuseMovedFrom drops no finding where the old file cannot be read or linted.
func (r *run) excuseMovedFrom(t *tree, c git.Change) {
	origin := t.file(t.repo.Path(c.Path))
	if t.fresh[0].staged != nil {
		origin.staged = &entry{Change: c}
	}
	before, _ := t.repo.Content(context.TODO(), c.OldBlob, c.Path)
	after, _ := origin.read()
	plan, _ := origin.plan()
	for _, job := range plan.Jobs {
		removed := findings.RemovedFrom(before, after)
		var old *findings.Baseline
		for _, f := range t.fresh {
			// A renamed file has had its baseline already.
			if f.job.Command != job.Command || f.rel == c.Path || slices.Contains(f.blobs, c.OldBlob) || !removed.MayExplain(f.content, f.found) {
				continue
			}
			if old == nil {
				baseline, _ := r.baseline(job, origin, before)
				old = &baseline
			}
			f.found = removed.Excuse(f.content, f.found, old)
		}
	}
}
