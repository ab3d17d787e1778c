package guard

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/handrail/handrail/internal/decision/note"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

func (g *guard) writeHandoff(args []string) error {
	r, err := g.readRequest(args)
	if err != nil {
		return err
	}
	l := r.lane
	leave, err := g.enter(l)
	defer leave()
	if err != nil {
		return err
	}
	tip, obstacle := l.catchUp()
	if errors.Is(obstacle, errOvertaken) {
		return g.digestMoved(l, "on "+l.target.String())
	}
	if err := g.write(r, tip); err != nil {
		return err
	}
	defer func() {
		content, _ := files.Read(l.file())
		fmt.Printf("%s\t%s\n", term.Path(l.file()), digestOf(content))
	}()
	if err := g.commitHandoff(l, r.subject); err != nil || r.noPush || l.target.Remote == "" {
		return err
	}
	return g.publish(l, tip, obstacle)
}

func (g *guard) digestMoved(l *lane, where string) error {
	g.Say(term.Bad, "nothing written: the handoff has changed %s since its digest was taken", where)
	g.Hint("read it again, and call with its new digest: %s", shell.Join("handoff-guard", "handoff-path", "--create", "--", l.name))
	return exitDigestMoved
}

func (g *guard) write(r request, tip string) error {
	l := r.lane
	old, err := files.ReadOptional(l.file())
	if err != nil {
		return g.refuseIfTooLarge(err)
	} else if digestOf(old) != r.digest {
		return g.digestMoved(l, "(it is now "+digestOf(old)+")")
	}
	next := r.text
	if r.prepend {
		var repeated bool
		// A call that is made again after a refusal must not add its block twice.
		if next, repeated = note.Prepend(r.text, old); repeated && l.differsFrom(tip) {
			next = old
		}
	}
	if len(next) > files.Limit {
		return g.refuseIfTooLarge(files.TooLarge("the handoff", files.Limit))
	}
	if err = l.replace(old, next); errors.Is(err, files.ErrChanged) {
		return g.digestMoved(l, "just now,")
	}
	return err
}

// differsFrom reports whether the file is not as commit has it; "" is HEAD.
func (l *lane) differsFrom(commit string) bool {
	differing, err := l.repo.Differing(context.TODO(), map[string]string{l.rel: l.blobIn(commit)})
	return err != nil || differing[l.rel]
}

func (g *guard) commitHandoff(l *lane, subject string) error {
	const again = "then call again with the digest that was printed"
	staged, err := l.repo.Staged(context.TODO())
	if err != nil {
		return err
	}
	if staged = slices.DeleteFunc(staged, func(c git.Change) bool { return c.Path == l.rel }); len(staged) > 0 {
		g.Say(term.Bad, "written, but not committed: %s in %s", text.Count(len(staged), "other staged file"), l.repo.Top)
		var paths []string
		for _, c := range staged {
			paths = append(paths, c.Path)
		}
		g.List(paths)
		g.Hint("have them committed or unstaged, %s", again)
		return exitRefused
	}
	if !l.differsFrom("HEAD") {
		return nil
	}
	// The rule just applied is stricter than that of our own hook.
	repo := l.repo.WithEnv("HANDRAIL_ALLOW=foreign," + os.Getenv("HANDRAIL_ALLOW"))
	if err := repo.CommitPath(context.TODO(), l.rel, subject+"\n\nLane: "+l.name+"\n"); err != nil {
		g.Say(term.Bad, "written, but not committed: %v", err)
		g.Hint("mend that, %s", again)
		return exitRefused
	}
	return nil
}
