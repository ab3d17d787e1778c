package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// history is a file's earlier versions: none if it is new, several in a merge.
type history struct {
	blobs, bases []string
	// whole is set if all of the file is checked, not just its change.
	whole bool
	// shared is set if the bases also have other live agents' changes, and others has the lines that those add.
	shared bool
	others []string
}

// loadHistory drops the file, and returns false, if it turns out not to be part of the change.
func loadHistory(ctx context.Context, t *tree, f *file) bool {
	if f.history != nil {
		return true
	}
	commits, err := t.baselines()
	h := &history{}
	for _, commit := range commits {
		if blob := commit[f.Rel]; blob != "" && err == nil {
			var base string
			base, err = t.blobs.Read(ctx, blob, f.Rel)
			h.blobs, h.bases = append(h.blobs, blob), append(h.bases, base)
		}
	}
	if t.req.Agent != nil && t.repo != nil && err == nil {
		h.addOthers(ctx, t, f)
	}
	unchanged := slices.Contains(h.bases, *f.content)
	h.whole = t.req.Scope == Whole || t.req.Scope == ChangeElseWhole && unchanged
	debug.Log("baseline", "path", f.Path, "blobs", h.blobs, "unchanged", unchanged, "whole", h.whole)
	if err != nil {
		t.out.fault(ctx, err)
	} else if (h.whole || !unchanged) && (f.named || !f.gitIgnored) {
		f.history = h
		return true
	}
	f.drop()
	return false
}

// addOthers has other live agents' lines count as committed, so that they are neither formatted nor blamed.
func (h *history) addOthers(ctx context.Context, t *tree, f *file) {
	base, others, shared := t.journal().WithOthers(ctx, f.Rel, cmp.Or(h.bases...), *f.content)
	if shared {
		h.bases, h.others, h.shared = append([]string{base}, h.bases[min(1, len(h.bases)):]...), others, true
	}
}

// needsBaseline is false for a linter that is silent or broke down.
func needsBaseline(linter *task) bool { return len(linter.findings) > 0 || tool.Rejected(linter.err) }

func reportsAll(t *tree, f *file) bool {
	return f.history.whole || t.planner.Settings.Lint.Report == "all" && !f.history.shared
}

// dropOld drops the findings, and the failures, that the file's baseline has too.
func dropOld(ctx context.Context, t *tree, f *file) {
	if !slices.ContainsFunc(f.linters, needsBaseline) || !load(ctx, t, f) || !loadHistory(ctx, t, f) || reportsAll(t, f) {
		return
	}
	parallel.Each(f.linters, func(linter *task) {
		found := len(linter.findings)
		for _, base := range f.history.bases {
			if needsBaseline(linter) {
				dropOldIn(ctx, t, f, linter, base)
			}
		}
		debug.Log("lint", "path", f.Path, "tool", linter.Tool.Name, "findings", found, "new", len(linter.findings))
	})
}

func dropOldIn(ctx context.Context, t *tree, f *file, linter *task, base string) {
	// The cache cannot see all that a linter depends on, so it may excuse a finding but never convict.
	cache := newBaselineCache(t, linter.Job, f.Path, base)
	if old, cached := cache.load(); cached && len(newFindings(*f.content, linter.findings, baseline{content: base, findings: old})) == 0 {
		linter.findings = nil
		return
	}
	old, err := lintBaseline(ctx, linter.Job, f.Path, base)
	switch {
	case err != nil:
		linter.findings, linter.err = nil, err
		return
	case !old.unlinted:
		cache.save(old.findings)
	case !linter.Command.OnDisk && !linter.Command.ByLine:
		// Asked again, since in a batch a tool may have worded its failure as a finding.
		if _, err := linter.Lint(ctx, f.Path, *f.content); tool.Rejected(err) {
			t.out.skipped(f, linter.Job, report.NeverReadable.Skip(linter.Tool.Name, err))
			linter.findings, linter.err = nil, nil
		}
	}
	broughtIn := takeMendable(ctx, f, linter, base)
	linter.findings = append(newFindings(*f.content, linter.findings, old), broughtIn...)
	if lines := text.Lines(*f.content); old.unlinted { // even an error that stops the tool is its writer's
		linter.findings = slices.DeleteFunc(linter.findings, func(found report.Finding) bool {
			return found.Line >= 1 && found.Line <= len(lines) && slices.Contains(f.history.others, lines[found.Line-1])
		})
	}
}

