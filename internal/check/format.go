package check

import (
	"cmp"
	"context"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// format sets f.formatted to as much of the formatter's change as the repository allows.
func format(ctx context.Context, t *tree, f *file) {
	formatter := f.formatter
	if formatter == nil || formatter.done || !load(ctx, t, f) {
		return
	}
	if len(t.files) == 1 {
		lintEarly(ctx, f)
	}
	result, err := formatter.Format(ctx, f.Path, *f.content)
	formatter.done = true
	if err == nil && result == *f.content {
		if !f.open() {
			f.content = nil
		}
		return
	} else if err != nil && !tool.Rejected(err) {
		formatter.err = err
		return
	}
	if skip := protection(ctx, t, f); skip != nil {
		t.out.left(f, skip)
		return
	} else if f.formatter == nil {
		return
	}
	if err == nil {
		result, err = allowedPart(ctx, t, f, result)
	}
	switch {
	case err == nil:
		if result != *f.content {
			f.formatted = &result
		}
	case !neverParsed(ctx, f, err):
		formatter.err = err
	case formatter.Basis >= tool.OptIn && len(f.linters) == 0: // else the linter's notice is the one
		t.out.skipped(f, formatter.Job, report.NeverReadable.Skip(formatter.Tool.Name, err))
	default:
		t.out.left(f, report.NeverReadable.Skip(formatter.Tool.Name, err))
	}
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
func allowedPart(ctx context.Context, t *tree, f *file, formatted string) (string, error) {
	content, optedIn := *f.content, f.formatter.Basis >= tool.OptIn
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
		again, err := f.formatter.Format(ctx, f.Path, text)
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
	debug.Log("format", "path", f.Path, "opted in", optedIn, "baseline clean", clean)
	switch {
	case clean:
		return formatted, nil
	case !optedIn:
		t.out.left(f, report.NeverClean.Skip(f.formatter.Tool.Name))
		return content, nil
	}
	return diff.FormatEdited(f.Rel, content, formatted, edit, reformat)
}

// neverParsed reports whether a formatter's failure is no news: it works, and could not read the file before either.
func neverParsed(ctx context.Context, f *file, err error) bool {
	if !tool.Rejected(err) || len(f.history.bases) == 0 || f.history.whole && (f.named || f.formatter.Basis >= tool.OptIn) {
		return false
	}
	if _, before := f.formatter.Format(ctx, f.Path, f.history.bases[0]); !tool.Rejected(before) {
		return false
	}
	_, onNothing := f.formatter.Format(ctx, f.Path, "")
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
		debug.Log("formatted", "path", f.Path, "tool", f.formatter.Tool.Name, "dry run", t.req.DryRun)
		done := report.Formatted{Path: f.Path, Tool: f.formatter.Tool.Name, Before: *f.content, After: *f.formatted}
		if t.out.update(func(r *Report) { r.Formatted = append(r.Formatted, done) }); !t.req.DryRun {
			f.content = f.formatted
		}
	}
}
