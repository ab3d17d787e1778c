package guard

import (
	"maps"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
)

var (
	me     = journal.Owner{Session: session.Session{ID: "me"}, Live: true, Me: true}
	peer   = journal.Owner{Session: session.Session{ID: "peer"}, Live: true, Foreign: true}
	ended  = journal.Owner{Session: session.Session{ID: "ended"}}
	person = journal.Owner{Live: true, Foreign: true}
)

func gitLine(line string) shell.Git {
	command, _ := shell.ParseGit(strings.Fields(line))
	return command
}

func written(path string, by ...journal.Owner) Entry {
	return Entry{Path: path, Evidence: journal.Evidence{Writers: by}}
}

func staged(path string, by journal.Owner) Entry {
	return Entry{Path: path, Evidence: journal.Evidence{Stager: &by}}
}

func TestOperationRules(t *testing.T) {
	merge, rebase := git.Operation{Verb: "merge"}, git.Operation{Verb: "rebase"}
	paused, series := git.Operation{Verb: "rebase", Paused: true}, git.Operation{Verb: "revert", Sequencing: true}
	emptied := git.Operation{Verb: "rebase", Picking: []string{"a", "a"}}
	marked := []Entry{{Path: "a"}}
	const anyway = "; HANDRAIL_ALLOW=operation git commit"
	for name, c := range map[string]struct {
		situation
		rule     Rule
		remedies string
	}{
		"no operation":            {situation{Strict: true, ByPathspec: true}, "", ""},
		"concluding a merge":      {situation{Operation: merge}, "", ""},
		"that, strictly":          {situation{Operation: merge, Strict: true}, Unfinished, "git merge --continue" + anyway},
		"part of a merge":         {situation{Operation: merge, ByPathspec: true, Command: gitLine("git commit -mx a")}, HalfConcluded, "git commit" + anyway + " -m x -- a"},
		"markers":                 {situation{Operation: merge, Marked: marked}, ConflictMarkers, "git commit" + anyway},
		"markers in a part":       {situation{Operation: merge, Marked: marked, ByPathspec: true}, HalfConcluded, "git commit" + anyway},
		"markers, continuing":     {situation{Operation: rebase, Marked: marked, ByGit: true, Continued: "rebase"}, ConflictMarkers, "git rebase --continue; HANDRAIL_ALLOW=operation git rebase --continue"},
		"bisect":                  {situation{Operation: git.Operation{Verb: "bisect"}}, Bisecting, "git bisect reset" + anyway},
		"am":                      {situation{Operation: git.Operation{Verb: "am", Applying: true}}, Unfinished, "git am --continue" + anyway},
		"a rebase's own commit":   {situation{Operation: rebase, ByGit: true, OtherRebaser: &peer}, "", ""},
		"at a rebase's conflict":  {situation{Operation: rebase}, RebaseConflict, "git rebase --continue" + anyway},
		"at a rebase's pause":     {situation{Operation: paused, ByPathspec: true}, "", ""},
		"at another's pause":      {situation{Operation: paused, OtherRebaser: &peer, Marked: marked}, OthersRebase, "git status"},
		"keeping an emptied pick": {situation{Operation: emptied, Empty: true, Command: gitLine("git commit --allow-empty")}, "", ""},
		"within a series":         {situation{Operation: series}, MidSequence, "git revert --continue" + anyway},
		"amending within one":     {situation{Operation: series, ByPathspec: true, Command: gitLine("git commit --amend")}, "", ""},
	} {
		var rule Rule
		var remedies []string
		if refusal := checkOperation(c.situation); refusal != nil {
			rule = refusal.Rule
			for _, remedy := range refusal.Remedies {
				remedies = append(remedies, strings.Join(remedy.Commands[0].Args, " "))
			}
		}
		if got := strings.Join(remedies, "; "); rule != c.rule || got != c.remedies {
			t.Errorf("%s: %q with %q, want %q with %q", name, rule, got, c.rule, c.remedies)
		}
	}
}

