package hook

import (
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// viewFrom is the view of a work tree for an agent in dir, and the command that takes it there if it is in another.
func viewFrom(top, dir string) (View, []guard.Command) {
	if files.WorkTreeTop(dir) == top {
		return View{top, dir}, nil
	}
	return View{top, top}, []guard.Command{{Args: []string{"cd", top}}}
}

// harms has what each does, and the words before the command to run instead.
var harms = [...]struct{ does, instead string }{
	guard.Wipes:           {"would remove another agent's uncommitted changes", "undo only your own"},
	guard.Stashes:         {"would take another agent's uncommitted changes away", "or put only your own aside, until handrail restore"},
	guard.TakesStash:      {"would take or destroy another agent's stashed work", "name your own entry"},
	guard.RemovesWorkTree: {"would destroy another agent's uncommitted changes", "leave that work tree until they have committed; to see the others"},
	guard.Switches:        {"would put another agent's uncommitted changes on the wrong branch", "work on that branch in a directory of your own"},
	guard.RewritesCommit:  {"would rewrite another agent's commit", "make a new commit"},
}

// threat words the refusal of a command, for an agent in dir.
func threat(t *guard.Threat, dir string) (m term.Message) {
	known := func(line string) string { return strings.ReplaceAll(line, shell.Unknown, "…") }
	refused := shell.Join(t.Command...)
	m.Text = text.Clip(known(refused), 200) + " " + harms[t.Harm].does
	groups := map[string][]string{}
	for _, loss := range t.Losses {
		heading := strings.TrimPrefix(loss.Name+", "+ownerNames(loss.Owners), ", ") + ":"
		if groups[heading] = append(groups[heading], "  "+(View{t.Top, dir}).Path(loss.Path)); loss.Path == "" {
			groups[heading] = groups[heading][:len(groups[heading])-1]
		}
	}
	for _, heading := range slices.Sorted(maps.Keys(groups)) {
		m.Items = append(append(m.Items, heading), groups[heading]...)
	}
	view, cd := viewFrom(t.Top, dir)
	switch t.Harm {
	case guard.RemovesWorkTree:
		cd = nil
	case guard.Stashes:
		m.Hints = append(m.Hints, term.Hint{Text: "to see how a test or build does without your changes", Command: "handrail without-mine -- COMMAND"})
	}
	for i, word := range t.Instead.Args {
		t.Instead.Args[i] = strings.ReplaceAll(word, shell.Unknown, "BRANCH")
	}
	m.Hints = append(m.Hints, term.Hint{Text: harms[t.Harm].instead, Command: view.Line(append(cd, t.Instead)...)})
	override := term.Hint{Text: OnlyIfTold, Command: "HANDRAIL_ALLOW=foreign " + refused}
	if t.Dir != dir || slices.ContainsFunc(t.Command, func(word string) bool { return known(word) != word }) {
		override = term.Hint{Text: OnlyIfTold + ", put HANDRAIL_ALLOW=foreign before that command"}
	}
	m.Hints = append(m.Hints, override)
	return m
}
