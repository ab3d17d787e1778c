package guard

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"time"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
)

const pushTries = 6

// publish pushes HEAD, replaying it for as long as origin moves and its handoff does not.
func (g *guard) publish(l *lane, tip string, obstacle error) error {
	for try := 1; obstacle == nil; try++ {
		commits, err := l.unpublished(tip)
		if obstacle = err; err != nil {
			break
		} else if len(commits) == 0 {
			return nil
		}
		head := commits[len(commits)-1].ID
		refused := l.repo.Push(context.TODO(), l.target, head)
		if refused == nil {
			return g.confirm(l, head)
		}
		if try < pushTries {
			time.Sleep(rand.N(time.Duration(try) * 50 * time.Millisecond)) // lets racing lanes fall out of step
		}
		before := tip
		if tip, obstacle = l.catchUp(); obstacle == nil && (tip == before || try == pushTries) {
			obstacle = refused
		}
	}
	head := "HEAD"
	if own, _ := l.repo.Touching(context.TODO(), l.rel, "-1", head); len(own) > 0 {
		head = own[0].ID
	}
	g.Say(term.Bad, "committed as %s, but not pushed: %v", head, obstacle)
	switch {
	case errors.Is(obstacle, errOvertaken):
		g.Hint("to see your text: %s", l.git("show", head+":"+l.rel))
		g.Hint("take theirs, which keeps your commit, then write again: %s", shell.Join("handoff-guard", "handoff-path", "--create", "--", l.name))
	case errors.Is(obstacle, errOtherCommits):
		g.hintOtherCommits(l)
	default:
		g.Hint("once that is mended, the next write-handoff publishes this commit too; to look: %s", l.git("status"))
	}
	return exitNotPushed
}

func (g *guard) hintOtherCommits(l *lane) {
	g.Hint("if they may be published, do that yourself: %s && %s",
		l.git("pull", "--no-rebase", "--no-edit", l.target.Remote, l.target.Branch), l.git("push", l.target.Remote, "HEAD:"+l.target.Branch))
}

func (g *guard) confirm(l *lane, commit string) error {
	tip, err := l.repo.Fetch(context.TODO(), l.target)
	arrived := tip == commit
	if err == nil && tip != "" && !arrived {
		arrived, err = l.repo.Contains(context.TODO(), tip, commit)
	}
	if arrived {
		return nil
	}
	g.Say(term.Bad, "pushed %s, but could not confirm it: %v", commit, cmp.Or(err, fmt.Errorf("%s does not show it", l.target)))
	return exitUnconfirmed
}
