package git

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/handrail/handrail/internal/proc"
)

// unhooked runs a command that writes an index, with no hook hearing of it.
func (r *Repo) unhooked(ctx context.Context, stdin string, args ...string) error {
	return r.whenUnlocked(func() error {
		_, err := r.In("").feed(ctx, stdin, append([]string{"-c", "core.hooksPath=" + os.DevNull}, args...)...)
		return err
	})
}

// WithIndexOf is the same work tree with a private index that holds a commit, or nothing if that is "".
func (r *Repo) WithIndexOf(ctx context.Context, commit string) (private *Repo, cleanUp func(), err error) {
	// Starting from the real one spares git from reading every file again.
	if private, cleanUp, err = r.WithCopyOfIndex(); err != nil {
		return nil, nil, err
	}
	args := []string{"read-tree", "--reset", "--no-recurse-submodules", commit}
	if commit == "" {
		args = []string{"read-tree", "--empty"}
	}
	if err := private.unhooked(ctx, "", args...); err != nil {
		cleanUp()
		return nil, nil, err
	}
	return private, cleanUp, nil
}

// IndexEntries returns those of the paths that are in the index.
func (r *Repo) IndexEntries(ctx context.Context, paths []string) (map[string]Entry, error) {
	listed, err := r.In("").listFiles(ctx, append([]string{"--stage", "--"}, narrowTo(paths)...)...)
	entries := map[string]Entry{}
	for _, entry := range listed {
		info, path, _ := strings.Cut(entry, "\t")
		entries[path] = Entry{strings.Fields(info)[0], strings.Fields(info)[1]}
	}
	return entries, err
}

// SetEntries puts entries in the index. The zero one removes its path.
func (r *Repo) SetEntries(ctx context.Context, entries map[string]Entry) error {
	var removed, set strings.Builder
	for path, entry := range entries {
		if entry.Blob == "" {
			removed.WriteString(path + "\x00")
		} else {
			fmt.Fprintf(&set, "%s %s\t%s\x00", entry.Mode, entry.Blob, path)
		}
	}
	var err error
	if removed.Len() > 0 {
		err = r.unhooked(ctx, removed.String(), "update-index", "-z", "--force-remove", "--stdin")
	}
	if set.Len() > 0 && err == nil {
		err = r.unhooked(ctx, set.String(), "update-index", "-z", "--index-info")
	}
	return err
}

// Add stages files as they are on disk.
func (r *Repo) Add(ctx context.Context, paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return r.unhooked(ctx, strings.Join(paths, "\x00")+"\x00", "update-index", "-z", "--add", "--remove", "--replace", "--stdin")
}

// Refresh has the index learn which of its files are as on disk.
func (r *Repo) Refresh(ctx context.Context) error {
	return r.unhooked(ctx, "", "update-index", "-q", "--unmerged", "--ignore-submodules", "--refresh")
}

// Patch is what the index changes in HEAD, as git apply takes it.
func (r *Repo) Patch(ctx context.Context) (string, error) {
	return r.against(ctx, "HEAD", func(tree string) (string, error) {
		return r.In("").run(ctx, "diff-index", "--cached", "--patch", "--binary", "-M", tree)
	})
}

// Tree writes the index as a tree.
func (r *Repo) Tree(ctx context.Context) (string, error) {
	return r.line(ctx, "-c", "core.hooksPath="+os.DevNull, "write-tree")
}

// TreeOf is a commit's tree.
func (r *Repo) TreeOf(ctx context.Context, commit string) (string, error) {
	return r.line(ctx, "rev-parse", commit+"^{tree}")
}

// ErrDeclined is the error of a git commit that has said for itself why it failed.
var ErrDeclined = errors.New("git did not commit")

// CommitIndex runs git commit on our own streams, with the repository's hooks even where a host has blanked core.hooksPath.
func (r *Repo) CommitIndex(ctx context.Context, options []string) error {
	command := proc.Command{Args: append([]string{"commit"}, options...), In: os.Stdin, Out: os.Stdout, Err: os.Stderr, Foreground: true}
	for _, variable := range os.Environ() {
		name, key, _ := strings.Cut(variable, "=")
		if n, isKey := strings.CutPrefix(name, "GIT_CONFIG_KEY_"); isKey && strings.EqualFold(key, "core.hooksPath") && os.Getenv("GIT_CONFIG_VALUE_"+n) == "" {
			command.Env = append(command.Env, name+"=handrail.unused")
		}
	}
	_, err := r.exec(ctx, command)
	if _, failed := errors.AsType[*failure](err); failed {
		return ErrDeclined
	}
	return err
}
