package check

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

func editedOf(session string) state.Dir { return state.OfSession(session).Sub("edited") }

// noteEdited keeps, for the stop, the files that a checker of projects may read, or miss.
func noteEdited(t *tree) {
	for _, f := range t.files {
		if dir, d := editedOf(t.req.Agent.Session), (debt{Path: f.Path}); t.repo != nil && (f.Info == nil || t.planner.IsRead(f.Rel)) && !dir.Has(d.key()) {
			debug.Dropped("noting an edit for the stop", dir.Save(d.key(), d))
		}
	}
}

// takeEdited keeps the files under other names until done, so that a stop that is killed leaves them to the next.
func takeEdited(session string, out *collector) (paths []string, done func()) {
	const taken = "taken-"
	dir := editedOf(session)
	all := debts(dir, out)
	for _, d := range all {
		paths = append(paths, d.Path)
		_ = os.Rename(dir.File(d.key()), dir.File(taken+d.key())) // it may have that name already
	}
	return paths, func() {
		for _, d := range all {
			dir.Remove(taken + d.key())
		}
	}
}

func verdictsOf(t *tree) state.Dir { return t.state().Sub("verdicts") }

func verdictKey(job *tool.Job, s snapshot) string {
	return state.Key(job.ProjectKey(), job.Stamp(), s.key(job.Tool))
}

// recall returns what a checker has said of the same tree.
func recall(t *tree, job *tool.Job, s snapshot) (v tool.Verdict, known bool) {
	known, err := verdictsOf(t).Load(verdictKey(job, s), &v)
	debug.Dropped("reading a verdict", err)
	return v, known
}

func recallSince(t *tree, job *tool.Job, s snapshot, since time.Time) (v tool.Verdict, known bool) {
	if info, err := os.Stat(verdictsOf(t).File(verdictKey(job, s))); err != nil || info.ModTime().Before(since) {
		return v, false
	}
	return recall(t, job, s)
}

func memorize(t *tree, job *tool.Job, s snapshot, v tool.Verdict) {
	// An error with no place may be a dependency's, which can be mended with no change to the tree.
	if !slices.ContainsFunc(v.Findings, func(f report.Finding) bool { return f.Path == "" }) {
		debug.Dropped("keeping a verdict", verdictsOf(t).Save(verdictKey(job, s), v))
		verdictsOf(t).Prune()
	}
}

// held is what last held a session at one kind of moment, for one project.
type held struct {
	Tree     string           `json:"tree"`
	Findings []report.Finding `json:"findings"`
}

// heldOf is in git's directory, which even a sandbox lets a commit write.
func heldOf(t *tree, job *tool.Job) (dir state.Dir, name string) {
	return t.state().Sub("held"), state.Key(t.req.session(), fmt.Sprint(t.req.Agent == nil), job.ProjectKey())
}

// heldBefore returns the findings that have held the session on this very tree.
func heldBefore(t *tree, job *tool.Job, s snapshot) (found []report.Finding, again bool) {
	var last held
	if dir, name := heldOf(t, job); t.req.session() != "" {
		again, _ = dir.Load(name, &last) // what cannot be read holds anew
	}
	if !again || last.Tree != s.key(job.Tool) {
		return nil, false
	}
	return last.Findings, true
}

// hold returns the findings to report. One that has held the session before is left out at a stop,
// and is only advice at a commit: unfinished work must be able to be handed off.
func hold(t *tree, job *tool.Job, s snapshot, found []report.Finding) []report.Finding {
	dir, name := heldOf(t, job)
	if t.req.session() == "" {
		return found
	} else if len(found) == 0 {
		dir.Remove(name)
		return nil
	}
	var last held
	_, _ = dir.Load(name, &last) // what cannot be read holds anew
	fresh, mended := unpaired(found, kindInFile, last.Findings, kindInFile)
	now := held{s.key(job.Tool), found}
	if t.req.Agent != nil && t.req.Agent.Again { // so that going back and forth between two errors comes to an end
		now.Findings = slices.Concat(found, mended)
	}
	err := dir.Save(name, now)
	if debug.Dropped("noting what has held a session", err); err != nil { // then it would hold for ever
		fresh = nil
	}
	dir.Prune()
	switch holds := slices.ContainsFunc(fresh, func(f report.Finding) bool { return !f.Advisory }); {
	case t.req.Agent != nil:
		return fresh
	case holds:
		t.out.notice(report.Notice{Kind: report.Remark, Cause: report.HeldOnce.Skip()})
		return found
	}
	found = slices.Clone(found)
	for i := range found {
		found[i].Advisory = true
	}
	return found
}

func overrunsOf(session string, job *tool.Job) state.Dir {
	return state.OfSession(session).Sub("overruns").Sub(state.Key(job.Tool.Name, job.Dir))
}

// overran counts one, and reports whether the checker now rests.
func overran(session string, job *tool.Job) bool {
	if session != "" {
		debug.Dropped("noting an overrun", overrunsOf(session, job).Write(fmt.Sprint(time.Now().UnixNano()), nil))
	}
	return rests(session, job)
}

func rests(session string, job *tool.Job) bool {
	return session != "" && len(overrunsOf(session, job).Names()) >= 2
}
