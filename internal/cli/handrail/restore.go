package handrail

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"slices"
	"time"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/cli/owners"
	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/mine"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

func runDiscard(ctx context.Context, p *cli.Program, args []string) error {
	var id string
	specs, err := p.Parse(args, func(flags *flag.FlagSet) { flags.StringVar(&id, "session", "", "") })
	if err != nil {
		return err
	}
	c, req, err := owners.Request(p, specs, id)
	if err != nil {
		return err
	} else if other := owners.Name(&journal.Owner{Session: req.Journal.Me, Live: true}); c.Caller.Session.Agent() && c.Caller.Journal(c.Repo).Owner(req.Journal.Me.Key()).Foreign && !cli.Allowed("foreign") {
		return p.Fail(exitRefused, term.Message{Text: "nothing was discarded: that is the work of " + other})
	}
	result, err := mine.Discard(ctx, req)
	if knotted, tangled := errors.AsType[*mine.Knotted](err); tangled {
		m := term.Message{Text: "nothing was discarded: " + err.Error(), Items: knots(c, knotted), Hints: []term.Hint{{Text: "take your lines out by editing those files"}}}
		if knotted.Free != nil {
			m.Hints = append(m.Hints, term.Hint{Text: "discard your other files", Command: c.View.Line(guard.Command{Args: []string{"handrail", "discard"}, Paths: knotted.Free})})
		}
		if !knotted.WithAgents {
			m.Hints = append(m.Hints, term.Hint{Text: "no live agent wrote the other lines; " + hook.OnlyIfTold + ", drop them too", Command: c.View.Line(dropAll(knotted)...)})
		}
		return p.Fail(exitRefused, m)
	} else if _, busy := errors.AsType[mine.InProgress](err); busy {
		return p.Fail(exitRefused, term.Message{Text: "nothing was discarded: a file of yours has a conflict that is not resolved"})
	} else if err != nil {
		return owners.Explain(err)
	}
	if result.Paths == nil {
		p.Say(term.Good, "nothing to discard: %v%s", mine.ErrNothing, within(specs))
	} else {
		m := term.Message{Text: "discarded your changes in " + text.Count(len(result.Paths), "file"), Items: shown(c, result.Paths)}
		if result.ID != "" {
			m.Hints = []term.Hint{{Text: "to bring them back", Command: "handrail restore --id " + result.ID}}
		}
		p.Print(term.Good, m)
	}
	if left := leftOver(c, result.Left, "handrail discard PATH"); left.Items != nil {
		p.Print(term.Caution, left)
	}
	return nil
}

// within ends a sentence that is true only of the paths that were named.
func within(specs []string) string {
	if len(specs) == 0 {
		return ""
	}
	return " in " + text.Clip(shell.Join(specs...), 200)
}

// dropAll lists the commands that undo everyone's changes in the knotted files.
func dropAll(knotted *mine.Knotted) (commands []guard.Command) {
	if tracked := slices.DeleteFunc(knotted.Paths(), func(path string) bool { return slices.Contains(knotted.Untracked, path) }); len(tracked) > 0 {
		commands = append(commands, guard.Command{Args: []string{"git", "restore", "--staged", "--worktree"}, Paths: tracked})
	}
	if knotted.Untracked != nil {
		commands = append(commands, guard.Command{Args: []string{"git", "clean", "-f"}, Paths: knotted.Untracked})
	}
	return commands
}

func runRestore(ctx context.Context, p *cli.Program, args []string) error {
	var session, id string
	var list bool
	specs, err := p.Parse(args, func(flags *flag.FlagSet) {
		flags.StringVar(&session, "session", "", "")
		flags.StringVar(&id, "id", "", "")
		flags.BoolVar(&list, "list", false, "")
	})
	if err != nil {
		return err
	} else if list && id != "" {
		return p.Usage("--list and --id exclude each other")
	}
	c, req, err := owners.Request(p, specs, session)
	if err != nil {
		return err
	} else if list {
		return listWipes(ctx, c, req)
	}
	wiped, more, err := mine.Restore(ctx, req, id)
	seeAll := term.Hint{Text: "to see all the wiped work that is not back", Command: "handrail restore --list"}
	var conflicts []string
	for _, f := range wiped {
		if f.Conflict {
			conflicts = append(conflicts, c.View.Path(f.Path)+": "+map[bool]string{true: "it had been deleted", false: "as it was, it can be read in " + f.Copy}[f.Copy == ""])
		}
	}
	switch {
	case errors.Is(err, mine.ErrNoWipe) && id != "":
		return p.Fail(exitProblem, term.Message{Text: fmt.Sprintf("%v: no wipe has the id %q, or its work is back", err, id), Hints: []term.Hint{seeAll}})
	case errors.Is(err, mine.ErrNoWipe):
		return p.Fail(exitProblem, term.Message{Text: err.Error() + within(specs), Hints: []term.Hint{seeAll}})
	case err != nil:
		return owners.Explain(err)
	case conflicts != nil:
		return p.Fail(exitRefused, term.Message{Text: "nothing was restored: the same lines have been changed since", Items: conflicts,
			Hints: []term.Hint{{Text: "copy what you need from there; name any other paths to restore those alone"}, seeAll}})
	}
	m := term.Message{Text: "restored", Items: c.View.Wiped(wiped)}
	if more {
		m.Hints = []term.Hint{{Text: "an earlier wipe is not back either; run this again or, " + seeAll.Text, Command: seeAll.Command}}
	}
	if slices.ContainsFunc(wiped, func(f journal.Wiped) bool { return f.Unsaved }) {
		m.Text = "restored all that was saved"
		return p.Fail(exitProblem, m)
	}
	p.Print(term.Good, m)
	return nil
}

func listWipes(ctx context.Context, c owners.Call, req mine.Request) error {
	wipes, err := mine.Wipes(ctx, req)
	for _, wipe := range wipes {
		by := "no one known"
		if wipe.By != nil {
			by = owners.Name(wipe.By)
		}
		term.Out("%s  %s, by %s", wipe.ID, wipe.Time.Format(time.DateTime), by)
		for _, line := range c.View.Wiped(wipe.Files) {
			term.Out("  %s", line)
		}
	}
	return err
}
