package git

import (
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
)

// Only is the same work tree, in which only changes within the pathspecs,
// read from the directory prefix, count as staged.
func (r *Repo) Only(prefix string, specs []string) *Repo {
	limited := *r
	limited.onlyIn, limited.only = prefix, specs
	return &limited
}

func (r *Repo) staged(ctx context.Context, rev string, flags ...string) ([]Change, error) {
	return r.In(r.onlyIn).diffIndex(ctx, rev, r.only, append(flags, "--cached", "--ita-invisible-in-index", "--ignore-submodules=none")...)
}

// Staged lists how the index differs from HEAD. A rename is two changes.
func (r *Repo) Staged(ctx context.Context) ([]Change, error) {
	return r.staged(ctx, "HEAD", "--no-renames")
}

// StagedOn lists how the index differs from rev. A rename is two changes.
func (r *Repo) StagedOn(ctx context.Context, rev string) ([]Change, error) {
	return r.staged(ctx, rev, "--no-renames")
}

// StagedSince lists how the index differs from rev, following renames.
func (r *Repo) StagedSince(ctx context.Context, rev string) ([]Change, error) {
	changes, err := r.staged(ctx, rev, "-M")
	// -B also finds a move that left a stub, or overwrote a file, but it reads every changed blob.
	if len(changes) <= 200 && slices.ContainsFunc(changes, func(c Change) bool { return c.Status == 'A' || c.Status == 'D' }) {
		return r.staged(ctx, rev, "-B", "-M")
	}
	return changes, err
}

// StagedMatching lists the staged changes that add or remove a line matching pattern.
func (r *Repo) StagedMatching(ctx context.Context, pattern string) ([]Change, error) {
	return r.staged(ctx, "HEAD", "-M", "-G"+pattern)
}

// ByPathspec reports whether the index is the one that git commit -- PATH makes up.
func (r *Repo) ByPathspec() bool {
	return r.only != nil || strings.HasPrefix(filepath.Base(r.Index), "next-index-")
}

// OwnIndex reports whether the index is the work tree's lasting one.
func (r *Repo) OwnIndex() bool {
	return r.Index == "" || files.Real(r.Index) == files.Real(filepath.Join(r.Dir, "index"))
}

// IsBlob reports whether content, with no filter applied, is the blob.
func IsBlob(content []byte, blob string) bool { return BlobID(content, blob) == blob }

// BlobID is the id of content, in a repository whose ids are like the example.
func BlobID(content []byte, example string) string {
	digest := sha1.New()
	if len(example) == 2*sha256.Size {
		digest = sha256.New()
	}
	digest.Write([]byte("blob " + strconv.Itoa(len(content)) + "\x00"))
	digest.Write(content)
	return hex.EncodeToString(digest.Sum(nil))
}

// Differing picks the paths whose work-tree file is not the blob given for
// them, "" meaning no file. It asks git only where a filter may explain a difference.
func (r *Repo) Differing(ctx context.Context, blobs map[string]string) (map[string]bool, error) {
	differing := map[string]bool{}
	var doubtful []string
	for path, blob := range blobs {
		content, err := files.Read(r.Path(path))
		if err == nil && IsBlob(content, blob) {
			continue
		}
		switch target, notLink := os.Readlink(r.Path(path)); {
		case notLink == nil:
			differing[path] = !IsBlob([]byte(target), blob)
		case blob != "" && (err == nil || errors.Is(err, files.ErrTooLarge)):
			doubtful = append(doubtful, path)
		default:
			differing[path] = blob != "" || !files.Absent(err)
		}
	}
	if len(doubtful) == 0 {
		return differing, nil
	}
	var request strings.Builder
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	for _, path := range doubtful {
		request.WriteString(`"` + quote.Replace(path) + "\"\n")
	}
	out, err := r.In("").feed(ctx, request.String(), "hash-object", "--stdin-paths")
	for i, blob := range strings.Fields(out) {
		differing[doubtful[i]] = blob != blobs[doubtful[i]]
	}
	return differing, err
}

// WithCopyOfIndex is the same work tree with a private copy of its index, which lasts until cleanUp.
func (r *Repo) WithCopyOfIndex() (private *Repo, cleanUp func(), err error) {
	dir, cleanUp, err := state.TempDir(r.Dir)
	if err != nil {
		return nil, nil, err
	}
	private = r.WithIndex(filepath.Join(dir, "index"))
	if err := copyIndex(cmp.Or(r.Index, filepath.Join(r.Dir, "index")), private.Index); err != nil {
		cleanUp()
		return nil, nil, err
	}
	return private, cleanUp, nil
}

func copyIndex(from, to string) error {
	info, err := os.Stat(from)
	if files.Absent(err) {
		return nil
	} else if err != nil {
		return err
	}
	content, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := os.WriteFile(to, content, 0o600); err != nil {
		return err
	}
	// git compares this time with the entries' to know which it can trust.
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}
