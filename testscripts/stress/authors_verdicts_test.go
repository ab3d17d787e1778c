package stress

import (
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/testbed"
)

// judge holds a round against the oracle, up to its first fault. work is the work tree before it.
func (s *soak) judge(round []*step, work tree) {
	faults, pending := s.faults, changes(s.head, work)
	if got := workTree(s.repo); !maps.Equal(got, s.work) {
		s.fault("", "line lost: the work tree changed by itself: %v", changes(s.work, got))
		return
	}
	made := map[string]bool{}
	if slices.ContainsFunc(round, func(st *step) bool { return st.commits }) {
		made = s.judgeNewCommits(round)
	}
	s.index = gitTree(s.repo, "--cached")
	for _, c := range changes(s.head, s.index) {
		if s.faults == faults && s.undoes(c) {
			s.fault(c.stem, "stale index: it would commit %q", c.text)
		}
	}
	for _, st := range round {
		if s.faults == faults {
			s.judgeStep(st, made[st.who], pending)
		}
	}
	s.forgetWhatIsSettled()
}

func (s *soak) judgeStep(st *step, committed bool, pending []change) {
	if st.got.Code == testbed.Denied {
		s.counts["denied before it ran: "+st.kind]++
	}
	// An edit must have changed its own lines only, or what it found had been harmed.
	for _, c := range st.edit {
		if st.kind != "delete" && !c.ofFile() && !strings.Contains(st.text, c.text[1:]) {
			s.fault(c.stem, "line lost: nobody typed %q", c.text)
			return
		}
	}
	for _, answer := range st.heard {
		if answer.Code != 0 && st.got.Code != testbed.Denied && !strings.Contains(answer.Stderr, "handrail restore") || strings.Contains(answer.Stderr, "goroutine ") {
			s.fault(st.stem, "a hook of %s failed: %+v", st.who, answer)
			return
		}
	}
	switch {
	case st.commits && committed != (st.got.Code == 0):
		s.fault(st.stem, "%s made a commit: %t, with %+v", st.who, committed, st.got)
	case st.kind == "commit":
		s.judgeCommitMine(st, pending)
	case st.kind == "diff":
		s.judgeDiff(st)
	case strings.HasPrefix(st.kind, "plain") && !committed:
		s.judgeRefusal(st)
	case st.kind == "sweep" && !committed:
		s.fault("", "false refusal of a person: %+v", st.got)
	case st.kind == "turn" || st.kind == "end":
		delete(s.unfinished, st.who)
		delete(s.cutShort, st.who)
	case st.kind == "unstage":
		for _, file := range s.files {
			clear(file.stagers)
		}
	}
}

// judgeNewCommits moves head on, and returns who has committed.
func (s *soak) judgeNewCommits(round []*step) map[string]bool {
	made, faults := map[string]bool{}, s.faults
	for line := range strings.Lines(s.repo.Git("log", "--reverse", "--format=%H %s %P", s.tip+"..")) {
		words := strings.Fields(line)
		who, next := words[1], gitTree(s.repo, words[0])
		if words[2] != s.tip {
			s.fault("", "line lost: the commit of %s is not on top of the last one", who)
		}
		exact := slices.ContainsFunc(round, func(st *step) bool { return st.who == who && st.kind == "commit" })
		for _, c := range changes(s.head, next) {
			if s.faults == faults {
				s.judgeCarried(who, c, exact)
			}
			if s.typed[c] != nil {
				s.typed[c].committed = true
			}
		}
		if exact && s.faults == faults {
			s.judgeOrder(who, next)
		}
		if s.head, s.tip, made[who] = next, words[0], true; who != person {
			s.commits++
			s.counts[map[bool]string{true: "commits by handrail commit", false: "commits by git commit"}[exact]]++
		}
	}
	return made
}

// judgeCarried judges one change in who's commit or patch. An exact one is handrail's, which takes only who's own.
func (s *soak) judgeCarried(who string, c change, exact bool) {
	switch t := s.typed[c]; {
	case s.undoes(c):
		s.fault(c.stem, "line undone: %s carried %q", who, c.text)
	case who == person:
	case s.mayCommit(who, c):
		s.counts["changes carried by their own writer"]++
	case slices.Contains(t.namers, who):
		s.counts["changes carried by one whose call named the file meanwhile: "+t.doubt]++
	case exact && (t.doubt != "" || !s.allLive(t.authors)) && s.file(c.stem).stagers[who]:
		s.counts["changes carried by their stager, with no writer known"]++
	case exact && t.doubt != "" && slices.Contains(t.during, who) && s.namedPaths(who):
		s.counts["changes carried by name, as likely the committer's: "+t.doubt]++
	case exact || t.doubt == "" && s.allLive(t.authors):
		s.fault(c.stem, "foreign line: %s carried %q, typed by %v %s", who, c.text, t.authors, t.doubt)
	case t.doubt != "":
		s.counts["changes swept in by git commit: "+t.doubt]++
	default:
		s.counts["changes swept in by git commit: their session had ended"]++
	}
}

// namedPaths reports whether who's latest step was a commit of paths that it named.
func (s *soak) namedPaths(who string) bool {
	for _, st := range slices.Backward(s.log) {
		if st.who == who {
			return st.kind == "commit" && st.stem != ""
		}
	}
	return false
}

