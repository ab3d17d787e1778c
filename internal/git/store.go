package git

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
)

// Revision is new content for an entry. Blob is "" for a new file.
type Revision struct {
	Path, Mode, Blob string
	// Old is what Blob checks out as.
	Old, New string
}

// Store writes each revision as the blob that git add would make of it, and
// maps the paths to those. What git add does to line ends depends on the entry
// that it replaces, which hash-object does not look at. So git adds the files
// in a scratch work tree, to a scratch index that holds those entries.
func (r *Repo) Store(ctx context.Context, revisions []Revision) (map[string]string, error) {
	var paths []string
	for _, revision := range revisions {
		paths = append(paths, revision.Path)
	}
	attributes, err := r.Attributes(ctx, paths, "filter")
	if err != nil {
		return nil, err
	}
	dir, cleanUp, err := state.TempDir(r.Dir)
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	scratch := &Repo{Top: filepath.Join(dir, "tree"), Dir: r.Dir, Index: filepath.Join(dir, "index")}
	scratch.env = []string{"GIT_DIR=" + r.Dir, "GIT_WORK_TREE=" + scratch.Top}
	blobs := map[string]string{}
	var entries, names strings.Builder
	for _, revision := range revisions {
		switch {
		case revision.Mode == "120000":
			blobs[revision.Path], err = r.feed(ctx, revision.New, "hash-object", "-w", "--stdin", "--no-filters")
			blobs[revision.Path] = strings.TrimSpace(blobs[revision.Path])
		case attributes[revision.Path]["filter"] != "":
			blobs[revision.Path], err = r.storeFiltered(ctx, revision)
		default:
			if revision.Blob != "" {
				fmt.Fprintf(&entries, "%s %s\t%s\x00", revision.Mode, revision.Blob, revision.Path)
			}
			names.WriteString(revision.Path + "\x00")
			err = scratch.lay(revision, r)
		}
		if err != nil {
			return nil, err
		}
	}
	if names.Len() == 0 {
		return blobs, nil
	}
	alone := []string{"-c", "core.hooksPath=" + os.DevNull, "-c", "core.fsmonitor=false", "-c", "core.splitIndex=false", "-c", "core.sparseCheckout=false",
		"-c", "core.safecrlf=false", "-c", "core.ignoreStat=false", "update-index", "-z"}
	if _, err := scratch.feed(ctx, entries.String(), slices.Concat(alone, []string{"--index-info"})...); err != nil {
		return nil, err
	}
	if _, err := scratch.feed(ctx, names.String(), slices.Concat(alone, []string{"--add", "--stdin"})...); err != nil {
		return nil, err
	}
	stored, err := scratch.listFiles(ctx, "--stage")
	for _, entry := range stored {
		info, path, _ := strings.Cut(entry, "\t")
		blobs[path] = strings.Fields(info)[1]
	}
	return blobs, err
}

// lay writes the revision into a scratch work tree, with the attribute files that govern it in the real one.
func (r *Repo) lay(revision Revision, real *Repo) error {
	if err := os.MkdirAll(filepath.Dir(r.Path(revision.Path)), 0o700); err != nil {
		return err
	}
	for dir := revision.Path; dir != "."; {
		dir = path.Dir(dir)
		name := path.Join(dir, ".gitattributes")
		// Like git, pass over one that cannot be read.
		if content, err := files.Read(real.Path(name)); err == nil {
			if err := os.WriteFile(r.Path(name), content, 0o600); err != nil {
				return err
			}
		}
	}
	return os.WriteFile(r.Path(revision.Path), []byte(revision.New), 0o600)
}

// storeFiltered runs in the real work tree, since a filter may read files there.
func (r *Repo) storeFiltered(ctx context.Context, revision Revision) (string, error) {
	if strings.Contains(revision.Old, "\r\n") {
		same, err := r.feed(ctx, revision.Old, "hash-object", "--stdin", "--path="+revision.Path)
		if err == nil && strings.TrimSpace(same) != revision.Blob {
			return revision.Blob, nil // its line ends would change, so it stays as it is
		}
	}
	out, err := r.feed(ctx, revision.New, "hash-object", "-w", "--stdin", "--path="+revision.Path)
	return strings.TrimSpace(out), err
}