func TestEntryRules(t *testing.T) {
	const note = ".agent/handoff/7.md"
	agent, scoped := committer{Agent: true}, committer{Own: []string{"api"}}
	adopted := Entry{Path: "a", Evidence: journal.Evidence{Writers: []journal.Owner{me}, Adopted: true}}
	for name, c := range map[string]struct {
		committer
		entries []Entry
		want    map[string]Rule
	}{
		"mine, left and unknown": {agent, []Entry{written("a", me), written("b", ended, me), written("c")}, nil},
		"shared with a peer":     {agent, []Entry{written("a", me, peer)}, map[string]Rule{"a": OthersChange}},
		"undoing a peer's":       {agent, []Entry{{Path: "a", Evidence: journal.Evidence{Undone: []journal.Owner{peer}}}}, map[string]Rule{"a": StaleIndex}},
		"a peer's":               {agent, []Entry{written("a", peer), staged("b", peer)}, map[string]Rule{"a": OthersChange, "b": OthersChange}},
		"a person's alone":       {agent, []Entry{staged("a", person)}, nil},
		"a person's with mine":   {agent, []Entry{staged("a", person), written("b", me)}, map[string]Rule{"a": OthersChange}},
		"committed by a person":  {committer{}, []Entry{written("a", peer)}, nil},
		"outside my paths":       {scoped, []Entry{written("api/a"), written("b", me)}, map[string]Rule{"b": OutsideOwn}},
		"adopted from outside":   {scoped, []Entry{adopted}, nil},
		"beside a note":          {agent, []Entry{written(note), written("a"), written("b", me)}, map[string]Rule{"a": BesideNote}},
		"beside a deleted note":  {agent, []Entry{{Path: note, Deleted: true}, written("a")}, nil},
		"a note in a merge":      {committer{Gathers: true}, []Entry{written(note), written("a")}, nil},
	} {
		got := map[string]Rule{}
		if refusal := checkEntries(c.committer, c.entries); refusal != nil {
			for _, e := range refusal.Entries {
				got[e.Path] = e.Breaks
			}
		}
		if !maps.Equal(got, c.want) {
			t.Errorf("%s: %v, want %v", name, got, c.want)
		}
	}
}

func TestMixedNeedsSeveralAgents(t *testing.T) {
	entries := []Entry{written("a", peer), staged("b", peer), staged("c", person)}
	if got := mixed(entries); got != nil {
		t.Errorf("one agent: %v", got)
	}
	if got := mixed(append(entries, written("d", me))); len(got) != 3 {
		t.Errorf("two agents: %v", got)
	}
}

func TestOnlyAddedMarkersCount(t *testing.T) {
	const conflict = "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs\n"
	for _, c := range []struct {
		content string
		earlier []string
		want    bool
	}{
		{"<<<<<<<<<< ours\n>>>>>>>>>> theirs\n", nil, true},
		{conflict, []string{"a\n", "b\n"}, true},
		{conflict, []string{"a\n", conflict}, false},
		{conflict + conflict, []string{conflict}, true},
		{"<<<<<<< alone\n", []string{""}, false},
	} {
		if got := addsMarkers(c.content, c.earlier); got != c.want {
			t.Errorf("%q after %q: %v", c.content, c.earlier, got)
		}
	}
}

func TestAllow(t *testing.T) {
	for allow, want := range map[Allow]bool{"": false, "operation": false, "foreigner": false, "Operation, FOREIGN": true, "all": true} {
		if got := allow.Lifts("foreign"); got != want {
			t.Errorf("%q: %v", allow, got)
		}
	}
}

func TestIndexWriter(t *testing.T) {
	for chain, want := range map[string]string{"git add a": "add", "git apply|git add -p": "add", "git reset": "reset", "git status|git add a": "", "git apply": ""} {
		var gits []shell.Git
		for line := range strings.SplitSeq(chain, "|") {
			gits = append(gits, gitLine(line))
		}
		if command, found := IndexWriter(gits); found != (want != "") || found && command.Verb != want {
			t.Errorf("%s: %s, %v", chain, command.Verb, found)
		}
	}
}
