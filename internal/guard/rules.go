package guard

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/shell"
)

// Rule names a reason to refuse. It is shown as it is, unless internal/hook has a fuller sentence for it.
type Rule string

// The rules.
const (
	ConflictMarkers Rule = "conflict markers"
	Bisecting       Rule = "a bisect in progress"
	OthersRebase    Rule = "someone else's rebase"
	Unfinished      Rule = "an unfinished operation"
	RebaseConflict  Rule = "a rebase at a conflict"
	MidSequence     Rule = "commits still to apply"
	HalfConcluded   Rule = "an operation ended half done"

	// Foreign is the refusal of entries that break one of the rules after it.
	Foreign      Rule = "foreign entries"
	OthersChange Rule = "someone else's change"
	StaleIndex   Rule = "a stale index"
	OutsideOwn   Rule = "outside your own paths"
	BesideNote   Rule = "beside a handoff note"
)

// operationRules look at the commit as a whole, and the first to refuse decides. HANDRAIL_ALLOW=operation lifts them.
var operationRules = []func(situation) *Refusal{conflictMarkers, bisecting, othersRebase, unfinished, rebaseConflict, midSequence, halfConcluded}

// entryRules look at each entry, and the first that it breaks is named. HANDRAIL_ALLOW=foreign lifts them.
var entryRules = []struct {
	name   Rule
	broken func(committer, Entry) bool
}{{OthersChange, othersChange}, {StaleIndex, staleIndex}, {OutsideOwn, outsideOwn}, {BesideNote, besideNote}}

// Allow is a value of HANDRAIL_ALLOW.
type Allow string

// Lifts reports whether it has the word for a set of rules, or "all".
func (a Allow) Lifts(rules string) bool {
	words := strings.Fields(strings.ToLower(strings.ReplaceAll(string(a), ",", " ")))
	return slices.Contains(words, rules) || slices.Contains(words, "all")
}

// Refusal says why not, and how to go on.
type Refusal struct {
	Rule Rule
	// Operation is the git verb in progress, and Owner who started it, if that is the trouble.
	Operation string
	Owner     *journal.Owner
	Entries   []Entry
	// Own is the committer's own paths.
	Own      settings.Globs
	Remedies []Remedy
	// ToAgent is set if it is an agent that is refused.
	ToAgent bool
}

// Entry is one changed path and its owners. A rename is two.
type Entry struct {
	Path    string
	Deleted bool
	journal.Evidence
	// Breaks is set in a refusal of foreign entries.
	Breaks Rule
}

// situation is what git is in the middle of, and the commit that is asked for.
type situation struct {
	git.Operation
	// OtherRebaser is set for an agent that commits during the rebase of another live session.
	OtherRebaser *journal.Owner
	// Marked has the files to which the commit adds conflict markers.
	Marked []Entry

	Command shell.Git
	// Continued is the verb that makes the commit, if it was run with --continue.
	Continued                        string
	ByGit, ByPathspec, Empty, Strict bool
}

// interrupts reports whether an operation is in progress, and the commit is not its own.
func (s situation) interrupts() bool { return s.Verb != "" && !s.ByGit }

func checkOperation(s situation) *Refusal {
	for _, rule := range operationRules {
		if refusal := rule(s); refusal != nil {
			debug.Log("commit refused", "rule", refusal.Rule)
			refusal.Operation, refusal.Owner = s.Verb, s.OtherRebaser
			if s.OtherRebaser == nil {
				refusal.Remedies = append(refusal.Remedies, override(s.Command, s.Continued))
			}
			return refusal
		}
	}
	return nil
}

// refuseIf refuses with the git command that is the proper next step.
func refuseIf(broken bool, rule Rule, next ...string) *Refusal {
	if !broken {
		return nil
	}
	return &Refusal{Rule: rule, Remedies: []Remedy{{Proceed, []Command{gitOn(nil, next...)}}}}
}

func conflictMarkers(s situation) *Refusal {
	// Resolving is no help to a commit that a later rule refuses anyway.
	broken := len(s.Marked) > 0 && (s.ByGit || s.OtherRebaser == nil && !s.Strict && !s.ByPathspec)
	next := []string{s.Verb, "--continue"}
	if s.Continued == "" && s.Verb != "rebase" {
		next = []string{"commit"}
	}
	refusal := refuseIf(broken, ConflictMarkers, next...)
	if refusal != nil {
		refusal.Entries = s.Marked
	}
	return refusal
}

