package journal

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
)

// unannounced is how long before its after-event a call is taken to have begun, if it had no before-event.
const unannounced = 5 * time.Second

// call is a tool's run that may write files, from its before-event to its after-event.
type call struct {
	ID      string `json:"id"`
	Session string `json:"session"`
	Started int64  `json:"started"`
	// Scanned is when the scan before it began.
	Scanned int64 `json:"scanned,omitempty"`
	// Edited has the files that its host says it writes.
	Edited []name `json:"edited,omitempty"`
	// Opaque is set if it may write others, and its input need not show what.
	Opaque bool `json:"opaque,omitempty"`
	// Scans is set if a scan before it and one after show which, and Narrow if those cover only what it names.
	Scans   bool          `json:"scans,omitempty"`
	Narrow  bool          `json:"narrow,omitempty"`
	Effects shell.Effects `json:"effects,omitzero"`
	// Command and Texts are its input, as letters and digits, the texts line by line.
	Command string     `json:"command,omitempty"`
	Texts   [][]string `json:"texts,omitempty"`
	// Touched has the files with changes put down to it: true if surely so.
	Touched map[name]bool `json:"touched,omitempty"`

	// Destroys is set if it is of a kind that throws work away, and Staged then has the versions that only the index held.
	Destroys bool               `json:"destroys,omitempty"`
	Staged   map[name]git.Entry `json:"staged,omitempty"`
	// Hides is set while a hook runner has unstaged work out of the tree.
	Hides bool `json:"hides,omitempty"`
	// Passed is set once its session has gone on to another call: it may have been turned down, or lost its after-event.
	Passed bool `json:"passed,omitempty"`

	ending, changed bool
}

func (j *Journal) calls() state.Dir { return j.dir.Sub("calls") }

func (j *Journal) newCall(event *host.Event, effects shell.Effects) *call {
	c := &call{Session: j.Me.Key(), Started: time.Now().UnixNano(), Opaque: event.Opaque, Effects: effects, Command: diff.Letters(event.Command)}
	for _, path := range event.Edited {
		// A host's list of the files that a command changed takes in git's work too.
		if rel, ours := j.rel(files.Real(path)); ours && (!effects.ByGit || effects.Names(path)) {
			c.Edited = append(c.Edited, name{rel})
		}
	}
	for _, text := range event.Texts {
		if lines := lettersByLine(text); lines != nil && !slices.Contains(event.Edited, files.From(event.Dir, text)) {
			c.Texts = append(c.Texts, lines)
		}
	}
	c.ID = state.Key(c.Session, event.Call)[:16]
	return c
}

// rel is false for a path in the git directory, or in another work tree.
func (j *Journal) rel(path string) (string, bool) {
	rel, _ := files.Below(j.repo.Top, path)
	return rel, files.WorkTreeTop(filepath.Dir(path)) == j.repo.Top && !slices.Contains(strings.Split(rel, "/"), ".git")
}

func (c *call) names(path, absolute string) bool {
	return slices.Contains(c.Edited, name{path}) || c.Effects.Names(absolute)
}

// covers reports whether the call is known to have found the path as the last scan did, or as it was last recorded.
func (c *call) covers(path, absolute string) bool {
	return c.Scans && !c.Narrow || c.names(path, absolute)
}

func (c *call) author() weave.Author {
	return weave.Author{Session: c.Session, Call: c.ID, Git: c.Effects.ByGit}
}

func (j *Journal) readCalls() (calls []*call) {
	for _, entry := range j.calls().Names() {
		if c, found := load[call](j, j.calls(), entry); found && c.ID == entry {
			calls = append(calls, &c)
		}
	}
	return calls
}

// Begin records the files as a tool finds them, and opens its call.
// Before one that destroys, all uncommitted work is saved, however slow that is.
func (j *Journal) Begin(ctx context.Context, event *host.Event, effects shell.Effects, destroys bool) error {
	c := j.newCall(event, effects)
	var found *scan
	if c.Scans = event.Opaque; c.Scans {
		var err error
		c.Destroys, c.Narrow = destroys, !destroys && j.ScansAreSlow()
		if found, err = j.scan(ctx, c); err != nil {
			return err
		} else if destroys {
			c.Staged = found.onlyStaged()
		}
		c.Scanned = c.Started
	}
	return j.update(ctx, func(u *update) error {
		u.disown(func(open *call) bool { return open.ID == c.ID }) // its hook was killed, or the tool was denied
		u.pass(c)
		if err := u.observe(append(u.changedSince(found), u.unignored(c.Edited)...), true); err != nil {
			return err
		}
		c.Started, u.opened = time.Now().UnixNano(), c
		return nil
	})
}

// Cancel ends a call that was refused.
func (j *Journal) Cancel(event *host.Event) { j.calls().Remove(j.newCall(event, shell.Effects{}).ID) }

// Ended is a call that is over.
type Ended struct {
	Started time.Time
	// Written has the files that are surely its work.
	Written []string
}

