package stress

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/testbed"
)

var (
	restoreHint  = regexp.MustCompile(`handrail restore --id ([\w.-]*\w)`)
	absolutePath = regexp.MustCompile(`/[\w./-]*\w`)
)

// surelyTyped reports a line that only its writer ever put in.
func (w *wipeSoak) surelyTyped(c change) bool {
	return c.adds() && !c.ofFile() && slices.Equal(w.makers[c], []string{writerOf(c.text)})
}

func (w *wipeSoak) surelyForeign(me string, c change) bool {
	return w.surelyTyped(c) && w.anotherLive(me, w.makers[c])
}

func (w *wipeSoak) mayBeForeign(me string, among []change) bool {
	return slices.ContainsFunc(among, func(c change) bool { return w.anotherLive(me, w.makers[c]) })
}

// weighLoss applies the table's first row to a command that would leave after.
func (w *wipeSoak) weighLoss(st *wipeStep, after state) {
	left := after.uncommitted()
	// To remove a line that is only staged is a change too.
	for _, place := range []struct{ base, now, then tree }{{w.head, w.work, after.work}, {w.head, w.index, after.index}, {w.index, w.work, after.work}} {
		stays := changes(place.base, place.then)
		for _, c := range changes(place.base, place.now) {
			// To remove or replace a file is also to undo the removal of some of its lines.
			if !slices.Contains(stays, c) || st.writes && c.stem == st.stem {
				st.mayRefuse = st.mayRefuse || w.mayBeForeign(st.who, []change{c})
			}
		}
	}
	for _, c := range changes(w.head, w.work) {
		st.mustRefuse = st.mustRefuse || w.surelyForeign(st.who, c) && !slices.Contains(left, c)
	}
}

func (w *wipeSoak) judgeGuard(st *wipeStep) {
	denied := st.got.Code == testbed.Denied
	switch {
	case denied && !st.mayRefuse:
		w.fault("", "false refusal: no other live agent would lose by the last step: %s", st.got.Stderr)
	case !denied && st.mustRefuse:
		w.fault("", "missed refusal: another live agent lost by the last step: %v", st.edit)
	case denied && !slices.ContainsFunc(w.agents[:], func(other *testbed.Claude) bool {
		return other != st.agent && strings.Contains(st.got.Stderr, other.ID)
	}):
		w.fault("", "the refusal names no owner: %s", st.got.Stderr)
	case denied && st.mustRefuse:
		w.counts["commands of the table refused, as they had to be"]++
	case denied:
		w.counts["commands of the table refused, as they might be"]++
	case strings.Contains(st.text, "HANDRAIL_ALLOW"):
		w.counts["commands of the table run with HANDRAIL_ALLOW"]++
	case slices.Contains([]string{"wipe", "unstash", "switch", "amend", "uncommit"}, st.kind):
		w.counts["commands of the table let through"]++
	}
	for _, answer := range st.heard {
		if strings.Contains(answer.Stderr, "goroutine ") {
			w.fault("", "a hook of %s failed: %+v", st.who, answer)
		}
	}
}

// judgeNotice demands that a session hears, at its next step, of its lines that another agent wiped.
func (w *wipeSoak) judgeNotice(st *wipeStep) {
	told := restoreHint.MatchString(fmt.Sprint(st.heard))
	if !told && (st.got.Code == testbed.Denied || st.kind == "end") {
		return
	}
	if told {
		w.counts["notices of a wipe"]++
	} else if slices.ContainsFunc(w.untold[st.who], func(line string) bool { return w.owed[line] }) {
		w.fault("", "no notice: %s was not told that it had lost %q: %+v", st.who, w.untold[st.who], st.heard)
	}
	delete(w.untold, st.who)
}

