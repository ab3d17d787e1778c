package hook

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/term"
)

// news words what a session has yet to be told, for an agent in dir.
func news(n guard.News, dir string) string {
	var messages []term.Message
	for _, top := range slices.Sorted(maps.Keys(n.Wipes)) {
		view, cd := viewFrom(top, dir)
		for _, wipe := range n.Wipes[top] {
			m := term.Message{Text: "uncommitted lines of yours vanished while another agent's command ran", Items: (View{top, dir}).Wiped(wipe.Files)}
			lead, restore := "they are saved; unless that was agreed, bring them back", guard.Command{Args: []string{"handrail", "restore", "--id", wipe.ID}}
			if wipe.By != nil && wipe.By.Me {
				m.Text, lead = "that removed uncommitted work which you did not write", "it is saved; unless you meant to remove it, bring it back"
			} else if wipe.By != nil {
				m.Text = "uncommitted lines of yours were removed by " + wipe.By.String()
			}
			m.Hints = []term.Hint{{Text: lead, Command: view.Line(append(cd, restore)...)}}
			messages = append(messages, m)
		}
	}
	if branch := func(name string) string { return cmp.Or(name, "a detached HEAD") }; n.Switched {
		messages = append(messages, term.Message{
			Text:  "the branch has changed: someone else switched this checkout from " + branch(n.From) + " to " + branch(n.Onto),
			Hints: []term.Hint{{Text: "files may differ from what you read, and a commit now lands there; if that is not meant, ask the user"}},
		})
	}
	for i, path := range slices.Sorted(maps.Keys(n.Shared)) {
		m := term.Message{Text: files.Show(dir, path) + " also holds uncommitted lines of " + ownerNames(n.Shared[path])}
		if i == len(n.Shared)-1 {
			m.Hints = []term.Hint{{Text: "leave those as they are, and commit yours alone with", Command: "handrail commit -m MESSAGE"}}
		}
		messages = append(messages, m)
	}
	var lines []string
	for _, m := range messages {
		lines = append(lines, "handrail: "+m.String())
	}
	return strings.Join(lines, "\n")
}

// Wiped lists wiped files, each with whose work it held.
func (v View) Wiped(wiped []journal.Wiped) (lines []string) {
	for _, f := range wiped {
		var names []string
		for _, victim := range f.Victims {
			switch {
			case victim == nil:
				names = append(names, "no known owner")
			case victim.Me && victim.Live:
				names = append(names, "yours")
			default:
				names = append(names, victim.String())
			}
		}
		line := v.Path(f.Path) + ": " + strings.Join(names, " and ")
		if f.Staged {
			line += ", as staged"
		} else if f.Unsaved {
			line += ", NOT saved: too large, or the journal is full"
		}
		lines = append(lines, line)
	}
	return lines
}
