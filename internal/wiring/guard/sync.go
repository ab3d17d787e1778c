package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/handrail/handrail/internal/git"
)

// errOvertaken means that origin's handoff is no longer the one that ours was made from.
var errOvertaken = errors.New("someone else has published a newer version of it")

var errOtherCommits = errors.New("the branch has unpushed commits that are not this lane's handoffs")

// catchUp fetches, and puts the branch on origin's tip, with this lane's
// unpublished handoffs replayed above it. The tip is "" if origin has none.
func (l *lane) catchUp() (tip string, err error) {
	if l.target.Remote == "" {
		return "", nil
	}
	if tip, err = l.repo.Fetch(context.TODO(), l.target); err != nil {
		return "", fmt.Errorf("%s is out of reach: %w", l.target.Remote, err)
	}
	head, err := l.repo.Commit(context.TODO(), "HEAD")
	if err != nil || tip == "" || tip == head {
		return tip, err
	}
	fork := ""
	if head != "" {
		if fork, err = l.repo.MergeBase(context.TODO(), tip); err != nil || fork == tip {
			return tip, err
		}
	}
	if fork == head {
		err = l.fastForward(tip)
	}
	if fork == head && err == nil {
		return tip, nil
	}
	if ours, theirs := l.blobIn(fork), l.blobIn(tip); ours != theirs {
		return tip, errOvertaken
	}
	if err != nil {
		return tip, err
	}
	return tip, l.replay(head, fork, tip)
}

func (l *lane) blobIn(commit string) string {
	blobs, _ := l.repo.Blobs(context.TODO(), cmp.Or(commit, "HEAD"), []string{l.rel})
	return blobs[l.rel]
}

func (l *lane) fastForward(commit string) error {
	// The empty file that --create leaves would be in the way of a first handoff.
	if info, err := os.Lstat(l.file()); err == nil && info.Size() == 0 && l.blobIn("HEAD") == "" && l.blobIn(commit) != "" {
		_ = os.Remove(l.file())
	}
	if err := l.repo.FastForward(context.TODO(), commit); err != nil {
		return fmt.Errorf("the checkout cannot be fast-forwarded to %s: %w", l.target, err)
	}
	return nil
}

// unpublished lists, oldest first, the commits that a push would add to tip.
// It is an error if any is not a handoff of this lane.
func (l *lane) unpublished(tip string) ([]git.Commit, error) {
	commits, err := l.repo.Log(context.TODO(), "--reverse", "HEAD", "--not", cmp.Or(tip, "--remotes="+l.target.Remote), "--")
	if err == nil && len(commits) <= 1000 {
		err = l.repo.Describe(context.TODO(), commits)
	}
	if at := slices.IndexFunc(commits, func(c git.Commit) bool { return len(c.Parents) > 1 || !c.OnlyWrites(l.rel) }); err == nil && at >= 0 {
		err = fmt.Errorf("%w, such as %.12s", errOtherCommits, commits[at].ID)
	}
	return commits, err
}

func (l *lane) replay(head, fork, tip string) error {
	commits, err := l.unpublished(tip)
	for _, c := range commits {
		if err == nil {
			tip, err = l.repo.Replant(context.TODO(), c, tip)
		}
	}
	if err != nil {
		return err
	}
	return l.moveAcross(head, fork, tip)
}

// moveAcross takes the branch from head back to fork, which changes no file,
// and then forward to next. Stopped halfway, it leaves the handoff staged.
func (l *lane) moveAcross(head, fork, next string) error {
	const why = "handoff-guard: replay the handoff"
	if err := l.repo.MoveRef(context.TODO(), "HEAD", fork, why, head); err != nil {
		return err
	}
	err := l.fastForward(next)
	if err != nil {
		err = cmp.Or(l.repo.MoveRef(context.TODO(), "HEAD", head, why, fork), err)
	}
	return err
}

// yield gives way to origin's newer handoff, and returns the ref that keeps ours.
func (l *lane) yield(tip string) (kept string, err error) {
	commits, err := l.unpublished(tip)
	if err != nil {
		return "", err
	}
	if l.differsFrom("HEAD") || len(commits) == 0 || len(commits[0].Parents) == 0 {
		return "", fmt.Errorf("%w, and %s has uncommitted changes; move them aside", errOvertaken, l.file())
	}
	head, fork := commits[len(commits)-1].ID, commits[0].Parents[0]
	kept = "refs/handrail/kept/" + head[:12]
	if err := l.repo.MoveRef(context.TODO(), kept, head, "handoff-guard: keep an unpublished handoff"); err != nil {
		return "", err
	}
	if err := l.repo.TakePath(context.TODO(), tip, l.rel); err != nil {
		return "", err
	}
	if err := l.moveAcross(head, fork, tip); err != nil {
		return "", cmp.Or(l.repo.TakePath(context.TODO(), head, l.rel), err)
	}
	return kept, nil
}
