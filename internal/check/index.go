package check

import (
	"context"
	"fmt"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// index is the source of a commit under way. Nothing is stashed.
type index struct {
	repo    *git.Repo
	blobs   *git.Reader
	out     *collector
	journal func() *journal.Journal
	// readOnly is set under the pre-commit framework, whose users stage a hook's changes themselves.
	readOnly bool
	staged   map[string]git.Change
	parents  []commit
}

// openIndex returns the files whose content differs from that of every commit being built on or brought in.
func openIndex(ctx context.Context, t *tree) (own []string, err error) {
	x := &index{repo: t.repo, blobs: t.blobs, out: t.out, journal: t.journal, readOnly: t.req.Framework != nil, staged: map[string]git.Change{}}
	t.source = x
	differs := map[string]int{}
	for i, rev := range t.repo.Sources(ctx) {
		changes, err := t.repo.StagedSince(ctx, rev)
		if err != nil {
			return nil, err
		}
		parent := commit{}
		for _, c := range changes {
			if i == 0 {
				x.staged[c.Path] = c
			}
			if git.IsFile(c.OldMode) {
				parent[c.Path] = c.OldBlob
			}
			if git.IsFile(c.Mode) && c.Blob != c.OldBlob {
				differs[c.Path]++
			}
		}
		x.parents = append(x.parents, parent)
	}
	return slices.DeleteFunc(slices.Sorted(maps.Keys(differs)), func(rel string) bool { return differs[rel] < len(x.parents) }), nil
}

func (x *index) baselines(context.Context, []*file) ([]commit, error) { return x.parents, nil }

func (x *index) changes(context.Context) ([]git.Change, error) {
	return slices.SortedFunc(maps.Values(x.staged), func(a, b git.Change) int { return strings.Compare(a.Path, b.Path) }), nil
}

func (x *index) read(ctx context.Context, f tool.File) (string, error) {
	if !git.IsFile(x.staged[f.Rel].Mode) {
		return "", fs.ErrNotExist
	}
	content, err := x.blobs.Read(ctx, x.staged[f.Rel].Blob, f.Rel)
	if len(content) > files.Limit {
		return "", files.ErrTooLarge
	}
	return content, err
}

func (x *index) unlikeDisk(ctx context.Context, rels []string) map[string]bool {
	blobs, all := map[string]string{}, map[string]bool{}
	for _, rel := range rels {
		blobs[rel], all[rel] = x.staged[rel].Blob, true
	}
	differing, err := x.repo.Differing(ctx, blobs)
	if debug.Dropped("comparing the index with the work tree", err); err != nil {
		return all
	}
	return differing
}

// write puts the formatted blobs in the index, and then the same changes in the
// work tree. A kill in between leaves a file that merely needs formatting.
func (x *index) write(ctx context.Context, formatted []*file) []*file {
	var revisions []git.Revision
	for _, f := range formatted {
		entry := x.staged[f.Rel]
		revisions = append(revisions, git.Revision{Path: f.Rel, Mode: entry.Mode, Blob: entry.Blob, Old: *f.content, New: *f.formatted})
	}
	blobs, err := x.repo.Store(ctx, revisions)
	formatted = slices.DeleteFunc(formatted, func(f *file) bool { return blobs[f.Rel] == x.staged[f.Rel].Blob })
	if err == nil && !x.readOnly {
		formatted, err = x.restage(ctx, formatted, blobs)
	}
	if err != nil {
		x.out.failed("", report.NotFormatted, err)
		return nil
	}
	parallel.Each(formatted, func(f *file) {
		if err := x.mergeIntoWorkTree(ctx, f); err != nil {
			x.out.notice(report.Notice{Kind: report.Remark, Path: f.Path, Outcome: report.OnlyStaged, Cause: err})
		}
	})
	x.out.update(func(r *Report) { r.Emptied = x.emptied() })
	return formatted
}

func (x *index) restage(ctx context.Context, formatted []*file, blobs map[string]string) ([]*file, error) {
	var swaps []git.Change
	for _, f := range formatted {
		swaps = append(swaps, git.Change{Path: f.Rel, Mode: x.staged[f.Rel].Mode, OldBlob: x.staged[f.Rel].Blob, Blob: blobs[f.Rel]})
	}
	made, err := x.repo.Restage(ctx, swaps)
	if err != nil {
		return nil, err
	}
	debug.Dropped("keeping formatted entries their stagers'", x.journal().Restage(made))
	for _, swap := range made {
		entry := x.staged[swap.Path]
		entry.Blob = swap.Blob
		x.staged[swap.Path] = entry
	}
	return slices.DeleteFunc(formatted, func(f *file) bool {
		anew := x.staged[f.Rel].Blob != blobs[f.Rel]
		if anew {
			x.out.failed(f.Path, report.NotFormatted, report.StagedAnew.Skip())
		}
		return anew
	}), nil
}

// emptied reports whether nothing is left of a commit that may not be empty.
func (x *index) emptied() bool {
	for _, c := range x.staged {
		if c.Blob != c.OldBlob || c.Mode != c.OldMode || c.Path != c.OldPath {
			return false
		}
	}
	callers := x.repo.Callers()
	return len(x.repo.Parents()) == 1 && (len(callers) == 0 || !callers[0].Amends() && !callers[0].Has("--allow-empty"))
}

// mergeIntoWorkTree gives the file on disk the formatting of its staged part.
// The proof that its unstaged edits mean what they did is that the formatter
// makes the same of the file with and without the merge.
func (x *index) mergeIntoWorkTree(ctx context.Context, f *file) error {
	onDisk, err := files.ReadOptional(f.Path)
	if err != nil || onDisk == nil {
		return err
	}
	base, next, current := *f.content, *f.formatted, string(onDisk)
	// Under autocrlf the file need not have the line ends that a checkout would give it.
	if crlf := strings.Contains(current, "\r\n"); crlf != strings.Contains(base, "\r\n") && crlf != strings.Contains(next, "\r\n") {
		base, next = diff.KeepLineEnds(current, text.LF(base)), diff.KeepLineEnds(current, text.LF(next))
	}
	if current != base {
		want, err := f.reformat(ctx, current)
		if err != nil {
			return fmt.Errorf("with its unstaged edits, %w", err)
		} else if want == current {
			return nil
		}
		var clean bool
		if next, clean = diff.Merge(base, current, next); !clean {
			return report.EditsOverlap.Skip()
		}
		if got, err := f.reformat(ctx, next); err != nil || got != want {
			return report.NoProof.Skip()
		}
	}
	return x.journal().Format(ctx, f.Rel, func() error { return files.Replace(f.Path, onDisk, []byte(next), state.Scratch(x.repo.Dir)) })
}

// has reports whether content is the staged blob, byte for byte.
func (x *index) has(rel, content string) bool { return git.IsBlob([]byte(content), x.staged[rel].Blob) }
