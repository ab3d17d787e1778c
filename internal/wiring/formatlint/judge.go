package formatlint

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/text"
)

// filesAtOnce bounds how many files' contents are in memory.
const filesAtOnce = 1000

// review is a file while it is being judged.
type review struct {
	*file
	content string
	looks   []*look
	history
}

func (r *run) judge() {
	total := r.fileCount()
	if r.event == nil {
		defer r.Progress(func() string { return fmt.Sprintf("%d of %s", r.done.Load(), text.Count(total, "file")) })()
	}
	for _, t := range r.trees {
		for chunk := range slices.Chunk(t.files, filesAtOnce) {
			r.judgeFiles(t, chunk)
			r.restage(t, chunk)
		}
		r.lintOnDisk(t)
		r.reportUnmoved(t)
	}
}

func (r *run) fileCount() (n int) {
	for _, t := range r.trees {
		n += len(t.files)
	}
	return n
}

func (r *run) judgeFiles(t *tree, chunk []*file) {
	reviews := make([]*review, len(chunk))
	for i, f := range chunk {
		reviews[i] = &review{file: f}
		for _, job := range f.jobs {
			if !job.Command.OnDisk {
				reviews[i].looks = append(reviews[i].looks, &look{Job: job})
			}
		}
	}
	r.survey(t, reviews, chunk)
	keepOpen := func(open func(*look) bool) {
		before := len(reviews)
		reviews = slices.DeleteFunc(reviews, func(v *review) bool { return !slices.ContainsFunc(v.looks, open) })
		r.done.Add(int64(before - len(reviews)))
	}
	keepOpen(func(l *look) bool { return !l.taken || l.speaks() })
	parallel.Each(reviews, func(v *review) { r.firstLook(v, len(reviews) == 1) })
	keepOpen((*look).speaks)
	r.settleAll(t, reviews, func(v *review) {
		r.settle(v)
		r.done.Add(1)
	})
	for _, v := range reviews {
		for _, l := range v.looks {
			l.abandon()
		}
	}
}

// load reads the content, and reports whether it is text that tools may see.
func (r *run) load(v *review) bool {
	var err error
	v.content, err = v.read()
	switch {
	case files.Absent(err):
	case errors.Is(err, files.ErrTooLarge):
		r.note(gap, "", "skipped: %v", err)
	case err != nil:
		r.note(badInput, "", "%v", err)
	case text.Binary(v.content):
		r.leave(v.file, "it is binary, or UTF-16")
	default:
		return true
	}
	return false
}

func (f *file) read() (string, error) {
	if f.staged == nil {
		content, err := files.Read(f.path)
		return string(content), err
	}
	content, err := f.tree.repo.Content(context.TODO(), f.staged.Blob, f.rel)
	if len(content) > files.Limit {
		return "", files.TooLarge(f.rel, files.Limit)
	}
	return content, err
}

// settleAll asks git about the files, and settles those that are ours to judge.
func (r *run) settleAll(t *tree, reviews []*review, settle func(*review)) {
	if len(reviews) == 0 {
		return
	}
	mayFormat := slices.ContainsFunc(reviews, func(v *review) bool {
		return slices.ContainsFunc(v.looks, (*look).wouldFormat)
	})
	if err := t.consult(reviews, mayFormat); err != nil {
		// If a tool used up the time, that is the cause.
		for _, v := range reviews {
			for _, l := range v.looks {
				if l.finish(); l.err != nil && errors.Is(err, context.DeadlineExceeded) {
					r.fail(l.Job, v.path, l.err)
					return
				}
			}
		}
		r.note(gitFailure(err), "", "%v", err)
		return
	}
	parallel.Each(reviews, func(v *review) {
		if err := v.loadBases(); err != nil {
			r.note(gitFailure(err), v.path, "%v", err)
			return
		}
		unchanged := v.unchanged()
		v.whole = v.scope == whole || v.scope == changeElseWhole && unchanged
		if (v.whole || !unchanged) && (v.named || !v.ignored) {
			settle(v)
		}
	})
}

// settle formats first, so that findings describe the bytes left behind.
func (r *run) settle(v *review) {
	before := v.content
	if at := slices.IndexFunc(v.looks, (*look).Formats); at >= 0 && !r.settleFormat(v, v.looks[at]) {
		return
	}
	parallel.Each(v.looks, func(l *look) {
		if l.Formats() {
			return
		}
		if v.content != before {
			l.abandon()
			r.start(l, v)
		}
		l.finish()
		r.settleLint(v, l)
	})
}