// End records what a tool has changed.
func (j *Journal) End(ctx context.Context, event *host.Event, effects shell.Effects) (ended Ended, err error) {
	c := j.newCall(event, effects)
	begun, announced := load[call](j, j.calls(), c.ID)
	var found *scan
	switch {
	case !announced && len(c.Edited) == 0:
		return Ended{Started: time.Now().Add(-unannounced)}, nil
	case !announced:
		c.Started, c.Effects = c.Started-int64(unannounced), shell.Effects{ByGit: effects.ByGit}
	case begun.Scans:
		found, err = j.scan(ctx, &begun)
	}
	updateErr := j.update(ctx, func(u *update) error {
		if event.Failed {
			u.disown(func(open *call) bool { return open.ID == c.ID })
			return nil
		}
		reported := c.Edited
		if at := slices.IndexFunc(u.calls, func(open *call) bool { return open.ID == c.ID }); at >= 0 {
			c, u.calls[at].Edited = u.calls[at], append(u.calls[at].Edited, reported...)
		}
		paths := u.unignored(reported)
		if !slices.Contains(u.calls, c) {
			if err := u.startFrom(paths, event.Original, c); err != nil {
				return err
			}
			u.calls = append(u.calls, c)
		}
		c.ending, c.Passed = true, false
		if err := u.observe(append(u.changedSince(found), paths...), true); err != nil {
			return err
		}
		for touched := range c.Touched {
			if c.Effects.Names(u.repo.Path(touched.path)) {
				paths = append(paths, touched.path)
			}
		}
		for _, path := range paths {
			u.claim(path, c, event.Original)
		}
		for touched, sure := range c.Touched {
			if sure {
				ended.Written = append(ended.Written, touched.path)
			}
		}
		ended.Started = time.Unix(0, c.Started)
		u.close(c)
		return u.findUnstaged(c, found)
	})
	return ended, cmp.Or(err, updateErr)
}

// pass marks a session's earlier calls. What a command was given so far is nobody's, until its after-event claims that.
func (u *update) pass(next *call) {
	for _, c := range u.calls {
		if c.Session == next.Session && !c.Passed {
			c.Passed, c.changed = true, true
			u.reassign(c, func(by *weave.Author) {
				if c.Opaque {
					*by = weave.Author{Call: c.ID}
				}
			})
		}
	}
}

// reassign changes the author of each hunk that is put down to a call.
func (u *update) reassign(c *call, change func(*weave.Author)) {
	for touched := range c.Touched {
		if h := u.history(touched.path); h != nil {
			for _, hunk := range h.Hunks() {
				if hunk.Call == c.ID && hunk.Time >= c.Started {
					change(&hunk.Author)
				}
			}
		}
	}
}

// claim gives a call the lines that others' events came upon before it could speak for them.
func (u *update) claim(path string, c *call, original *string) {
	h := u.history(path)
	if h == nil {
		return
	}
	w, had := newWitness(c), map[string]bool{}
	if original != nil {
		for _, line := range lettersByLine(*original) {
			had[line] = true
		}
	}
	// If nothing in the file was put down to it for sure, its input told nothing.
	silent := !c.Touched[name{path}]
	// A whole file's text quotes every line, so once its write is on record, what follows is another's.
	if !silent && !c.Opaque && len(c.Texts) == 1 {
		return
	}
	claimed := h.Claim(c.author(), c.Started, func(by weave.Author, text string, added bool) bool {
		letters := diff.Letters(text)
		return by.Call == c.ID && (silent || c.Opaque) || weave.IsText(text) && w.explains(letters) == quotes && !w.keeps(letters) && (original == nil || had[letters] != added)
	})
	if claimed {
		u.credit(c.ID, path, true)
	}
}

func (u *update) credit(id, path string, sure bool) {
	for _, c := range u.calls {
		if was, touched := c.Touched[name{path}]; c.ID == id && (!touched || sure && !was) {
			if c.Touched == nil {
				c.Touched = map[name]bool{}
			}
			c.Touched[name{path}], c.changed = sure, true
		}
	}
}

func (u *update) close(c *call) {
	u.calls = slices.DeleteFunc(u.calls, func(open *call) bool { return open.ID == c.ID })
	u.Journal.calls().Remove(c.ID)
}

// disown ends calls that will have no after-event. They own nothing.
func (u *update) disown(over func(*call) bool) {
	for _, c := range slices.Clone(u.calls) {
		if over(c) {
			u.reassign(c, func(by *weave.Author) { *by = weave.Author{} })
			u.close(c)
		}
	}
}

func (j *Journal) abandonCalls() error {
	mine := func(c *call) bool { return c.Session == j.Me.Key() }
	if !slices.ContainsFunc(j.readCalls(), mine) {
		return nil
	}
	return j.update(context.Background(), func(u *update) error {
		u.disown(mine)
		return nil
	})
}
