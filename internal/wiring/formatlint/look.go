package formatlint

import (
	"context"
	"slices"

	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/tool"
)

// look is what one tool makes of a file.
type look struct {
	*tool.Job
	taken bool
	err   error
	// formatted is set by a formatter that would change the file.
	formatted *string
	found     []findings.Finding
	// wait and cancel are set while the tool may still be running.
	wait, cancel func()
}

// speaks reports whether the tool has, or may yet have, something to say.
func (l *look) speaks() bool {
	return l.wait != nil || l.err != nil || l.formatted != nil || len(l.found) > 0
}

func (l *look) wouldFormat() bool { return l.Formats() && l.speaks() }

// start has the tool look at the review's present content.
func (r *run) start(l *look, v *review) {
	ctx, cancel := context.WithCancel(context.Background())
	content := v.content
	l.taken, l.cancel = true, cancel
	l.wait = parallel.Start(func() {
		if !l.Formats() {
			l.found, l.err = r.lint(ctx, l.Job, v.file, content)
			return
		}
		formatted, err := r.format(l.Job, v.file, content)
		if l.err = err; err == nil && formatted != content {
			l.formatted = &formatted
		}
	})
}

func (l *look) finish() {
	if l.wait != nil {
		l.wait()
		l.cancel()
		l.wait = nil
	}
}

func (l *look) abandon() {
	if l.wait != nil {
		l.cancel()
	}
	l.finish()
}

// firstLook runs the formatter and the linters side by side. For a lone file
// that may be about to change, it leaves the linters running: their answer may never be needed.
func (r *run) firstLook(v *review, alone bool) {
	if !r.load(v) {
		v.looks = nil
		return
	}
	for _, l := range v.looks {
		if !l.taken {
			r.start(l, v)
		}
	}
	if at := slices.IndexFunc(v.looks, (*look).Formats); at >= 0 && alone {
		if v.looks[at].finish(); v.looks[at].speaks() {
			return
		}
	}
	for _, l := range v.looks {
		l.finish()
	}
}
