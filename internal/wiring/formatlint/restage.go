package formatlint

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/ledger"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/text"
)

// restage puts the formatted blobs in the index, and then the same changes in
// the work tree. A kill in between leaves a file that merely needs formatting.
func (r *run) restage(t *tree, chunk []*file) {
	chunk = slices.DeleteFunc(slices.Clone(chunk), func(f *file) bool { return f.staged == nil || f.staged.job == nil })
	if len(chunk) == 0 {
		return
	}
	var revisions []git.Revision
	for _, f := range chunk {
		revisions = append(revisions, git.Revision{Path: f.rel, Mode: f.staged.Mode, Blob: f.staged.Blob, Old: f.staged.before, New: f.staged.after})
	}
	blobs, err := t.repo.Store(context.TODO(), revisions)
	if err != nil {
		r.note(fault, "", "not formatted: %v", err)
		return
	}
	chunk = slices.DeleteFunc(chunk, func(f *file) bool { return blobs[f.rel] == f.staged.Blob })
	var swaps []git.Change
	for _, f := range chunk {
		swaps = append(swaps, git.Change{Path: f.rel, Mode: f.staged.Mode, OldBlob: f.staged.Blob, Blob: blobs[f.rel]})
	}
	made := map[string]git.Change{}
	if !r.framework {
		done, err := t.repo.Restage(context.TODO(), swaps)
		for _, swap := range done {
			made[swap.Path] = swap
		}
		carryClaims(t.repo, made)
		if err != nil {
			r.note(fault, "", "not formatted: %v", err)
			chunk = slices.DeleteFunc(chunk, func(f *file) bool { return made[f.rel].Path == "" })
		}
	}
	parallel.Each(chunk, func(f *file) {
		if made[f.rel].Path != "" {
			f.staged.Blob = blobs[f.rel]
		} else if !r.framework {
			r.note(fault, f.path, "not formatted: it was staged anew while the hook ran; commit again")
			return
		}
		r.report.addFormatted(formatted{Path: f.path, Tool: f.staged.job.Tool.Name})
		if err := r.mergeIntoWorkTree(f); err != nil {
			r.note(remark, f.path, "the work-tree copy is left as it was: %v", err)
		}
	})
}

// carryClaims keeps formatting from making a staged entry nobody's.
func carryClaims(repo *git.Repo, swaps map[string]git.Change) {
	if record := ledger.Open(repo.Dir, session.Current("", ""), func(error) {}); record.Exists() {
		_ = record.Update(slices.Collect(maps.Keys(swaps)), func(path string, held []ledger.Claim) []ledger.Claim {
			return ledger.Restage(held, swaps[path].OldBlob, swaps[path].Blob)
		})
	}
}

// mergeIntoWorkTree gives the file on disk the formatting of its staged part.
// The proof that its unstaged edits mean what they did is that the formatter
// makes the same of the file with and without the merge.
func (r *run) mergeIntoWorkTree(f *file) error {
	base, next := f.staged.before, f.staged.after
	current, err := files.Read(f.path)
	if files.Absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	// Under autocrlf the file need not have the line ends that a checkout would give it.
	if crlf := strings.Contains(string(current), "\r\n"); crlf != strings.Contains(base, "\r\n") && crlf != strings.Contains(next, "\r\n") {
		base, next = diff.KeepLineEnds(string(current), text.LF(base)), diff.KeepLineEnds(string(current), text.LF(next))
	}
	if string(current) != base {
		want, err := r.format(f.staged.job, f, string(current))
		if err != nil {
			return fmt.Errorf("with its unstaged edits, %s %w", f.staged.job.Tool.Name, err)
		} else if want == string(current) {
			return nil
		}
		var clean bool
		if next, clean = diff.Merge(base, string(current), next); !clean {
			return errors.New("the formatting overlaps its unstaged edits")
		}
		if got, err := r.format(f.staged.job, f, next); err != nil || got != want {
			return errors.New("the formatting could change what its unstaged edits mean")
		}
	}
	return files.Replace(f.path, current, []byte(next), f.tree.scratch())
}
