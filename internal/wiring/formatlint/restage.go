package formatlint

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/claims"
	"github.com/handrail/handrail/internal/decision/hunks"
	"github.com/handrail/handrail/internal/decision/text"
	"github.com/handrail/handrail/internal/edge/files"
	"github.com/handrail/handrail/internal/edge/git"
	"github.com/handrail/handrail/internal/edge/ledger"
	"github.com/handrail/handrail/internal/edge/parallel"
	"github.com/handrail/handrail/internal/edge/session"
)

// restage puts the formatted blobs in the index, and then the same changes in
// the work tree. A kill in between leaves a file that merely needs formatting.
func (r *run) restage(t *tree, chunk []*file) {
	chunk = slices.DeleteFunc(slices.Clone(chunk), func(f *file) bool { return f.staged == nil || f.staged.formatted == "" })
	if len(chunk) == 0 {
		return
	}
	var swaps []git.Change
	for _, f := range chunk {
		f.staged.original = f.staged.Blob
		swaps = append(swaps, git.Change{Path: f.rel, Mode: f.staged.Mode, OldBlob: f.staged.Blob, Blob: f.staged.formatted})
	}
	made := map[string]git.Change{}
	if !r.framework {
		done, err := t.repo.Restage(swaps)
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
			f.staged.Blob = f.staged.formatted
		} else if !r.framework {
			r.note(fault, f.path, "not formatted: it was staged anew while the hook ran; commit again")
			return
		}
		r.report.addFormatted(formatted{Path: f.path, Tool: f.staged.tool})
		if err := t.mergeIntoWorkTree(f); err != nil {
			r.note(remark, f.path, "the work-tree copy is left as it was: %v", err)
		}
	})
}

// carryClaims keeps formatting from making a staged entry nobody's.
func carryClaims(repo *git.Repo, swaps map[string]git.Change) {
	if record := ledger.Open(repo.Dir, session.Current("", ""), func(error) {}); record.Exists() {
		_ = record.Update(slices.Collect(maps.Keys(swaps)), func(path string, held []claims.Claim) []claims.Claim {
			return claims.Restage(held, swaps[path].OldBlob, swaps[path].Blob)
		})
	}
}

func (t *tree) mergeIntoWorkTree(f *file) error {
	base, baseErr := t.repo.Content(f.staged.original, f.rel)
	next, err := t.repo.Content(f.staged.formatted, f.rel)
	if err := cmp.Or(baseErr, err); err != nil {
		return err
	}
	current, err := files.Read(f.path)
	if files.Absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	// Under autocrlf the file need not have the line ends that a checkout would give it.
	if crlf := strings.Contains(string(current), "\r\n"); crlf != strings.Contains(base, "\r\n") && crlf != strings.Contains(next, "\r\n") {
		base, next = hunks.KeepLineEnds(string(current), text.LF(base)), hunks.KeepLineEnds(string(current), text.LF(next))
	}
	if string(current) != base {
		var clean bool
		if next, clean, err = t.repo.Merge(string(current), base, next); err != nil {
			return fmt.Errorf("cannot merge: %w", err)
		} else if !clean {
			return errors.New("the formatting overlaps its unstaged edits")
		}
	}
	return files.Replace(f.path, current, []byte(next), t.scratch())
}
