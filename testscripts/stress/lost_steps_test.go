package stress

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
)

// wipeStep is a step, with what the table of guarded commands says of it.
type wipeStep struct {
	*step
	// quotes is set for an edit that quotes what it replaces.
	quotes bool
	// drops is how many stash entries it takes away.
	drops int
	// mayRefuse is set if another live agent could lose by it, and mustRefuse if one surely would.
	mayRefuse, mustRefuse bool
}

type wipePlan func(w *wipeSoak, st *wipeStep, file string)

func plainly(plan func(*soak, *step, string)) wipePlan {
	return func(w *wipeSoak, st *wipeStep, file string) { plan(w.soak, st.step, file) }
}

func quoting(plan func(*soak, *step, string)) wipePlan {
	return func(w *wipeSoak, st *wipeStep, file string) { st.quotes = true; plan(w.soak, st.step, file) }
}

var wipeKinds = []struct {
	name   string
	weight int
	plan   wipePlan
}{
	{"edit", 30, quoting((*soak).edit)},
	{"shell", 8, quoting((*soak).shellEdit)},
	{"save", 3, quoting((*soak).save)},
	{"write", 3, plainly((*soak).write)},
	{"create", 6, plainly((*soak).create)},
	{"stage", 4, plainly((*soak).stage)},
	{"commit", 6, plainly((*soak).commitMine)},
	{"sweep", 1, plainly((*soak).sweep)},
	{"turn", 2, plainly((*soak).nextTurn)},
	{"end", 1, plainly((*soak).end)},
	{"wipe", 18, (*wipeSoak).wipe},
	{"unstash", 8, (*wipeSoak).unstash},
	{"switch", 2, (*wipeSoak).switchBranch},
	{"amend", 2, (*wipeSoak).amend},
	{"uncommit", 2, (*wipeSoak).uncommit},
	{"script", 3, (*wipeSoak).wipeByScript},
	{"person", 3, (*wipeSoak).wipeByPerson},
	{"stale", 5, (*wipeSoak).writeStaleText},
	{"discard", 4, (*wipeSoak).discard},
	{"restore", 4, (*wipeSoak).restore},
}

func (w *wipeSoak) drawStep() *wipeStep {
	var urn []int
	for i, kind := range wipeKinds {
		if !slices.Contains(w.without, kind.name) {
			urn = append(urn, slices.Repeat([]int{i}, kind.weight)...)
		}
	}
	files := slices.DeleteFunc(slices.Sorted(maps.Keys(w.work)), func(name string) bool { return name == anchor || w.work[name] == "" })
	for {
		// With three at work, a file is often one session's alone.
		kind, agent := wipeKinds[pick(w.soak, urn)], pick(w.soak, w.agents[:3])
		st := &wipeStep{step: &step{kind: kind.name, who: agent.ID, agent: agent}}
		if len(files) == 0 {
			st.kind = "create"
			w.create(st.step, "")
		} else {
			file := pick(w.soak, files)
			st.stem = stem(file)
			kind.plan(w, st, file)
		}
		if st.run != nil {
			return st
		}
	}
}

// destructive draws a command that takes uncommitted changes out of the work tree.
func (w *wipeSoak) destructive(st *wipeStep, file string) string {
	command := pick(w.soak, []string{
		"git reset -q --hard", "git checkout -q .", "git checkout -q -f", "git restore .", "git clean -fdq", "git stash -q", "git stash -q -u",
		"git reset -q --hard && git clean -fdq", "git checkout -q -- FILE", "git checkout -q HEAD -- FILE", "git restore FILE",
		"git restore -SW FILE", "git stash push -q -- FILE", "git rm -qf FILE", "rm FILE", "mv ../draft FILE", "git apply -R ../patch",
	})
	if !strings.Contains(command, "FILE") {
		st.stem = ""
	}
	st.writes = strings.Contains(command, "rm ") || strings.HasPrefix(command, "mv ")
	_, draft := w.newFile(st.who, 2)
	w.repo.Write("../draft", draft)
	w.repo.Write("../patch", w.repo.Git("diff", "--", file))
	return strings.ReplaceAll(command, "FILE", file)
}

// rehearse runs a command in a copy, with no hook, and returns what it leaves if it succeeds.
func (w *wipeSoak) rehearse(command string) (after state, ok bool) {
	stage := w.repo.Home + "/rehearsal"
	defer os.RemoveAll(stage)
	w.repo.Must("sh", "-ec", `mkdir "$0"; cp -a . "$0/repo"; cp ../draft ../patch "$0" || true; cd "$0/repo"; rm -r .git/hooks; git update-index -q --refresh`, stage)
	twin := w.repo.In(stage + "/repo")
	if twin.Run("sh", "-c", command).Code != 0 {
		return after, false
	}
	return state{workTree(twin), gitTree(twin, "--cached"), gitTree(twin, "HEAD")}, true
}

// guarded has the agent run a command of the table, one time in three with the user's word.
func (w *wipeSoak) guarded(st *wipeStep, command string) {
	if w.sometimes("allow", 3) {
		st.mayRefuse, st.mustRefuse = false, false
		command = "HANDRAIL_ALLOW=foreign " + strings.ReplaceAll(command, "&& ", "&& HANDRAIL_ALLOW=foreign ")
	}
	w.bash(st.step, command)
}