// judgeOrder demands that a commit has its lines once each, in the work tree's order. No step moves a line.
func (s *soak) judgeOrder(who string, commit tree) {
	for name, content := range commit {
		last := -1
		for line := range strings.Lines(content) {
			at := strings.Index(s.work[name], line)
			if at >= 0 && at <= last {
				s.fault(stem(name), "%s committed %q out of place: %q", who, line, content)
				return
			}
			last = max(last, at)
		}
	}
}

// judgeCommitMine demands all that is surely the agent's, unless another has changed the same lines.
func (s *soak) judgeCommitMine(st *step, pending []change) {
	inScope := func(stem string) bool { return st.stem == "" || st.stem == stem }
	if st.got.Code == 2 {
		for stem := range s.files {
			if inScope(stem) && (s.entangled(st.who, stem) || s.insideABlock(st.who, stem, pending)) {
				s.counts["handrail commit could not part common lines"]++
				return
			}
		}
		s.fault(st.stem, "false refusal: %s shares no line with another: %+v", st.who, st.got)
		return
	}
	for _, c := range changes(s.head, s.work) {
		// After half of a rename is committed, HEAD has a line twice, and the oracle cannot tell which one is meant.
		if inScope(c.stem) && slices.Contains(pending, c) && s.surelyBy(st.who, c) && len(namesOf(c.stem, s.head)) < 2 {
			s.fault(c.stem, "own line left: %s did not commit %q: %+v", st.who, c.text, st.got)
			return
		}
	}
	if st.got.Code == 1 {
		s.counts["handrail commit found nothing"]++
	} else if st.got.Code != 0 {
		s.fault(st.stem, "handrail commit by %s: %+v", st.who, st.got)
	}
}

// insideABlock reports whether a line of who's lies between two of another's, with nothing between that the last round found committed.
func (s *soak) insideABlock(who, stem string, pending []change) bool {
	for _, name := range namesOf(stem, s.work) {
		above, enclosing := map[string]bool{}, map[string]bool{}
		for line := range strings.Lines(s.work[name]) {
			t := s.typed[change{"+" + strings.TrimSuffix(line, "\n"), stem}]
			switch {
			case t == nil || !slices.Contains(pending, change{"+" + strings.TrimSuffix(line, "\n"), stem}) && t.committed:
				clear(above)
				clear(enclosing)
			case t.doubt != "" && enclosing[nobody] || enclosing[t.authors[0]]:
				return true
			case t.authors[0] == who && t.doubt == "":
				maps.Copy(enclosing, above)
			case t.doubt != "":
				above[nobody] = true
			default:
				above[t.authors[0]] = true
			}
		}
	}
	return false
}

func (s *soak) judgeDiff(st *step) {
	if st.got.Code == 2 {
		s.counts["handrail diff could not part the changes"]++
		return
	} else if st.got.Code != 0 && (st.got.Code != 1 || st.got.Stdout != "") {
		s.fault("", "handrail diff by %s: %+v", st.who, st.got)
		return
	}
	scratch := s.repo.With("GIT_INDEX_FILE=" + s.repo.Home + "/index")
	scratch.Git("-c", "core.hooksPath=/dev/null", "read-tree", "HEAD")
	if got := scratch.Feed(st.got.Stdout, "git", "-c", "core.hooksPath=/dev/null", "apply", "--cached", "--allow-empty"); got.Code != 0 {
		s.fault("", "the patch of %s does not apply to HEAD: %s%s", st.who, got.Stderr, st.got.Stdout)
		return
	}
	faults := s.faults
	for _, c := range changes(s.head, gitTree(scratch, "--cached")) {
		if s.faults == faults {
			s.judgeCarried(st.who, c, true)
		}
	}
}

// judgeRefusal demands another live agent's change in a plain commit that was not made.
func (s *soak) judgeRefusal(st *step) {
	carried := changes(s.head, s.index)
	if st.kind == "plain, by path" {
		carried = slices.DeleteFunc(changes(s.head, s.work), func(c change) bool { return c.stem != st.stem })
	}
	some := func(has func(*typing, change) bool) bool {
		return slices.ContainsFunc(carried, func(c change) bool { return has(s.typed[c], c) })
	}
	switch {
	case len(carried) == 0 && !strings.Contains(st.got.Stderr, "refus"):
		s.counts["git commit found nothing"]++
	case some(func(t *typing, _ change) bool { return s.anotherLive(st.who, t.authors) }):
		s.counts["git commit refused: another's change"]++
	case some(func(t *typing, _ change) bool { return s.anotherLive(st.who, t.namers) }):
		s.counts["git commit refused: another's call named the file meanwhile"]++
	case some(func(t *typing, c change) bool {
		return (t.doubt != "" || !s.allLive(t.authors)) && s.anotherLive(st.who, slices.Collect(maps.Keys(s.file(c.stem).stagers)))
	}):
		s.counts["git commit refused: another staged a change that may be nobody's"]++
	default:
		s.fault(st.stem, "false refusal: %s would have carried %v: %+v", st.who, carried, st.got)
	}
}

func (s *soak) forgetWhatIsSettled() {
	open := slices.Concat(changes(s.head, s.work), changes(s.head, s.index))
	maps.DeleteFunc(s.files, func(stem string, _ *sharing) bool {
		return !slices.ContainsFunc(open, func(c change) bool { return c.stem == stem })
	})
	if len(open) == 0 {
		s.origin, s.log = s.work, nil
	}
}