// takeMendable takes from a linter the findings that are new wherever they stand, since the baseline needs no mending.
func takeMendable(ctx context.Context, f *file, linter *task, base string) (taken []report.Finding) {
	mendable := func(found report.Finding) bool { return strings.HasPrefix(found.Rule, linter.Command.Mends) }
	if linter.Command.Mend == nil || !slices.ContainsFunc(linter.findings, mendable) {
		return nil
	}
	needed, err := linter.NeedsMending(ctx, f.Path, base)
	if debug.Dropped("mending a baseline", err); needed || err != nil {
		return nil
	}
	taken = slices.DeleteFunc(slices.Clone(linter.findings), func(found report.Finding) bool { return !mendable(found) })
	linter.findings = slices.DeleteFunc(linter.findings, mendable)
	return taken
}

// lintBaseline leaves it unlinted if the tool cannot read stdin, or works and rejects only this text.
func lintBaseline(ctx context.Context, job *tool.Job, path, content string) (old baseline, err error) {
	if old = (baseline{content: content, unlinted: job.Command.OnDisk || job.Command.ByLine}); old.unlinted {
		return old, nil
	}
	if old.findings, err = job.Lint(ctx, path, content); tool.Rejected(err) {
		if _, onNothing := job.Lint(ctx, path, ""); onNothing == nil {
			old.unlinted, err = true, nil
		}
	}
	return old, err
}

// dropMoved drops the findings that came with their lines from another file of the change.
func dropMoved(ctx context.Context, t *tree) {
	accused := groupTasks(t.files, func(f *file, one *task) bool { return len(one.findings) > 0 && !reportsAll(t, f) })
	if len(accused) == 0 {
		return
	}
	changes, err := t.source.changes(ctx)
	debug.Dropped("looking for moved lines", err)
	for _, change := range changes {
		if git.IsFile(change.OldMode) && slices.ContainsFunc(accused, func(g *group) bool { return g.Tool.Handles(change.Path, "") }) {
			dropMovedFrom(ctx, t, change, accused)
		}
	}
}

// dropMovedFrom excuses nothing where the old file cannot be read or linted.
func dropMovedFrom(ctx context.Context, t *tree, change git.Change, accused []*group) {
	origin := t.planner.File(t.repo.Path(change.Path))
	plan, _ := t.planner.Plan(origin)
	for _, step := range plan.Steps {
		var gone removed
		var before string
		var old *baseline
		for _, g := range accused {
			for _, f := range g.files {
				// A renamed file has had this baseline already.
				if step.Skip != nil || g.Command != step.Command || f.Rel == change.Path || slices.Contains(f.history.blobs, change.OldBlob) {
					continue
				}
				if gone == nil {
					var err error
					before, err = t.blobs.Read(ctx, change.OldBlob, change.Path)
					after, afterErr := t.source.read(ctx, origin)
					if err != nil || afterErr != nil && !files.Absent(afterErr) {
						debug.Dropped("reading a file that lines may have left", cmp.Or(err, afterErr))
						return
					}
					gone = removedFrom(before, after)
				}
				if linter := g.tasks[f.Path]; gone.mayExplain(*f.content, linter.findings) {
					if old == nil {
						linted, err := lintBaseline(ctx, step.Job, origin.Path, before)
						debug.Dropped("linting a file that lines have left", err)
						old = &linted
					}
					linter.findings = gone.excuse(*f.content, linter.findings, old)
					debug.Log("moved lines", "from", origin.Path, "to", f.Path, "new", len(linter.findings))
				}
			}
		}
	}
}
