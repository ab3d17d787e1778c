package guard

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/decision/note"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// branchNote is an issue's note on the current branch.
type branchNote struct {
	issue, path, head string
	// base is "" if no branch to compare with was found.
	base string
	// onBase is set if HEAD is the default base itself, so that no range holds the note.
	onBase bool
}

func (g *guard) findNote(verb string, args []string, define func(*flag.FlagSet)) (n branchNote, err error) {
	var base string
	operands, err := g.Parse(args, func(flags *flag.FlagSet) { flags.StringVar(&base, "base", "", ""); define(flags) })
	if err != nil {
		return n, err
	}
	if len(operands) != 1 || !onePathElement(strings.TrimPrefix(operands[0], "#")) || text.Escape(operands[0]) != operands[0] {
		return n, g.Usage("%s needs one issue, such as 146", verb)
	}
	n.issue = strings.TrimPrefix(operands[0], "#")
	n.path = settings.NoteDir + "/" + n.issue + ".md"
	if err := g.open(); err != nil {
		return n, err
	}
	if n.head, err = g.repo.Commit(context.TODO(), "HEAD"); err != nil || n.head == "" {
		return n, err
	}
	if base != "" {
		if n.base, err = g.repo.Commit(context.TODO(), base); err == nil && n.base == "" {
			err = g.Usage("--base %q is not a commit", base)
		}
		return n, err
	}
	for _, trunk := range []string{"origin/HEAD", "main", "master", "origin/main", "origin/master"} {
		if n.base, _ = g.repo.MergeBase(context.TODO(), trunk); n.base != "" {
			break
		}
	}
	n.onBase = n.base == n.head
	return n, nil
}

func (n branchNote) above(commit string) []string {
	if n.base == "" {
		return []string{commit}
	}
	return []string{commit, "^" + n.base}
}

// walk returns the pure note commits from a commit down, and last the work beneath them.
func (g *guard) walk(n branchNote, from string) ([]string, error) {
	commits, err := g.repo.Touching(context.TODO(), n.path, append(n.above(from), "--first-parent")...)
	if err != nil {
		return nil, err
	}
	err = g.repo.Describe(context.TODO(), commits)
	pure := map[string]string{}
	for _, c := range commits {
		if c.OnlyWrites(n.path) && len(c.Parents) > 0 {
			pure[c.ID] = c.Parents[0]
		}
	}
	return note.Walk(from, pure), err
}

// note prints a note that verifies once it is committed.
func (g *guard) note(args []string) error {
	var reason string
	n, err := g.findNote("note", args, func(flags *flag.FlagSet) { flags.StringVar(&reason, "reason", "", "") })
	switch reason = strings.ToLower(reason); {
	case err != nil:
		return err
	case !slices.Contains(note.Reasons, reason):
		return g.Usage("--reason must be one of %s", strings.Join(note.Reasons, ", "))
	case n.head == "":
		g.Say(term.Bad, "there is no commit yet for a note to name")
		return exitRefused
	}
	passed, err := g.walk(n, n.head)
	if err == nil {
		fmt.Print(note.Note{Issue: n.issue, StartedAt: time.Now().UTC().Format(time.RFC3339), Reason: reason, LastWork: passed[len(passed)-1]})
	}
	return err
}
