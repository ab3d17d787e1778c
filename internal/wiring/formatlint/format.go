package formatlint

import (
	"errors"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// settleFormat makes as much of the formatter's change as its licence allows.
// It reports whether the review's content is still the file's.
func (r *run) settleFormat(v *review, l *look) bool {
	if !l.speaks() {
		return true
	}
	if reason := v.protected(); reason != "" {
		r.leave(v.file, reason)
		return true
	}
	result, err := "", l.err
	if err == nil {
		result, err = r.licensed(v, l)
	}
	switch {
	case err != nil:
		if !r.neverParsed(v, l, err) {
			r.fail(l.Job, v.path, err)
		}
		return true
	case result == v.content, v.staged != nil && git.IsBlob([]byte(result), v.staged.Blob):
		return true
	}
	if err := r.store(v, l.Job, result); err != nil {
		r.note(fault, v.path, "not formatted or linted: %v", err)
		return false
	}
	return true
}

// store makes result the file's content. A staged file's waits as a blob, to be restaged with the others.
func (r *run) store(v *review, job *tool.Job, result string) (err error) {
	done := formatted{Path: v.path, Tool: job.Tool.Name, diff: r.diffFor(v.content, result)}
	switch {
	case r.check:
		r.report.addFormatted(done)
		return nil
	case v.staged != nil:
		v.staged.job, v.staged.before, v.staged.after = job, v.content, result
	default:
		if err = files.Replace(v.path, []byte(v.content), []byte(result), v.tree.scratch()); err == nil {
			r.report.addFormatted(done)
		}
	}
	v.content = result
	return err
}

// protected says why the file must keep its bytes, whatever the licence.
func (v *review) protected() string {
	switch {
	case v.ignored:
		return "git ignores it"
	case v.mark != "":
		return ".gitattributes marks it " + v.mark
	case v.unmerged || text.Conflicted(v.content):
		return "it has an unresolved conflict"
	case text.Generated(v.rel, v.content):
		return "it is generated"
	case v.tree.settings.IsHandoff(v.rel):
		return "it is a handoff file"
	}
	return ""
}

// licensed returns the content with all, some or none of the formatter's change.
func (r *run) licensed(v *review, l *look) (string, error) {
	optedIn := l.Licence >= tool.OptIn
	if optedIn && (v.whole || v.tree.settings.Format.Scope == "file") {
		return *l.formatted, nil
	}
	// A change that lies wholly within the edit is made whether HEAD's copy is clean or not.
	edit := diff.Edited(v.content, v.bases)
	if optedIn && edit.Covers(v.content, *l.formatted) {
		return *l.formatted, nil
	}
	format := func(content string) (string, error) { return r.format(l.Job, v.file, content) }
	clean := !v.unchanged()
	for _, base := range v.bases {
		if clean {
			again, err := format(base)
			if err != nil && !rejected(err) {
				return "", err
			}
			clean = err == nil && again == base
		}
	}
	switch {
	case clean:
		return *l.formatted, nil
	case !optedIn:
		r.leave(v.file, "its committed copy is not clean for "+l.Tool.Name+"; "+howToOptIn)
		return v.content, nil
	}
	return diff.FormatEdited(v.rel, v.content, *l.formatted, edit, func(candidate string) (string, error) {
		again, err := format(candidate)
		if rejected(err) {
			return "", nil // only a failed proof
		}
		return again, err
	})
}

// rejected tells a tool that will not take a text from one that broke down.
func rejected(err error) bool {
	refused, ok := errors.AsType[refusal](err)
	return ok && refused.Code > 0 || errors.Is(err, errNotUTF8)
}

// neverParsed reports whether a formatter's failure is no news: it works,
// and could not read the file before either.
func (r *run) neverParsed(v *review, l *look, err error) bool {
	if !rejected(err) {
		return false
	}
	if v.named || len(v.bases) == 0 || v.whole && l.Licence >= tool.OptIn {
		return false
	}
	_, before := r.format(l.Job, v.file, v.bases[0])
	if !rejected(before) {
		return false
	}
	_, onNothing := r.format(l.Job, v.file, "")
	return onNothing == nil
}

// diffFor is the change as an agent needs it, whose next edit quotes the file.
func (r *run) diffFor(before, after string) []string {
	if r.event == nil {
		return nil
	}
	return diff.Describe(before, after)
}
