package mine

import (
	"cmp"
	"context"
	"sync"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
)

// compose makes a private index of head plus the parts, and returns their entries.
func compose(ctx context.Context, repo *git.Repo, head string, parts []part) (index *git.Repo, cleanUp func(), entries map[string]git.Entry, err error) {
	var held []rewrite
	var onDisk []string
	entries = map[string]git.Entry{}
	for _, p := range parts {
		switch {
		case p.staged:
			entries[p.Path] = p.New()
		case p.onDisk || p.file.Digest != "" && p.file.Digest == p.Target.Digest:
			onDisk = append(onDisk, p.Path)
		default:
			held = append(held, rewrite{p.Old(), p.Base, *p.file})
		}
	}
	if err := store(ctx, repo, held, entries); err != nil {
		return nil, nil, nil, err
	}
	if index, cleanUp, err = repo.WithIndexOf(ctx, head); err != nil {
		return nil, nil, nil, err
	}
	if err = cmp.Or(index.SetEntries(ctx, entries), index.Add(ctx, onDisk)); err == nil && onDisk != nil {
		var added map[string]git.Entry
		added, err = index.IndexEntries(ctx, onDisk)
		for _, path := range onDisk {
			entries[path] = added[path]
		}
	}
	if err != nil {
		cleanUp()
	}
	return index, cleanUp, entries, err
}

// rewrite is the next version of an entry.
type rewrite struct {
	entry     git.Entry
	old, next weave.File
}

// store adds to entries what git add would make of each next version.
func store(ctx context.Context, repo *git.Repo, rewrites []rewrite, entries map[string]git.Entry) error {
	var revisions []git.Revision
	ignoresModes := sync.OnceValue(func() bool {
		trusted, err := repo.Config(ctx, "--type=bool", "core.fileMode")
		debug.Dropped("reading core.fileMode", err)
		return trusted == "false"
	})
	for _, r := range rewrites {
		entry := git.Entry{Mode: r.next.Mode}
		if was := cmp.Or(r.old.Mode, weave.Plain); entry.Mode != was && git.IsFile(entry.Mode) && git.IsFile(was) && ignoresModes() {
			entry.Mode = was
		}
		switch {
		case entry.Mode == "":
		case r.next.Digest != "":
			entry.Blob = r.old.Digest // too large to hold, so only its mode or its name has changed
		case r.entry.Blob != "" && r.next.Content == r.old.Content && git.IsFile(entry.Mode) == git.IsFile(r.old.Mode):
			entry.Blob = r.entry.Blob
		default:
			revisions = append(revisions, git.Revision{Path: r.next.Path, Mode: entry.Mode, Blob: r.entry.Blob, New: r.next.Content})
		}
		entries[r.next.Path] = entry
	}
	if revisions == nil {
		return nil
	}
	blobs, err := repo.Store(ctx, revisions)
	for _, revision := range revisions {
		entries[revision.Path] = git.Entry{Mode: revision.Mode, Blob: blobs[revision.Path]}
	}
	return err
}
