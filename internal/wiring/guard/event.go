package guard

import (
	"context"
	"path/filepath"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/ledger"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// Answer records an agent's event. It returns a refusal if the event announces
// a commit that git's hooks would have refused, had the host left them on.
func Answer(event *host.Event) (refusal string) {
	g := newGuard()
	g.eventStart = time.Now()
	g.Main(func(context.Context) error {
		if event.Kind != host.BeforeTool || event.Command == "" || !event.Host.SkipsGitHooks {
			return g.recordEvent(event)
		}
		refused, err := g.judgeLine(event, session.Current(event.Host.Name, event.Session))
		if refused != nil {
			refusal = "handoff-guard: refusing to commit, so none of this command was run: " + brief(refused)
		}
		return err
	})
	return refusal
}

func (g *guard) recordStdin() error {
	event, err := cli.ReadEvent()
	if err != nil {
		return err
	} else if event == nil {
		return g.Usage("record needs an agent's event on stdin, or the arguments of git's post-index-change or pre-rebase hook")
	}
	g.eventStart = time.Now()
	return g.recordEvent(event)
}

// recordEvent notes what an agent's event says about who writes what.
func (g *guard) recordEvent(event *host.Event) error {
	unhooked := event.Host.SkipsGitHooks && event.Kind == host.AfterTool && strings.Contains(event.Command, "git")
	if len(event.Edited) == 0 && event.Kind != host.SessionStart && event.Kind != host.SessionEnd && !unhooked {
		return nil
	}
	me := session.Current(event.Host.Name, event.Session)
	if unhooked {
		return g.recordLine(event, me)
	}
	if top := files.WorkTreeTop(files.Real(event.Dir)); top != "" {
		g.use(git.Open(top), me)
		switch {
		case event.Kind == host.SessionEnd && g.ledger.Exists():
			return g.ledger.Leave()
		case event.Kind == host.SessionStart:
			return g.ledger.Enter(true)
		}
	}
	if !me.Agent() || event.Kind != host.BeforeTool && event.Kind != host.AfterTool {
		return nil
	}
	byTop := map[string][]string{}
	for _, path := range event.Edited {
		path = files.Real(path)
		if top := files.WorkTreeTop(filepath.Dir(path)); top != "" {
			rel, _ := files.Below(top, path)
			byTop[top] = append(byTop[top], rel)
		}
	}
	for top, paths := range byTop {
		g.use(git.Open(top), me)
		if err := g.recordWrites(paths, event.Kind == host.BeforeTool); err != nil {
			return err
		}
	}
	return nil
}

func (g *guard) recordWrites(paths []string, announced bool) (err error) {
	var head map[string]string
	if !announced {
		if head, err = g.repo.Blobs(context.TODO(), "HEAD", paths); err != nil {
			return err
		}
	}
	if err := g.ledger.Enter(true); err != nil {
		return err
	}
	return g.ledger.Update(paths, func(path string, held []ledger.Claim) []ledger.Claim {
		if announced {
			return ledger.Write(held, ledger.Claim{Session: g.ledger.Me.Key(), Act: ledger.Announced, Time: time.Now().UnixNano()})
		}
		held = ledger.Write(held, ledger.Claim{Session: g.ledger.Me.Key(), Act: ledger.Wrote, Base: head[path], Time: g.modified(path)})
		if g.isAt(path, head[path]) {
			return ledger.Revert(held, head[path], false)
		}
		return held
	})
}

func brief(refusal *commitrule.Refusal) string {
	message := term.Message{Text: refusal.Reason, Items: refusal.Items}.String()
	for _, hint := range refusal.Hints {
		message += "\nhint: " + text.Escape(hint)
	}
	return message
}
