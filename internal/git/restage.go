package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/state"
)

// Restage swaps each change's OldBlob for its Blob in the index, and returns
// the changes made: an entry that someone has staged anew is left.
func (r *Repo) Restage(ctx context.Context, changes []Change) (made []Change, err error) {
	if !strings.HasSuffix(r.Index, ".lock") {
		return r.swapAll(ctx, changes)
	}
	if made, err = r.swapInPendingIndex(ctx, changes); err == nil && r.ByPathspec() && len(made) > 0 {
		// git holds the real index's next version under its lock, and it must agree.
		_, err = r.WithIndex(filepath.Join(r.Dir, "index.lock")).swapInPendingIndex(ctx, made)
	}
	return made, err
}

// swapInPendingIndex changes an index that git commit keeps in a lock file. It
// works on a copy and renames that itself: if we were killed, git would drop
// its lock, and a child that outlived us would put the file back for good.
func (r *Repo) swapInPendingIndex(ctx context.Context, changes []Change) ([]Change, error) {
	pending, err := os.Stat(r.Index)
	if err != nil {
		return nil, err
	}
	private, cleanUp, err := r.WithCopyOfIndex()
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	made, err := private.swapAll(ctx, changes)
	if err != nil || len(made) == 0 {
		return nil, err
	}
	if now, err := os.Stat(r.Index); err != nil || !os.SameFile(pending, now) {
		return nil, errors.New("git has given up the commit, or something else has changed its index")
	}
	if err := os.Rename(private.Index, r.Index); err != nil {
		return nil, err
	}
	return made, nil
}

func (r *Repo) swapAll(ctx context.Context, changes []Change) (made []Change, err error) {
	err = r.whenUnlocked(func() (err error) {
		made, err = r.swap(ctx, changes)
		return err
	})
	return made, err
}

func (r *Repo) swap(ctx context.Context, changes []Change) ([]Change, error) {
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	entries, err := r.listFiles(ctx, append([]string{"--stage", "-v", "--"}, narrowTo(paths)...)...)
	if err != nil {
		return nil, err
	}
	tags := map[string]string{}
	for _, entry := range entries {
		tags[entry[2:]] = entry[:1]
	}
	var plain strings.Builder
	var marked, bits []string
	changes = slices.DeleteFunc(slices.Clone(changes), func(c Change) bool {
		// A new entry loses these bits. git takes the second flag over the first, so that one goes last.
		switch tags[fmt.Sprintf("%s %s 0\t%s", c.Mode, c.OldBlob, c.Path)] {
		case "":
			return true
		case "s", "S":
			bits = append([]string{"--skip-worktree", "./" + c.Path}, bits...)
		case "h":
			bits = append(bits, "--assume-unchanged", "./"+c.Path)
		default:
			fmt.Fprintf(&plain, "%s %s\t%s\x00", c.Mode, c.Blob, c.Path)
			return false
		}
		marked = append(marked, "--cacheinfo", c.Mode+","+c.Blob+","+c.Path)
		return false
	})
	if len(changes) == 0 {
		return nil, nil
	}
	// From a file, not a pipe: git then gets the whole list even if we are killed.
	dir, cleanUp, err := state.TempDir(r.Dir)
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	if err := os.WriteFile(filepath.Join(dir, "entries"), []byte(plain.String()), 0o600); err != nil {
		return nil, err
	}
	list, err := os.Open(filepath.Join(dir, "entries"))
	if err != nil {
		return nil, err
	}
	defer list.Close()
	_, err = r.exec(ctx, proc.Command{Args: slices.Concat([]string{"update-index", "-z"}, marked, bits, []string{"--index-info"}), In: list})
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
