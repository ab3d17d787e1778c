package mine

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
)

// staging keeps the shared index in step with a commit that is made from a private one. The
// caller's changes go in first: were HEAD to move first, the index would undo them until it caught up.
type staging struct {
	repo *git.Repo
	// Each path's entry before, in the commit as we composed it, and with what others had staged on top of that.
	before, mine, both map[string]git.Entry
}

func stage(ctx context.Context, req Request, parts []part, mine map[string]git.Entry) (*staging, error) {
	s := &staging{req.Repo, map[string]git.Entry{}, mine, maps.Clone(mine)}
	var shared []git.Change
	files := map[string]*weave.File{}
	for _, p := range parts {
		if s.before[p.Path] = p.New(); p.file != nil && p.file.Mode != "" && p.New() != p.Old() && p.New() != mine[p.Path] {
			shared, files[p.Path] = append(shared, p.Change), p.file
		}
	}
	views, err := req.Journal.Views(ctx, shared, journal.Index)
	if err != nil {
		return nil, err
	}
	take := req.takes()
	var rewrites []rewrite
	for _, v := range views {
		if file := files[v.Path]; v.Comparison != nil && file.Digest == "" && v.Target.Digest == "" {
			next := v.Rebase(file.Version(), func(by weave.Author) bool { return !take(by) }).File(v.Path, *file, v.Target)
			rewrites = append(rewrites, rewrite{mine[v.Path], *file, next})
		}
	}
	if err := store(ctx, req.Repo, rewrites, s.both); err != nil {
		return nil, err
	}
	// Whoever has staged a file since then has staged it as it is on disk, the caller's lines with it.
	return s, s.swap(ctx, s.both, func(path string, now git.Entry) bool { return now == s.before[path] || s.before[path].Blob == "" })
}

// swap sets the entries whose present ones are as expected.
func (s *staging) swap(ctx context.Context, next map[string]git.Entry, expected func(path string, now git.Entry) bool) error {
	now, err := s.repo.IndexEntries(ctx, slices.Collect(maps.Keys(next)))
	if err != nil {
		return err
	}
	next = maps.Clone(next)
	maps.DeleteFunc(next, func(path string, entry git.Entry) bool { return now[path] == entry || !expected(path, now[path]) })
	return s.repo.SetEntries(ctx, next)
}

// undo is for a commit that was not made.
func (s *staging) undo(ctx context.Context) error {
	return s.swap(ctx, s.before, func(path string, now git.Entry) bool { return now == s.both[path] })
}

// settle takes in what the hooks made of the commit, and what a racing git has put back meanwhile.
func (s *staging) settle(ctx context.Context, made git.Commit) error {
	next, old := maps.Clone(s.both), map[string]git.Entry{}
	var rewrites []rewrite
	blobs := s.repo.NewReader()
	defer blobs.Close()
	committed := map[string]git.Entry{}
	for _, c := range made.Changes {
		old[c.Path], committed[c.Path] = c.Old(), c.New()
	}
	// A hook may have taken a change out altogether.
	head, err := s.repo.Entries(ctx, made.ID, slices.DeleteFunc(slices.Collect(maps.Keys(s.mine)), func(path string) bool { _, in := committed[path]; return in }))
	if err != nil {
		return err
	}
	maps.Copy(committed, head)
	for path, entry := range committed {
		if s.both[path] == s.mine[path] {
			next[path] = entry
		} else if entry != s.mine[path] && git.IsFile(entry.Mode) && git.IsFile(s.both[path].Mode) {
			base, baseErr := blobs.Read(ctx, s.mine[path].Blob, path)
			staged, stagedErr := blobs.Read(ctx, s.both[path].Blob, path)
			formatted, formattedErr := blobs.Read(ctx, entry.Blob, path)
			// Otherwise the index keeps the lines as they were typed.
			if merged, clean := diff.Merge(base, staged, formatted); clean && cmp.Or(baseErr, stagedErr, formattedErr) == nil {
				file := weave.File{Path: path, Mode: s.both[path].Mode, Content: staged}
				rewrites = append(rewrites, rewrite{s.both[path], file, weave.File{Path: path, Mode: file.Mode, Content: merged}})
			}
		}
	}
	return cmp.Or(store(ctx, s.repo, rewrites, next), s.swap(ctx, next, func(path string, now git.Entry) bool {
		before, ours := s.before[path]
		return now == old[path] || ours && (now == before || now == s.both[path])
	}), s.repo.Refresh(ctx))
}