// judgeVerb holds discard and restore to their exit codes.
func (w *wipeSoak) judgeVerb(st *wipeStep, before state) {
	if st.kind != "discard" && st.kind != "restore" {
		return
	}
	w.counts[fmt.Sprint(st.kind, " exited ", st.got.Code)]++
	st.text += fmt.Sprintf("  # said %q, changed %v", st.got.Stdout+st.got.Stderr, st.edit)
	if code := st.got.Code; code != 0 && code != 2 && (code != 1 || st.kind == "discard") || code != 0 && !maps.Equal(before.work, w.work) {
		w.fault("", "%s changed %v, with %+v", st.kind, st.edit, st.got)
	}
	for name, content := range w.work {
		if lines := slices.Sorted(strings.Lines(content)); len(slices.Compact(slices.Clone(lines))) < len(lines) {
			w.fault("", "%s left a line twice in %s: %q", st.kind, name, content)
		}
	}
	if st.kind == "restore" && st.got.Code == 2 {
		w.readSavedCopies(st)
	}
	if st.kind != "discard" || st.got.Code != 0 {
		return
	}
	left := changes(w.head, w.work)
	for _, c := range changes(before.head, before.work) {
		if !w.surelyTyped(c) {
			continue
		}
		if mine := writerOf(c.text) == st.who && (st.stem == "" || st.stem == c.stem); mine == slices.Contains(left, c) {
			w.fault("", "discard by %s was wrong about %q: %+v", st.who, c.text, st.got)
			return
		}
	}
}

// readSavedCopies settles the lines that are in the files which a conflict names.
func (w *wipeSoak) readSavedCopies(st *wipeStep) {
	found := strings.Contains(st.got.Stderr, "deleted") // a deletion has no copy
	for _, path := range absolutePath.FindAllString(st.got.Stderr, -1) {
		content, err := os.ReadFile(path)
		found = found || err == nil
		for line := range strings.SplitSeq(string(content), "\n") {
			if w.owed[line] {
				delete(w.owed, line)
				w.counts["lines in the saved copy that a conflict named"]++
			}
		}
	}
	if !found {
		w.fault("", "the conflict names no saved copy: %s", st.got.Stderr)
	}
}

// restoreEverything has each session that lacks a line restore, as a user would: the
// latest wipe again and again, and past a conflict each one that is listed, if need be file by file.
func (w *wipeSoak) restoreEverything() {
	for range 3 {
		for _, agent := range w.agents[:3] {
			w.restoreFor(agent.ID, agent, "")
		}
		for _, line := range slices.Sorted(maps.Keys(w.owed)) {
			if who := writerOf(line); !w.live[who] {
				w.restoreFor(who, nil, " --session "+who)
			}
		}
	}
	if len(w.owed) > 0 && w.faults == 0 {
		w.fault("", "line lost: restore did not bring back %q\nthe work tree: %q", slices.Sorted(maps.Keys(w.owed)), w.work)
	}
}

// restoreFor has the person act for a session that has ended.
func (w *wipeSoak) restoreFor(who string, agent *testbed.Claude, flags string) {
	lacks := func() bool {
		return w.faults == 0 && slices.ContainsFunc(slices.Collect(maps.Keys(w.owed)), func(line string) bool { return writerOf(line) == who })
	}
	restore := func(args string) testbed.Result {
		st := &wipeStep{step: &step{kind: "restore", who: who, agent: agent}}
		if w.bash(st.step, "handrail restore"+flags+args); agent == nil {
			st.who, st.run = person, func() { st.got = w.repo.Run("sh", "-c", st.text) }
		}
		w.take(st)
		return st.got
	}
	for tries := 0; lacks() && restore("").Code == 0; tries++ {
		if tries > 100 {
			w.fault("", "restore never runs out of wipes")
		}
	}
	if !lacks() {
		return
	}
	id, whole := "", false
	for line := range strings.Lines(restore(" --list").Stdout) {
		word := strings.TrimSuffix(strings.Fields(line)[0], ":")
		switch {
		case !lacks():
		case line[0] != ' ':
			id = word
			whole = restore(" --id "+id).Code == 0
		case !whole:
			restore(" --id " + id + " " + word)
		}
	}
}
