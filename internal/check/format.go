package check

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// format sets f.formatted to as much of the import sorter's change, and then
// of the formatter's, as the repository allows.
func format(ctx context.Context, t *tree, f *file) {
	rewriters := f.rewriters()
	if !slices.ContainsFunc(rewriters, func(one *task) bool { return !one.done }) || !load(ctx, t, f) {
		return
	}
	if len(t.files) == 1 {
		lintEarly(ctx, f)
	}
	content, allowed := *f.content, true
	for _, one := range rewriters {
		// A batch's word that the file is clean holds only for the text that it saw.
		if allowed && (!one.done || content != *f.content) {
			content, allowed = rewrite(ctx, t, f, one, content)
		}
		one.done = true
	}
	if len(rewriters) > 1 && tool.Rejected(rewriters[1].err) {
		// Text that does not parse is left as it was typed, and one complaint is enough.
		content, rewriters[0].err = *f.content, nil
	}
	if allowed && content != *f.content {
		f.formatted = &content
	} else if !f.open() {
		f.content = nil
	}
}

// rewrite returns content with the allowed part of one tool's change, and whether the file may change at all.
func rewrite(ctx context.Context, t *tree, f *file, one *task, content string) (result string, allowed bool) {
	result, err := one.Format(ctx, f.Path, content)
	if err == nil && result == content {
		return content, true
	} else if err != nil && !tool.Rejected(err) {
		one.err = err
		return content, true
	}
	if skip := protection(ctx, t, f); skip != nil {
		t.out.left(f, skip)
		return content, false
	} else if len(f.rewriters()) == 0 {
		return content, false
	}
	if err == nil {
		result, err = allowedPart(ctx, t, f, one.Job, content, result)
	}
	switch {
	case err == nil:
		if result != content {
			f.changedBy = append(f.changedBy, one)
		}
		return result, true
	case !neverParsed(ctx, f, one.Job, err):
		one.err = err
		return content, true
	case one.Basis >= tool.OptIn && len(f.linters) == 0: // else the linter's notice is the one
		t.out.skipped(f, one.Job, report.NeverReadable.Skip(one.Tool.Name, err))
	default:
		t.out.left(f, report.NeverReadable.Skip(one.Tool.Name, err))
	}
	return content, one.Sorts()
}

// reformat takes another text of the file through the tools that changed it.
func (f *file) reformat(ctx context.Context, content string) (_ string, err error) {
	for _, one := range f.changedBy {
		if content, err = one.Format(ctx, f.Path, content); err != nil {
			return "", err
		}
	}
	return content, nil
}

// protection says why a file must keep its bytes. It drops one that turns out not to be part of the change.
func protection(ctx context.Context, t *tree, f *file) *report.Skip {
	var byGit map[string]*report.Skip
	var err error
	var checked bool
	parallel.Do(func() { checked = loadHistory(ctx, t, f) }, func() { byGit, err = t.protections() })
	switch {
	case !checked:
	case err != nil:
		t.out.fault(ctx, err)
		f.drop()
	case f.gitIgnored:
		return report.GitIgnores.Skip()
	case byGit[f.Rel] != nil:
		return byGit[f.Rel]
	case text.Conflicted(*f.content):
		return report.Conflicted.Skip()
	case text.Generated(f.Rel, *f.content):
		return report.Generated.Skip()
	case t.planner.Settings.IsHandoff(f.Rel):
		return report.Handoff.Skip()
	}
	return nil
}

func protectedByGit(ctx context.Context, repo *git.Repo, rels []string) (map[string]*report.Skip, error) {
	marks := []string{"binary", "linguist-vendored", "linguist-generated"}
	attributes, attributesErr := repo.Attributes(ctx, rels, marks...)
	unmerged, err := repo.Unmerged(ctx)
	protected := map[string]*report.Skip{}
	for _, rel := range unmerged {
		protected[rel] = report.Conflicted.Skip()
	}
	for rel, values := range attributes {
		for _, mark := range marks {
			if values[mark] == "set" || values[mark] == "true" {
				protected[rel] = report.Attribute.Skip(mark)
			}
		}
	}
	return protected, cmp.Or(attributesErr, err)
}

// allowedPart returns the content with all, some or none of the way to formatted.
func allowedPart(ctx context.Context, t *tree, f *file, job *tool.Job, content, formatted string) (string, error) {
	optedIn := job.Basis >= tool.OptIn
	if optedIn && (f.history.whole || t.planner.Settings.Format.Scope == "file" && !f.history.shared) {
		return formatted, nil
	}
	// A change that lies wholly within the edit is made whether the baseline is clean or not.
	edit := diff.Edited(content, f.history.bases)
	if optedIn && edit.Covers(content, formatted) {
		return formatted, nil
	}
	// A text that the formatter rejects is not clean, and proves nothing.
	reformat := func(text string) (string, error) {
		again, err := job.Format(ctx, f.Path, text)
		if tool.Rejected(err) {
			return "", nil
		}
		return again, err
	}
	clean := !slices.Contains(f.history.bases, content)
	for i := 0; clean && i < len(f.history.bases); i++ {
		again, err := reformat(f.history.bases[i])
		if err != nil {
			return "", err
		}
		clean = again == f.history.bases[i]
	}
	debug.Log("format", "path", f.Path, "tool", job.Tool.Name, "opted in", optedIn, "baseline clean", clean)
	switch {
	case clean:
		return formatted, nil
	case !optedIn:
		t.out.left(f, report.NeverClean.Skip(job.Tool.Name))
		return content, nil
	}
	return diff.FormatEdited(f.Rel, content, formatted, edit, reformat)
}

// neverParsed reports whether a formatter's failure is no news: it works, and could not read the file before either.
func neverParsed(ctx context.Context, f *file, job *tool.Job, err error) bool {
	if !tool.Rejected(err) || len(f.history.bases) == 0 || f.history.whole && (f.named || job.Basis >= tool.OptIn) {
		return false
	}
	if _, before := job.Format(ctx, f.Path, f.history.bases[0]); !tool.Rejected(before) {
		return false
	}
	_, onNothing := job.Format(ctx, f.Path, "")
	return onNothing == nil
}

// writeFormatted has the source store what the format step decided on.
func writeFormatted(ctx context.Context, t *tree) {
	written := slices.DeleteFunc(slices.Clone(t.files), func(f *file) bool {
		// A checkout's line ends may be all that the formatter objects to.
		return f.formatted == nil || f.Staged && t.source.(*index).has(f.Rel, *f.formatted)
	})
	if len(written) > 0 && !t.req.DryRun {
		for _, f := range written {
			for _, linter := range f.linters {
				linter.reset()
			}
		}
		written = t.source.write(ctx, written)
	}
	for _, f := range written {
		var names []string
		for _, one := range f.changedBy {
			names = append(names, one.Tool.Name)
		}
		by := strings.Join(slices.Compact(names), " and ")
		debug.Log("formatted", "path", f.Path, "tool", by, "dry run", t.req.DryRun)
		done := report.Formatted{Path: f.Path, Tool: by, Before: *f.content, After: *f.formatted}
		if t.out.update(func(r *Report) { r.Formatted = append(r.Formatted, done) }); !t.req.DryRun {
			f.content = f.formatted
		}
	}
}
