package formatlint

import (
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/tool"
)

// batch is one run of a tool over many files on disk.
type batch struct {
	tree     *tree
	job      *tool.Job
	operands []string
	looks    map[string]*look
}

// survey takes as many looks as it can in batches, which cost a tenth of a run
// per file. Whatever a batch leaves in doubt is piped afterwards.
func (r *run) survey(t *tree, reviews []*review, chunk []*file) {
	if len(reviews) < 2 {
		return
	}
	var batches []*batch
	byJob, byIdentity := map[*tool.Job]*batch{}, map[string]*batch{}
	for _, v := range reviews {
		for _, l := range v.looks {
			rel, below := files.Below(l.Dir, v.path)
			// Some tools read operands as globs, or escape the names they print.
			if l.Command.Batch == nil || l.NoBatch || v.info == nil || !v.info.Mode().IsRegular() || !below || filepath.Ext(rel) == "" || strings.ContainsAny(rel, "*?[]{}()!#:\"'\\\n\t") {
				continue
			}
			if byJob[l.Job] == nil {
				identity := l.Identity()
				if byIdentity[identity] == nil {
					byIdentity[identity] = &batch{tree: t, job: l.Job, looks: map[string]*look{}}
					batches = append(batches, byIdentity[identity])
				}
				byJob[l.Job] = byIdentity[identity]
			}
			b := byJob[l.Job]
			b.operands, b.looks["./"+rel] = append(b.operands, "./"+rel), l
		}
	}
	var partly map[string]bool
	parallel.Do(func() { parallel.Each(batches, r.runBatch) }, func() { partly = t.partlyStaged(chunk) })
	for _, v := range reviews {
		if partly[v.rel] || !v.steady() {
			for _, l := range v.looks {
				*l = look{Job: l.Job}
			}
		}
	}
}

// steady reports whether the file on disk is still the one that the run began with.
func (f *file) steady() bool {
	now, err := os.Lstat(f.path)
	return err == nil && f.info != nil && os.SameFile(f.info, now) && now.Size() == f.info.Size() && now.ModTime().Equal(f.info.ModTime())
}

func (r *run) runBatch(b *batch) {
	if len(b.operands) < 2 {
		return
	}
	for _, operands := range proc.Batches(b.operands) {
		if b.job.Formats() {
			r.surveyFormat(b, operands)
		} else {
			r.surveyLint(b, operands)
		}
	}
}

// surveyFormat clears the files that the formatter does not mention.
func (r *run) surveyFormat(b *batch, operands []string) {
	result, err := r.invoke(context.Background(), b.tree, b.job, b.job.BatchArgs(operands), "", b.job.Command.Codes)
	said := filepath.ToSlash(result.Stdout + result.Stderr)
	var unmentioned []*look
	for _, operand := range operands {
		if !strings.Contains(said, strings.TrimPrefix(operand, "./")) {
			unmentioned = append(unmentioned, b.looks[operand])
		}
	}
	if explained := result.Code == 0 || len(unmentioned) < len(operands); err == nil && explained {
		for _, l := range unmentioned {
			l.taken = true
		}
	}
}

func (r *run) surveyLint(b *batch, operands []string) {
	found, err := r.findingsOf(context.Background(), b.tree, b.job, b.job.BatchArgs(operands), "")
	if err != nil {
		return
	}
	byOperand := map[string][]findings.Finding{}
	for _, f := range found {
		rel, _ := files.Below(b.job.Dir, f.Path)
		if b.looks["./"+rel] == nil {
			return
		}
		byOperand["./"+rel] = append(byOperand["./"+rel], f)
	}
	for _, operand := range operands {
		b.looks[operand].taken, b.looks[operand].found = true, byOperand[operand]
	}
}