func (w *wipeSoak) wipe(st *wipeStep, file string) {
	command := w.destructive(st, file)
	if after, ok := w.rehearse(command); ok {
		w.weighLoss(st, after)
		w.guarded(st, command)
	}
}

func (w *wipeSoak) unstash(st *wipeStep, _ string) {
	if len(w.stashes) == 0 {
		return
	}
	command := "git stash " + pick(w.soak, []string{"pop -q", "pop -q", "drop -q", "clear"})
	if _, ok := w.rehearse(command); !ok {
		return
	}
	if st.stem, st.drops = "", 1; strings.HasSuffix(command, "clear") {
		st.drops = len(w.stashes)
	}
	for _, entry := range w.stashes[:st.drops] {
		st.mayRefuse = st.mayRefuse || w.anotherLive(st.who, entry.who) || w.mayBeForeign(st.who, entry.changes)
		st.mustRefuse = st.mustRefuse || slices.ContainsFunc(entry.changes, func(c change) bool {
			line := c.text[1:]
			return w.surelyForeign(st.who, c) && writerOf(line) == entry.who[0] && w.work.lines()[line]+w.head.lines()[line] == ""
		})
	}
	w.guarded(st, command)
}

func (w *wipeSoak) switchBranch(st *wipeStep, _ string) {
	w.serial++
	st.stem, st.mayRefuse = "", w.mayBeForeign(st.who, w.state().uncommitted())
	st.mustRefuse = slices.ContainsFunc(changes(w.head, w.work), func(c change) bool { return w.surelyForeign(st.who, c) })
	command := pick(w.soak, []string{"git switch -q -c", "git checkout -q -b", "git switch -q", "git checkout -q"})
	if strings.HasSuffix(command, "-q") {
		w.repo.Git("branch", fmt.Sprint("b", w.serial))
	}
	w.guarded(st, fmt.Sprint(command, " b", w.serial))
}

// rewrites weighs a command that replaces the last commit, and reports whether there is one.
func (w *wipeSoak) rewrites(st *wipeStep) bool {
	if len(w.history) == 0 {
		return false
	}
	who := w.history[len(w.history)-1].who
	st.stem, st.mayRefuse = "", w.anotherLive(st.who, who)
	st.mustRefuse = st.mayRefuse && len(who) == 1
	return true
}

func (w *wipeSoak) amend(st *wipeStep, _ string) {
	if w.rewrites(st) {
		w.guarded(st, fmt.Sprint("git commit -q --amend --only --allow-empty -m amended", w.rounds))
	}
}

func (w *wipeSoak) uncommit(st *wipeStep, _ string) {
	command := "git reset -q " + pick(w.soak, []string{"--soft", "--mixed", "--hard"}) + " HEAD~1"
	if !w.rewrites(st) {
		return
	}
	if after, ok := w.rehearse(command); ok {
		if strings.Contains(command, "--hard") {
			w.weighLoss(st, after)
		}
		w.guarded(st, command)
	}
}

func (w *wipeSoak) wipeByScript(st *wipeStep, file string) {
	command := w.destructive(st, file)
	// What a script writes is only likely its caller's.
	if _, ok := w.rehearse(command); ok && !strings.HasPrefix(command, "mv ") {
		w.repo.Write("../tidy.sh", command)
		w.bash(st.step, "sh ../tidy.sh")
		st.text += "  # which has: " + command
	}
}

func (w *wipeSoak) wipeByPerson(st *wipeStep, file string) {
	st.who, st.agent = person, nil
	st.text = w.destructive(st, file)
	if _, ok := w.rehearse(st.text); ok {
		st.run = func() { st.got = w.repo.Run("sh", "-c", st.text) }
	}
}

// writeStaleText writes a file as it was a few steps ago, with one more line: by a file tool, the shell or a person's editor.
func (w *wipeSoak) writeStaleText(st *wipeStep, file string) {
	content, way := pick(w.soak, w.earlier[max(0, len(w.earlier)-8):])[file], w.random.IntN(4)
	if content == "" || content == w.work[file] {
		return
	}
	if way == 0 {
		st.who, st.agent = person, nil
	}
	content, st.writes = content+w.newLine(st.who), true
	switch way {
	case 0:
		st.text, st.run = fmt.Sprintf("saves %s %q", file, content), func() { st.failUnless(w.repo.Save(file, content) == nil) }
	case 1:
		w.bash(st.step, fmt.Sprintf("printf %q > %s", content, file))
	default:
		st.text, st.run = fmt.Sprintf("Write %s %q", file, content), func() { st.failUnless(st.agent.Write(file, w.work[file], content)) }
	}
}

func (w *wipeSoak) discard(st *wipeStep, file string) {
	if w.random.IntN(2) == 0 {
		st.stem, file = "", ""
	}
	w.bash(st.step, strings.TrimSpace("handrail discard "+file))
}

func (w *wipeSoak) restore(st *wipeStep, file string) {
	if w.random.IntN(3) > 0 {
		st.stem, file = "", ""
	}
	w.bash(st.step, strings.TrimSpace("handrail restore "+file))
}
