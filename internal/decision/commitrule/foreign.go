package commitrule

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/ledger"
	"github.com/handrail/handrail/internal/settings"
)

// Entry is one staged path. A rename is two.
type Entry struct {
	Path    string
	Deleted bool
	// Brought is set if a merge, cherry-pick, revert or rebase staged it.
	Brought bool
	ledger.Evidence
}

// Commit is what the rule on foreign entries looks at.
type Commit struct {
	Entries []Entry
	Own     settings.Globs
	ByAgent bool
	// Gathers is set for a merge, a squash or a first commit, in which a handoff note may be one file among many.
	Gathers bool
}

// Foreign maps each path that is not the committer's to the evidence for that.
func Foreign(c Commit) map[string]string {
	entries := slices.DeleteFunc(slices.Clone(c.Entries), func(e Entry) bool { return e.Brought })
	isNote := func(e Entry) bool { return settings.IsNote(e.Path) && !e.Deleted }
	withNote := !c.Gathers && slices.ContainsFunc(entries, isNote)
	withMine := slices.ContainsFunc(entries, Entry.Mine)
	foreign := map[string]string{}
	for _, e := range entries {
		others := ""
		if !e.Mine() && e.Owners() != nil {
			others = "staged by " + names(e.Owners())
			if e.Writers != nil {
				others = "written by " + names(e.Owners())
			}
		}
		switch {
		case e.Adopted:
		case c.ByAgent && others != "" && (withMine || slices.ContainsFunc(e.Owners(), isAgent)):
			foreign[e.Path] = others
		case len(c.Own) > 0 && !c.Own.Match(e.Path):
			foreign[e.Path] = strings.TrimSuffix("outside your own paths ("+strings.Join(c.Own, ", ")+"), "+others, ", ")
		case withNote && !isNote(e) && !e.Mine():
			foreign[e.Path] = strings.TrimSuffix("staged beside a handoff note, which is committed alone, "+others, ", ")
		}
	}
	return foreign
}

// Mixed maps paths to their owners if a person is about to commit the work of several agents at once.
func Mixed(c Commit) map[string]string {
	owners, agents := map[string]string{}, map[string]bool{}
	for _, e := range c.Entries {
		if !e.Brought && slices.ContainsFunc(e.Owners(), isAgent) {
			owners[e.Path], agents[names(e.Owners())] = names(e.Owners()), true
		}
	}
	if c.ByAgent || len(agents) < 2 {
		return nil
	}
	return owners
}

func isAgent(o ledger.Owner) bool { return o.Agent }

func names(owners []ledger.Owner) string {
	var all []string
	for _, owner := range owners {
		all = append(all, owner.Name)
	}
	return strings.Join(all, " and ")
}