func addsMarkers(content string, earlier []string) bool {
	count := func(text string) int {
		markers := map[byte]int{}
		for line := range strings.Lines(text) {
			// The attribute conflict-marker-size makes them longer.
			if rest := strings.TrimLeft(line, line[:1]); len(line)-len(rest) >= 7 && strings.HasPrefix(rest, " ") {
				markers[line[0]]++
			}
		}
		return min(markers['<'], markers['>'])
	}
	return !slices.ContainsFunc(earlier, func(old string) bool { return count(old) >= count(content) })
}

func bisecting(s situation) *Refusal {
	return refuseIf(s.interrupts() && s.Verb == "bisect", Bisecting, "bisect", "reset")
}

func othersRebase(s situation) *Refusal {
	return refuseIf(s.interrupts() && s.OtherRebaser != nil, OthersRebase, "status")
}

func unfinished(s situation) *Refusal {
	return refuseIf(s.interrupts() && (s.Applying || s.Strict), Unfinished, s.Verb, "--continue")
}

func rebaseConflict(s situation) *Refusal {
	// For a commit that became empty, git itself suggests git commit --allow-empty.
	invited := s.Paused || s.Empty && s.Command.Has("--allow-empty") && !s.Command.Amends() && len(s.Picking) > 1
	return refuseIf(s.interrupts() && s.Verb == "rebase" && !invited, RebaseConflict, "rebase", "--continue")
}

func midSequence(s situation) *Refusal {
	return refuseIf(s.interrupts() && s.Sequencing && !s.Command.Amends(), MidSequence, s.Verb, "--continue")
}

func halfConcluded(s situation) *Refusal {
	concludes := s.interrupts() && s.Verb != "rebase" && !s.Sequencing
	return refuseIf(concludes && s.ByPathspec, HalfConcluded, "commit")
}

// committer is who commits, and what else is in their commit.
type committer struct {
	Own   settings.Globs
	Agent bool
	// Gathers is set for a merge, a squash or a first commit, in which a handoff note may be one file among many.
	Gathers bool

	withMine, withNote bool
}

func checkEntries(c committer, entries []Entry) *Refusal {
	c.withMine, c.withNote = slices.ContainsFunc(entries, Entry.Mine), slices.ContainsFunc(entries, Entry.isNote)
	var foreign []Entry
	for _, e := range entries {
		for _, rule := range entryRules {
			if rule.broken(c, e) {
				debug.Log("foreign entry", "path", e.Path, "rule", rule.name, "owners", e.Owners())
				e.Breaks = rule.name
				foreign = append(foreign, e)
				break
			}
		}
	}
	if foreign == nil {
		return nil
	}
	return &Refusal{Rule: Foreign, Entries: foreign, Own: c.Own}
}

// othersChange lets an agent commit what a person staged for it, but not sweep that in with its own work.
func othersChange(c committer, e Entry) bool {
	return c.Agent && slices.ContainsFunc(e.Owners(), func(o journal.Owner) bool { return o.Foreign && (c.withMine || o.Agent()) })
}

func staleIndex(c committer, e Entry) bool {
	return c.Agent && slices.ContainsFunc(e.Undone, func(o journal.Owner) bool { return o.Foreign })
}

func outsideOwn(c committer, e Entry) bool {
	return len(c.Own) > 0 && !c.Own.Match(e.Path) && !e.Adopted
}

func besideNote(c committer, e Entry) bool {
	return c.withNote && !c.Gathers && !e.isNote() && !e.Mine()
}

// mixed returns the live agents' entries, if they are of several.
func mixed(entries []Entry) []Entry {
	agents := map[string]bool{}
	entries = slices.DeleteFunc(slices.Clone(entries), func(e Entry) bool { return e.Agents() == nil })
	for _, e := range entries {
		for _, agent := range e.Agents() {
			agents[agent.ID] = true
		}
	}
	if len(agents) < 2 {
		return nil
	}
	return entries
}

func (e Entry) isNote() bool { return settings.IsNote(e.Path) && !e.Deleted }

// Agents are the owners that are live agents.
func (e Entry) Agents() (agents []journal.Owner) {
	for _, o := range e.Owners() {
		if o.Agent() && o.Live {
			agents = append(agents, o)
		}
	}
	return agents
}
