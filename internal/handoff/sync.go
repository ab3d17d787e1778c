package handoff

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
)

// catchUp fetches, and puts the branch on origin's tip, with this lane's
// unpublished handoffs replayed above it. The tip is "" if origin has none.
func (l *Lane) catchUp(ctx context.Context) (tip string, err error) {
	if l.Target.Remote == "" {
		return "", nil
	}
	if tip, err = l.Repo.Fetch(ctx, l.Target); err != nil {
		return "", fmt.Errorf("%s is out of reach: %w", l.Target.Remote, err)
	}
	head, err := l.Repo.Commit(ctx, "HEAD")
	if err != nil || tip == "" || tip == head {
		return tip, err
	}
	fork := ""
	if head != "" {
		if fork, err = l.Repo.MergeBase(ctx, tip); err != nil || fork == tip {
			return tip, err
		}
	}
	if fork == head {
		err = l.fastForward(ctx, tip)
	}
	if fork == head && err == nil {
		return tip, nil
	}
	if ours, theirs := l.blobIn(ctx, fork), l.blobIn(ctx, tip); ours != theirs {
		return tip, ErrOvertaken
	}
	if err != nil {
		return tip, err
	}
	return tip, l.replay(ctx, head, fork, tip)
}

// blobIn is the handoff's blob in a commit, or "" for none. The commit "" is HEAD.
func (l *Lane) blobIn(ctx context.Context, commit string) string {
	blobs, err := l.Repo.Blobs(ctx, cmp.Or(commit, "HEAD"), []string{l.Path})
	debug.Dropped("finding the handoff in a commit", err)
	return blobs[l.Path]
}

// differsFrom reports whether the file is not, or may not be, as commit has it.
func (l *Lane) differsFrom(ctx context.Context, commit string) bool {
	differing, err := l.Repo.Differing(ctx, map[string]string{l.Path: l.blobIn(ctx, commit)})
	debug.Dropped("comparing the handoff with a commit", err)
	return err != nil || differing[l.Path]
}

func (l *Lane) fastForward(ctx context.Context, commit string) error {
	// The empty file that Refresh leaves would be in the way of a first handoff.
	if info, err := os.Lstat(l.File()); err == nil && info.Size() == 0 && l.blobIn(ctx, "HEAD") == "" && l.blobIn(ctx, commit) != "" {
		debug.Dropped("removing an empty handoff", os.Remove(l.File()))
	}
	if err := l.Repo.FastForward(ctx, commit); err != nil {
		return fmt.Errorf("the checkout cannot be fast-forwarded to %s: %w", l.Target, err)
	}
	return nil
}

// unpublished lists, oldest first, the commits that a push would add to tip.
// It is an error if any is not a handoff of this lane.
func (l *Lane) unpublished(ctx context.Context, tip string) ([]git.Commit, error) {
	commits, err := l.Repo.Log(ctx, "--reverse", "HEAD", "--not", cmp.Or(tip, "--remotes="+l.Target.Remote), "--")
	if err == nil && len(commits) <= 1000 {
		err = l.Repo.Describe(ctx, commits)
	}
	if at := slices.IndexFunc(commits, func(c git.Commit) bool { return len(c.Parents) > 1 || !c.OnlyWrites(l.Path) }); err == nil && at >= 0 {
		err = fmt.Errorf("%w, such as %.12s", ErrOtherCommits, commits[at].ID)
	}
	return commits, err
}

func (l *Lane) replay(ctx context.Context, head, fork, tip string) error {
	commits, err := l.unpublished(ctx, tip)
	for _, c := range commits {
		if err == nil {
			tip, err = l.Repo.Replant(ctx, c, tip)
		}
	}
	if err != nil {
		return err
	}
	return l.moveAcross(ctx, head, fork, tip)
}

// moveAcross takes the branch from head back to fork, which changes no file,
// and then forward to next. Stopped halfway, it leaves the handoff staged.
func (l *Lane) moveAcross(ctx context.Context, head, fork, next string) error {
	const why = "handoff-guard: replay the handoff"
	if err := l.Repo.MoveRef(ctx, "HEAD", fork, why, head); err != nil {
		return err
	}
	err := l.fastForward(ctx, next)
	if err != nil {
		err = cmp.Or(l.Repo.MoveRef(ctx, "HEAD", head, why, fork), err)
	}
	return err
}

// yield gives way to origin's newer handoff, and returns the ref that keeps ours.
func (l *Lane) yield(ctx context.Context, tip string) (kept string, err error) {
	commits, err := l.unpublished(ctx, tip)
	if err != nil {
		return "", err
	}
	if l.differsFrom(ctx, "HEAD") || len(commits) == 0 || len(commits[0].Parents) == 0 {
		return "", fmt.Errorf("%w, and %s has uncommitted changes; move them aside", ErrOvertaken, l.File())
	}
	head, fork := commits[len(commits)-1].ID, commits[0].Parents[0]
	kept = "refs/handrail/kept/" + head[:12]
	if err := l.Repo.MoveRef(ctx, kept, head, "handoff-guard: keep an unpublished handoff"); err != nil {
		return "", err
	}
	if err := l.Repo.TakePath(ctx, tip, l.Path); err != nil {
		return "", err
	}
	if err := l.moveAcross(ctx, head, fork, tip); err != nil {
		return "", cmp.Or(l.Repo.TakePath(ctx, head, l.Path), err)
	}
	return kept, nil
}
