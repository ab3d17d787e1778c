package git

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Commit resolves a revision. It is "" if rev names no commit.
func (r *Repo) Commit(ctx context.Context, rev string) (string, error) {
	return r.optional(ctx, "rev-parse", "--quiet", "--verify", "--end-of-options", rev+"^{commit}")
}

// MergeBase returns where HEAD and rev forked.
func (r *Repo) MergeBase(ctx context.Context, rev string) (string, error) {
	commit, err := r.Commit(ctx, rev)
	if err != nil {
		return "", err
	} else if commit == "" {
		return "", fmt.Errorf("%q is not a commit", rev)
	}
	base, err := r.optional(ctx, "merge-base", commit, "HEAD")
	if err == nil && base == "" {
		err = fmt.Errorf("%q shares no history with HEAD (is the clone shallow?)", rev)
	}
	return base, err
}

// Parents lists the parents of the next commit: HEAD, and what is being merged.
func (r *Repo) Parents() []string {
	// MERGE_HEAD is a file under every ref backend.
	return append([]string{"HEAD"}, strings.Fields(r.own("MERGE_HEAD"))...)
}

// against runs a command that compares with rev. Before the first commit it
// compares with the empty tree.
func (r *Repo) against(ctx context.Context, rev string, command func(tree string) (string, error)) (string, error) {
	out, err := command(rev)
	if err == nil || rev != "HEAD" {
		return out, err
	}
	if head, headErr := r.Commit(ctx, rev); headErr != nil || head != "" {
		return "", err
	}
	empty, err := r.line(ctx, "hash-object", "-t", "tree", "--stdin")
	if err != nil {
		return "", err
	}
	return command(empty)
}

// Entry is what a tree or the index has at a path. The zero value is nothing.
type Entry struct{ Mode, Blob string }

// Entries returns those of the paths that are in rev, directories aside.
func (r *Repo) Entries(ctx context.Context, rev string, paths []string) (map[string]Entry, error) {
	wanted, entries := map[string]bool{}, map[string]Entry{}
	if len(paths) == 0 {
		return entries, nil
	}
	out, err := r.against(ctx, rev, func(tree string) (string, error) {
		return r.run(ctx, append([]string{"ls-tree", "-r", "-z", tree, "--"}, narrowTo(paths)...)...)
	})
	for _, path := range paths {
		wanted[path] = true
	}
	for _, entry := range fields(out) {
		if info, path, _ := strings.Cut(entry, "\t"); wanted[path] {
			words := strings.Fields(info)
			entries[path] = Entry{words[0], words[2]}
		}
	}
	return entries, err
}

// Blobs is Entries without the modes.
func (r *Repo) Blobs(ctx context.Context, rev string, paths []string) (map[string]string, error) {
	entries, err := r.Entries(ctx, rev, paths)
	blobs := map[string]string{}
	for path, entry := range entries {
		blobs[path] = entry.Blob
	}
	return blobs, err
}

// Submodule is the mode of an entry that is one.
const Submodule = "160000"

// IsFile tells a regular file's mode from a link's, a submodule's or none.
func IsFile(mode string) bool { return strings.HasPrefix(mode, "100") }

// Content returns a blob as it would be checked out at path.
func (r *Repo) Content(ctx context.Context, blob, path string) (string, error) {
	return r.run(ctx, "cat-file", "--filters", "--path="+path, blob)
}

// RawContents returns blobs as they are stored. A missing one is "".
func (r *Repo) RawContents(ctx context.Context, blobs []string) ([]string, error) {
	out, err := r.feed(ctx, strings.Join(blobs, "\n")+"\n", "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	contents := make([]string, len(blobs))
	for i := range contents {
		var header string
		header, out, _ = strings.Cut(out, "\n")
		if size, err := strconv.Atoi(header); err == nil && size < len(out) {
			contents[i], out = out[:size], out[size+1:]
		}
	}
	return contents, nil
}
