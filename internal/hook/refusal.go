package hook

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// OnlyIfTold leads a hint that an agent may not take by itself.
const OnlyIfTold = "only if the user says so"

// View words the guard's answers about the work tree at Top, for a caller in Dir.
type View struct{ Top, Dir string }

// Refusal is the reason, the files and the hints. The caller says what was refused.
func (v View) Refusal(r *guard.Refusal) (m term.Message) {
	var proceed string
	m.Text, proceed = whyRefused(r)
	if r.Rule == guard.Foreign {
		m.Items = v.Group(r.Entries, func(e guard.Entry) string { return whyForeign(e, r.Own) })
	} else {
		for _, e := range r.Entries {
			m.Items = append(m.Items, v.Path(e.Path))
		}
	}
	for i, remedy := range r.Remedies {
		lead := [...]string{
			guard.Proceed:           proceed,
			guard.Override:          "if you do mean to commit here",
			guard.CommitOwn:         "commit only yours",
			guard.Unstage:           "unstage them, keeping the changes",
			guard.UnstageAndDropAll: "unstage them, keeping the changes, and commit without -a",
			guard.Refresh:           "bring the index up to date, which changes no file, and commit again",
			guard.TakeOver:          "take them over",
		}[remedy.Action]
		switch {
		case r.ToAgent && (remedy.Action == guard.Override || remedy.Action == guard.TakeOver):
			lead = OnlyIfTold + ", " + lead
		case remedy.Action == guard.Override:
			lead = "or, " + lead
		case i > 0:
			lead = "or " + lead
		}
		m.Hints = append(m.Hints, term.Hint{Text: lead, Command: v.Line(remedy.Commands...)})
	}
	return m
}

// whyRefused also returns the words before the command that goes on properly.
func whyRefused(r *guard.Refusal) (why, proceed string) {
	inProgress := "a git " + r.Operation + " is in progress"
	switch r.Rule {
	case guard.ConflictMarkers:
		return "conflict markers are still staged in", "resolve and stage them, then"
	case guard.Bisecting:
		return inProgress, "end it first"
	case guard.OthersRebase:
		return r.Owner.String() + " is in the middle of a rebase", "leave your changes unstaged, and commit when it is over; to see"
	case guard.Unfinished:
		return inProgress, "finish it first"
	case guard.RebaseConflict:
		return "a git rebase has stopped at a conflict", "stage the resolution, then let the rebase commit it"
	case guard.MidSequence:
		return inProgress + ", with commits still to apply", "finish it first"
	case guard.HalfConcluded:
		return inProgress + ", and a commit of some paths would end it half done", "conclude it with all that is staged"
	case guard.Foreign:
		return "it would carry " + text.Count(len(r.Entries), "staged file") + " with changes that you do not own", ""
	}
	return string(r.Rule), "first"
}

func whyForeign(e guard.Entry, own []string) string {
	var causes []string
	switch e.Breaks {
	case guard.OthersChange: // its owners say it all
	case guard.StaleIndex:
		return "the index is stale, and would undo what was committed and written by " + ownerNames(e.Undone)
	case guard.OutsideOwn:
		causes = []string{"outside your own paths (" + strings.Join(own, ", ") + ")"}
	case guard.BesideNote:
		causes = []string{"staged beside a handoff note, which is committed alone"}
	default:
		causes = []string{string(e.Breaks)}
	}
	others := slices.DeleteFunc(slices.Clone(e.Owners()), func(o journal.Owner) bool { return !o.Foreign })
	if len(others) > 0 && e.Writers != nil {
		causes = append(causes, "written by "+ownerNames(others))
	} else if len(others) > 0 {
		causes = append(causes, "staged by "+ownerNames(others))
	}
	return strings.Join(causes, ", ")
}

// Warn prints all that a verdict holds besides its refusal.
func (v View) Warn(log *term.Printer, verdict guard.Verdict) {
	for _, warning := range verdict.SettingsWarnings {
		log.Say(term.Caution, "%s", warning)
	}
	if verdict.BadSettings != nil {
		log.Say(term.Caution, "going on with the default settings: %v", verdict.BadSettings)
	}
	if verdict.Mixed != nil {
		log.Say(term.Caution, "this commit mixes the work of several agents")
		log.List(v.Group(verdict.Mixed, func(e guard.Entry) string { return ownerNames(e.Agents()) }))
	}
	if verdict.NoJournal {
		log.Say(term.Caution, "nothing records who stages what in this clone, so another session's staged entries cannot be caught")
		log.Hint("run handrail install, or name your paths with --own GLOB (said once)")
	}
}

func ownerNames(owners []journal.Owner) string {
	var all []string
	for _, owner := range owners {
		all = append(all, owner.String())
	}
	return strings.Join(all, " and ")
}

// Group lists the entries' paths under their labels.
func (v View) Group(entries []guard.Entry, label func(guard.Entry) string) (lines []string) {
	groups := map[string][]string{}
	for _, e := range entries {
		heading := label(e)
		groups[heading] = append(groups[heading], e.Path)
	}
	for _, heading := range slices.Sorted(maps.Keys(groups)) {
		lines = append(lines, heading+":")
		for _, path := range slices.Sorted(slices.Values(groups[heading])) {
			lines = append(lines, "  "+v.Path(path))
		}
	}
	return lines
}

// Path is a path from the top as the caller would type it.
func (v View) Path(path string) string {
	if rel, err := filepath.Rel(v.Dir, filepath.Join(v.Top, path)); err == nil {
		return filepath.ToSlash(rel)
	}
	return path // the caller is on another drive
}

// Line quotes commands for the shell, and their paths for git where it would read a pattern.
func (v View) Line(commands ...guard.Command) string {
	var parts []string
	for _, command := range commands {
		words := slices.Clone(command.Args)
		if command.Paths != nil {
			words = append(words, "--")
		}
		for _, path := range command.Paths {
			if path = v.Path(path); strings.ContainsAny(path, `*?[\`) || path[0] == ':' {
				path = ":(literal)" + path
			}
			words = append(words, path)
		}
		parts = append(parts, shell.Join(words...))
	}
	return strings.Join(parts, " && ")
}
