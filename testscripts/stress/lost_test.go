package stress

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"testing"
)

// TestNoSessionLosesAnothersWork has sessions and a person edit and wipe in turn, and then has
// the sessions restore. SOAK_RUNS is the number of runs, each in a new repository and with the
// next seed from SOAK_SEED on. SOAK_STEPS is a run's length, and SOAK_WITHOUT lists kinds of step to leave out.
func TestNoSessionLosesAnothersWork(t *testing.T) {
	t.Parallel()
	first, runs := setting(t, "SOAK_SEED", 1), setting(t, "SOAK_RUNS", 40)
	var adding sync.Mutex
	counts := map[string]int{}
	t.Cleanup(func() {
		summary := fmt.Sprintf("seeds %d to %d", first, first+runs-1)
		for _, name := range slices.Sorted(maps.Keys(counts)) {
			summary += fmt.Sprintf("\n%6d %s", counts[name], name)
		}
		t.Log(summary)
	})
	for seed := first; seed < first+runs; seed++ {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			w := newWipeSoak(t, seed)
			for steps := setting(t, "SOAK_STEPS", 40); w.rounds < steps && w.faults == 0; {
				w.take(w.drawStep())
			}
			w.restoreEverything()
			adding.Lock()
			defer adding.Unlock()
			for name, n := range w.counts {
				counts[name] += n
			}
		})
	}
}

// wipeSoak takes its steps one at a time, so that a seed gives the same run each time.
type wipeSoak struct {
	*soak
	// makers has everyone who ever typed a change, or rewrote what stands in its place.
	makers map[change][]string
	// replaced has, for an added line, the removals that it stands in place of.
	replaced map[change][]change
	// owed has the agents' lines that were wiped and are not back, and quoted those that an edit took out.
	owed, quoted map[string]bool
	// untold has, by session, its lines that another agent has wiped since its last event.
	untold map[string][]string
	// history has the commits, oldest first, and stashes the entries, newest first.
	history []madeBy
	stashes []madeBy
	// earlier has the work tree after each step, as a source of stale text.
	earlier []tree
}

// madeBy is a commit or a stash entry.
type madeBy struct {
	who     []string
	changes []change
}

func newWipeSoak(t *testing.T, seed int) *wipeSoak {
	w := &wipeSoak{soak: newSoak(t, seed), makers: map[change][]string{}, replaced: map[change][]change{},
		owed: map[string]bool{}, quoted: map[string]bool{}, untold: map[string][]string{}}
	// No step touches this file, since git grep fails on an empty tree.
	w.repo.Write(anchor, "anchor by person\n")
	w.startAfresh()
	w.earlier = []tree{w.work}
	return w
}

const anchor = "anchor"

// writerOf reads a line's writer from its text.
func writerOf(line string) string {
	_, who, _ := strings.Cut(line, " by ")
	return who
}

// take runs a step and judges it.
func (w *wipeSoak) take(st *wipeStep) {
	w.rounds++
	st.round, w.log = w.rounds, append(w.log, st.step)
	w.counts["step: "+st.kind]++
	st.perform(func(write func()) { write() })
	before := w.state()
	w.work, w.index = workTree(w.repo), gitTree(w.repo, "--cached")
	tip := w.repo.Head()
	if tip != w.tip {
		w.head = gitTree(w.repo, "HEAD")
	}
	st.edit, w.earlier = changes(before.work, w.work), append(w.earlier, w.work)
	w.judgeGuard(st)
	w.judgeNotice(st)
	w.judgeVerb(st, before)
	w.noteLosses(st, before)
	if st.writes {
		w.noteMakers(st)
	}
	w.noteHistory(st, before, tip)
}

// state is what git shows of a repository.
type state struct{ work, index, head tree }

func (w *wipeSoak) state() state { return state{w.work, w.index, w.head} }

func (s state) uncommitted() []change {
	return slices.Concat(changes(s.head, s.work), changes(s.head, s.index), changes(s.index, s.work))
}

func (w *wipeSoak) noteMakers(st *wipeStep) {
	var removals []change
	for _, c := range st.edit {
		if !c.adds() {
			removals = append(append(removals, c), w.replaced[c.opposite()]...)
		}
	}
	for _, c := range slices.Concat(st.edit, removals) {
		if !slices.Contains(w.makers[c], st.who) {
			w.makers[c] = append(w.makers[c], st.who)
		}
		if w.typed[c] = (&typing{authors: w.makers[c]}); c.adds() {
			w.replaced[c] = removals
		}
	}
}

// noteLosses keeps the account of what must be brought back.
func (w *wipeSoak) noteLosses(st *wipeStep, before state) {
	committed, present := before.head.lines(), w.work.lines()
	lose := func(line string) {
		switch writer := writerOf(line); {
		case writer == "" || writer == person || committed[line] != "" || present[line] != "" || w.quoted[line]:
		case writer == st.who && st.kind != "restore":
			delete(w.owed, line)
		case !w.owed[line]:
			w.owed[line] = true
			w.counts["lines wiped: "+st.kind]++
		}
	}
	for _, c := range st.edit {
		if line := c.text[1:]; !c.adds() {
			w.quoted[line] = w.quoted[line] || st.quotes
			if lose(line); w.owed[line] && st.agent != nil && st.kind != "restore" && w.surelyTyped(c.opposite()) {
				w.untold[writerOf(line)] = append(w.untold[writerOf(line)], line)
			}
		}
	}
	if st.got.Code == 0 {
		for _, entry := range w.stashes[:st.drops] {
			for _, c := range entry.changes {
				if c.adds() {
					lose(c.text[1:])
				}
			}
		}
	}
	committed = w.head.lines()
	maps.DeleteFunc(w.owed, func(line string, _ bool) bool {
		back := present[line] != "" || committed[line] != ""
		if back {
			w.counts["lines back: "+st.kind]++
		}
		return back
	})
}

func (w *wipeSoak) noteHistory(st *wipeStep, before state, tip string) {
	last := len(w.history) - 1
	switch {
	case tip == w.tip:
	case st.kind == "amend":
		w.history[last].who = append(w.history[last].who, st.who)
	case st.kind == "uncommit":
		w.history = w.history[:last]
	default:
		w.history = append(w.history, madeBy{who: []string{st.who}})
	}
	if w.tip = tip; st.got.Code != 0 {
		return
	}
	w.stashes = w.stashes[st.drops:]
	if strings.Contains(st.text, "git stash") && strings.Count(w.repo.Git("stash", "list"), "\n") > len(w.stashes) {
		taken := changes(gitTree(w.repo, "stash^"), gitTree(w.repo, "stash"))
		taken = slices.Concat(taken, changes(before.head, before.index), changes(w.work, before.work))
		w.stashes = slices.Insert(w.stashes, 0, madeBy{[]string{st.who}, taken})
	}
}
