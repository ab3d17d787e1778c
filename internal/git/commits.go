package git

import (
	"context"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/state"
)

// Commit is one commit, and what it changed against its first parent.
type Commit struct {
	ID      string
	Parents []string
	// Time is when it was committed, in Unix seconds.
	Time    int64
	Changes []Change
}

// OnlyWrites reports whether the commit touches path alone, and leaves it existing.
func (c Commit) OnlyWrites(path string) bool {
	return len(c.Changes) == 1 && c.Changes[0].Path == path && c.Changes[0].Status != 'D'
}

// Log lists the commits that the arguments of git rev-list select, newest first.
func (r *Repo) Log(ctx context.Context, args ...string) (commits []Commit, err error) {
	out, err := r.run(ctx, append([]string{"rev-list", "--format=%ct %H %P", "--no-commit-header"}, args...)...)
	for line := range strings.Lines(out) {
		ids := strings.Fields(line)
		when, _ := strconv.ParseInt(ids[0], 10, 64) // a broken date is long ago
		commits = append(commits, Commit{ID: ids[1], Parents: ids[2:], Time: when})
	}
	return commits, err
}

// Touching is Log for the commits that touch path.
func (r *Repo) Touching(ctx context.Context, path string, args ...string) ([]Commit, error) {
	return r.Log(ctx, append(args, "--", literal(path)[0])...)
}

// Describe fills in the commits' changes, with one process.
func (r *Repo) Describe(ctx context.Context, commits []Commit) error {
	var request strings.Builder
	for _, c := range commits {
		request.WriteString(strings.Join(append([]string{c.ID}, c.Parents[:min(1, len(c.Parents))]...), " ") + "\n")
	}
	out, err := r.feed(ctx, request.String(), "diff-tree", "--stdin", "--always", "--root", "-r", "--raw", "-z", "--no-renames", "--ignore-submodules=none")
	at := -1
	for words := fields(out); len(words) > 0; words = words[1:] {
		if !strings.HasPrefix(words[0], ":") {
			at++
		} else if at < len(commits) {
			commits[at].Changes = append(commits[at].Changes, parseChanges(words[:2])...)
			words = words[1:]
		}
	}
	return err
}

// Contains reports whether commit is in the history of tip.
func (r *Repo) Contains(ctx context.Context, tip, commit string) (bool, error) {
	_, err := r.run(ctx, "merge-base", "--is-ancestor", commit, tip)
	if exitedWith(err, 1) {
		return false, nil
	}
	return err == nil, err
}

// CommitPath commits one path alone, with the repository's hooks and signing.
func (r *Repo) CommitPath(ctx context.Context, path, message string) error {
	spec := literal(path)[0]
	known, err := r.listFiles(ctx, "--", spec)
	if err != nil {
		return err
	}
	err = r.whenUnlocked(func() error {
		// Only the intent: a kill then leaves nothing staged for others to commit.
		if _, err := r.run(ctx, "add", "--intent-to-add", "--force", "--", spec); err != nil {
			return err
		}
		_, err := r.interact(ctx, time.Hour, "commit", "--quiet", "--only", "--cleanup=verbatim", "--message="+message, "--", spec)
		return err
	})
	if err != nil && known == nil {
		// Or the next commit -a would take it.
		_, undoErr := r.run(ctx, "update-index", "--force-remove", "--", path)
		debug.Dropped("taking back the intent to add", undoErr)
	}
	return err
}

// FastForward moves the branch and the work tree on to commit, or changes nothing.
func (r *Repo) FastForward(ctx context.Context, commit string) error {
	return r.whenUnlocked(func() error {
		_, err := r.run(ctx, "merge", "--quiet", "--ff-only", "--no-squash", "--no-autostash", "--no-overwrite-ignore", commit)
		return err
	})
}

// MoveRef points ref at commit. If from is given, it must point there now.
func (r *Repo) MoveRef(ctx context.Context, ref, commit, why string, from ...string) error {
	_, err := r.run(ctx, append([]string{"update-ref", "-m", why, ref, commit}, from...)...)
	return err
}

// Replant makes a commit on parent with the change, message and author of c,
// signed as the repository asks. It touches no index, file or ref.
func (r *Repo) Replant(ctx context.Context, c Commit, parent string) (string, error) {
	dir, cleanUp, err := state.TempDir(r.Dir)
	if err != nil {
		return "", err
	}
	defer cleanUp()
	// step does nothing after a failure, so that one check serves for all.
	step := func(repo *Repo, args ...string) (out string) {
		if err == nil {
			out, err = repo.interact(ctx, time.Hour, args...)
		}
		return strings.TrimSuffix(out, "\n")
	}
	scratch := r.WithIndex(filepath.Join(dir, "index"))
	step(scratch, "read-tree", parent)
	for _, change := range c.Changes {
		step(scratch, "update-index", "--add", "--cacheinfo", change.Mode+","+change.Blob+","+change.Path)
	}
	tree := step(scratch, "write-tree")
	original := append(strings.SplitN(step(r, "rev-list", "-1", "--no-commit-header", "--format=%an%x00%ae%x00%aI%x00%B", c.ID), "\x00", 4), "", "", "")
	args := []string{"commit-tree", tree, "-p", parent, "-m", original[3]}
	if step(r, "config", "--type=bool", "--default=false", "commit.gpgSign") == "true" {
		args = append(args, "-S")
	}
	id := step(r.WithEnv("GIT_AUTHOR_NAME="+original[0], "GIT_AUTHOR_EMAIL="+original[1], "GIT_AUTHOR_DATE="+original[2]), args...)
	return id, err
}

// TakePath sets one path, in the index and the work tree, to what the commit has.
// The caller must know that its present content is committed.
func (r *Repo) TakePath(ctx context.Context, commit, path string) error {
	return r.whenUnlocked(func() error {
		_, err := r.run(ctx, "restore", "--source="+commit, "--staged", "--worktree", "--", literal(path)[0])
		return err
	})
}
