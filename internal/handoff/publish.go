package handoff

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/handrail/handrail/internal/debug"
)

const pushTries = 6

// publish pushes HEAD, replaying it for as long as origin moves and its handoff does not.
func (l *Lane) publish(ctx context.Context, tip string, obstacle error) error {
	for try := 1; obstacle == nil; try++ {
		commits, err := l.unpublished(ctx, tip)
		if obstacle = err; err != nil {
			break
		} else if len(commits) == 0 {
			return nil
		}
		head := commits[len(commits)-1].ID
		refused := l.Repo.Push(ctx, l.Target, head)
		debug.Log("push", "commit", head, "try", try, "refused", refused != nil) // a hook's refusal may quote a file
		if refused == nil {
			return l.confirm(ctx, head)
		}
		if try < pushTries {
			time.Sleep(rand.N(time.Duration(try) * 50 * time.Millisecond)) // lets racing lanes fall out of step
		}
		before := tip
		if tip, obstacle = l.catchUp(ctx); obstacle == nil && (tip == before || try == pushTries) {
			obstacle = refused
		}
	}
	failure := &Error{Problem: NotPushed, Commit: "HEAD", Cause: obstacle}
	own, err := l.Repo.Touching(ctx, l.Path, "-1", "HEAD")
	if debug.Dropped("naming the unpushed commit", err); len(own) > 0 {
		failure.Commit = own[0].ID
	}
	return failure
}

func (l *Lane) confirm(ctx context.Context, commit string) error {
	tip, err := l.Repo.Fetch(ctx, l.Target)
	arrived := tip == commit
	if err == nil && tip != "" && !arrived {
		arrived, err = l.Repo.Contains(ctx, tip, commit)
	}
	if arrived {
		return nil
	}
	return &Error{Problem: Unconfirmed, Commit: commit, Cause: cmp.Or(err, fmt.Errorf("%s does not show it", l.Target))}
}
