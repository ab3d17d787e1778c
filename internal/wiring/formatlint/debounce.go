package formatlint

import (
	"slices"

	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/state"
)

// debt is a file that a whole-project linter has yet to see for this session.
type debt struct {
	Linter string `json:"Linter"`
	Path   string `json:"Path"`
}

func (d debt) key() string { return state.Key(d.Linter, d.Path) }

func (r *run) backlog() state.Dir { return state.OfSession(r.event.Session).Sub("backlog") }

func (r *run) debts() (debts []debt) {
	backlog := r.backlog()
	for _, name := range backlog.Names() {
		var d debt
		if found, err := backlog.Load(name, &d); found {
			debts = append(debts, d)
		} else if err != nil {
			r.note(remark, "", "%v", err)
			backlog.Remove(name)
		}
	}
	return debts
}

// due picks the sweeps to run now. On an agent's edit, a whole-project linter
// that has run lately waits; one that does run also sees what was put off.
func (r *run) due(t *tree, sweeps []*sweep) []*sweep {
	if r.event == nil || r.event.Kind == host.TurnEnd {
		return sweeps
	}
	return slices.DeleteFunc(sweeps, func(s *sweep) bool {
		if s.job.Command.Unit == nil {
			return false
		}
		linter := state.Key(s.job.Identity())
		for _, f := range s.files {
			if d := (debt{linter, f.path}); r.backlog().Save(d.key(), d) != nil {
				return false // what cannot be remembered cannot be put off
			}
		}
		state.Sessions().Prune()
		runs := t.state().Sub("runs")
		runs.Prune()
		if !runs.Due(linter, t.settings.Lint.Debounce.Duration) {
			return true
		}
		for _, d := range r.debts() {
			if d.Linter == linter && !slices.ContainsFunc(s.files, func(f *file) bool { return f.path == d.Path }) {
				if f := r.locate(d.Path); f.offLimits() == "" {
					s.files = append(s.files, f)
				}
			}
		}
		return false
	})
}

// settled strikes a finished sweep's files from the backlog.
func (r *run) settled(s *sweep) {
	if r.event == nil {
		return
	}
	for _, f := range s.files {
		r.backlog().Remove(debt{state.Key(s.job.Identity()), f.path}.key())
	}
}

// catchUp runs what was put off, and nothing else. Each debt gets this one
// try, so that the end of a turn cannot loop.
func (r *run) catchUp() {
	var paths []string
	for _, d := range r.debts() {
		paths = append(paths, d.Path)
		r.backlog().Remove(d.key())
	}
	r.admitAll(paths)
	for _, t := range r.trees {
		r.lintOnDisk(t)
		r.reportUnmoved(t)
	}
}
