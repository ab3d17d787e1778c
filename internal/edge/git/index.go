package git

import (
	"cmp"
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/edge/files"
	"github.com/handrail/handrail/internal/edge/proc"
	"github.com/handrail/handrail/internal/edge/state"
)

// Only is the same work tree, in which only changes within the pathspecs,
// read from the directory prefix, count as staged.
func (r *Repo) Only(prefix string, specs []string) *Repo {
	limited := *r
	limited.onlyIn, limited.only = prefix, specs
	return &limited
}

func (r *Repo) staged(rev string, flags ...string) ([]Change, error) {
	return r.In(r.onlyIn).diffIndex(rev, r.only, append(flags, "--cached", "--ita-invisible-in-index", "--ignore-submodules=none")...)
}

// Staged lists how the index differs from HEAD. A rename is two changes.
func (r *Repo) Staged() ([]Change, error) { return r.staged("HEAD", "--no-renames") }

// StagedSince lists how the index differs from rev, following renames.
func (r *Repo) StagedSince(rev string) ([]Change, error) {
	return r.staged(rev, "-B", "-M")
}

// StagedMatching lists the staged changes that add or remove a line matching pattern.
func (r *Repo) StagedMatching(pattern string) ([]Change, error) {
	return r.staged("HEAD", "-M", "-G"+pattern)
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
func IsBlob(content []byte, blob string) bool {
	digest := sha1.New()
	if len(blob) == 2*sha256.Size {
		digest = sha256.New()
	}
	digest.Write([]byte("blob " + strconv.Itoa(len(content)) + "\x00"))
	digest.Write(content)
	return hex.EncodeToString(digest.Sum(nil)) == blob
}

// Differing picks the paths whose work-tree file is not the blob given for
// them, "" meaning no file. It asks git only where a filter may explain a difference.
func (r *Repo) Differing(blobs map[string]string) (map[string]bool, error) {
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
	for _, paths := range proc.Batches(doubtful) {
		out, err := r.run(append([]string{"hash-object", "--"}, paths...)...)
		if err != nil {
			return nil, err
		}
		for i, blob := range strings.Fields(out) {
			differing[paths[i]] = blob != blobs[paths[i]]
		}
	}
	return differing, nil
}

// Store writes content as the blob that git add would make of it at path.
func (r *Repo) Store(content, path string) (string, error) {
	out, err := r.feed(content, "hash-object", "-w", "--stdin", "--path="+path)
	return strings.TrimSpace(out), err
}

// Restage swaps each change's OldBlob for its Blob in the index, and returns
// the changes made: an entry that someone has staged anew is left.
func (r *Repo) Restage(changes []Change) (made []Change, err error) {
	for chunk := range slices.Chunk(changes, 100) {
		err := r.whenUnlocked(func() (err error) {
			chunk, err = r.swap(chunk)
			return err
		})
		if err != nil {
			return made, err
		}
		made = append(made, chunk...)
	}
	if r.ByPathspec() && len(made) > 0 {
		// git holds the real index's next version under its lock, and it must agree.
		_, err = r.WithIndex(filepath.Join(r.Dir, "index.lock")).Restage(made)
	}
	return made, err
}

func (r *Repo) swap(changes []Change) ([]Change, error) {
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	entries, err := r.listFiles(append([]string{"--stage", "-v", "--"}, literal(paths...)...)...)
	if err != nil {
		return changes, err
	}
	tags := map[string]string{}
	for _, entry := range entries {
		tags[entry[2:]] = entry[:1]
	}
	var swaps, bits []string
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		tag := tags[fmt.Sprintf("%s %s 0\t%s", c.Mode, c.OldBlob, c.Path)]
		if tag != "" {
			swaps = append(swaps, "--cacheinfo", c.Mode+","+c.Blob+","+c.Path)
		}
		// A new entry loses these bits. git takes the second flag over the first, so that one goes last.
		if strings.EqualFold(tag, "s") {
			bits = append([]string{"--skip-worktree", "./" + c.Path}, bits...)
		} else if tag == "h" {
			bits = append(bits, "--assume-unchanged", "./"+c.Path)
		}
		return tag == ""
	})
	if len(swaps) > 0 {
		// As arguments, not on stdin: git then finishes even if we are killed.
		_, err = r.run(slices.Concat([]string{"update-index"}, swaps, bits)...)
	}
	return changes, err
}

// whenUnlocked retries for a few seconds while another git holds the index.
func (r *Repo) whenUnlocked(attempt func() error) error {
	lock := filepath.Base(cmp.Or(r.Index, "index")) + ".lock"
	for deadline := time.Now().Add(3 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		err := attempt()
		// The lock's name is in git's message in every language.
		if failed, ok := errors.AsType[*failure](err); !ok || !strings.Contains(failed.Stderr, lock) || time.Now().After(deadline) {
			return err
		}
	}
}

// Merge returns ours with the change from base to theirs, if that merges cleanly.
func (r *Repo) Merge(ours, base, theirs string) (merged string, clean bool, err error) {
	dir, cleanUp, err := state.TempDir(r.Dir)
	if err != nil {
		return "", false, err
	}
	defer cleanUp()
	args := []string{"merge-file", "--stdout", "--quiet"}
	for i, content := range []string{ours, base, theirs} {
		args = append(args, filepath.Join(dir, strconv.Itoa(i)))
		if err := os.WriteFile(args[len(args)-1], []byte(content), 0o600); err != nil {
			return "", false, err
		}
	}
	merged, err = r.run(args...)
	if _, conflicted := errors.AsType[*failure](err); conflicted {
		return "", false, nil
	}
	return merged, err == nil, err
}
