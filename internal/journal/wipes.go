package journal

import (
	"cmp"
	"fmt"
	"io/fs"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

// wipe is the uncommitted work that one call, or no one known, removed.
type wipe struct {
	// By is the session that did it or, if that is not known, During has those that had a call open. Calls are theirs.
	By     string   `json:"by,omitempty"`
	Calls  []string `json:"calls,omitempty"`
	During []string `json:"during,omitempty"`
	Files  []wiped  `json:"files"`

	id string
	// meant is set if By named the files or ran a command that destroys, and so should hear of it.
	meant bool
}

// wiped is one file's part of a wipe.
type wiped struct {
	Path name  `json:"path"`
	Time int64 `json:"time"`
	// Victims are the sessions whose work it was; "" is no one known.
	Victims []string `json:"victims"`
	// Whole is After with that work back in it, which cannot be done while the file has a line with the letters of one in Clash.
	Before copied   `json:"before"`
	After  copied   `json:"after"`
	Whole  copied   `json:"whole"`
	Clash  []string `json:"clash,omitempty"`
	// Replaced is set if After is another text altogether, which Whole would replace in turn.
	Replaced bool `json:"replaced,omitempty"`
	// Permissions are Before's.
	Permissions fs.FileMode `json:"permissions,omitempty"`
	// Staged is set, in place of those, for a version that only the index had, on top of HEAD's Base.
	Staged git.Entry `json:"staged,omitzero"`
	Base   git.Entry `json:"base,omitzero"`
}

// copied is a file as a wipe keeps it.
type copied struct {
	Mode string `json:"mode,omitempty"`
	// Entry holds the content, unless that was too large and Digest stands for it.
	Entry  string `json:"entry,omitempty"`
	Digest string `json:"digest,omitempty"`

	content string
}

func copyOf(f weave.File) copied { return copied{Mode: f.Mode, Digest: f.Digest, content: f.Content} }

func (j *Journal) wipeDir(id string) state.Dir { return j.dir.Sub("wipes").Sub(id) }

// suspect is a file that has just been recorded as changed.
type suspect struct {
	weave.File
	attribution
	// permissions are those that it had before.
	permissions fs.FileMode
}

// destroyer is the open call that is of a kind to throw this file's work away, if there is one.
func (a attribution) destroyer() *call {
	return sole(slices.DeleteFunc(slices.Clone(a.open), func(c *call) bool {
		anywhere := c.Effects.ByGit || c.Effects.RemovesUnnamed || len(c.Effects.Paths)+len(c.Effects.Patterns) == 0
		return !c.Destroys || !anywhere && !slices.ContainsFunc(a.named, func(w *witness) bool { return w.call == c })
	}))
}

// spared is true for an edit that quotes what it replaces, for a new spelling of the same words, and for a session's change to its own lines.
func (a attribution) spared(by, writer weave.Author, old string, instead []string) bool {
	letters := diff.Letters(old)
	if letters != "" && slices.ContainsFunc(instead, func(line string) bool { return diff.Letters(line) == letters }) {
		return true
	}
	at := slices.IndexFunc(a.named, func(w *witness) bool { return w.ID == by.Call })
	if at < 0 || !by.Sure() || by.Git || a.named[at].Destroys {
		return false
	}
	w := a.named[at]
	if by.Session == writer.Session || !w.Opaque && w.replaces && !w.nearly || w.Opaque && (w.explains(letters) > 0 || len(letters) > 1 && strings.Contains(w.Command, letters)) {
		return true
	}
	// A command such as sed quotes only the part of the line that it changes.
	return w.Opaque && slices.ContainsFunc(instead, func(line string) bool {
		gone, came := diff.Middle(letters, diff.Letters(line))
		return len(gone) < len(letters) && strings.Contains(w.Command, gone) && !strings.Contains(w.Command, diff.Letters(line)) && strings.Contains(w.Command, came)
	})
}

// findWipes asks git about the changes that may have removed uncommitted work, and keeps those that did.
func (u *update) findWipes(suspects []suspect) error {
	if slices.ContainsFunc(u.calls, func(c *call) bool { return c.Hides }) {
		return nil
	}
	var paths []string
	suspects = slices.DeleteFunc(suspects, func(s suspect) bool {
		emptied := u.scanned != nil && u.scanned.cleaned[s.Path] || s.destroyer() != nil && u.wasDirty(s.Path)
		if !emptied && !u.history(s.Path).Suspects(u.now, s.spared) {
			return true
		}
		paths = append(paths, s.Path)
		return false
	})
	entries, err := u.repo.Entries(u.ctx, "HEAD", paths)
	for _, s := range suspects {
		var head weave.File
		if err == nil {
			head, err = u.inGit(s.Path, entries[s.Path])
		}
		if err != nil {
			return err
		}
		loss := u.history(s.Path).Compare(head.Version(), s.after).Lost(u.now, s.spared)
		before := u.Join(s.Path, s.before)
		if loss.Victims == nil || before.Digest != "" && s.Mode != "" {
			continue
		}
		file := wiped{Path: name{s.Path}, Time: u.now, Before: copyOf(before), After: copyOf(s.File), Whole: copyOf(before), Clash: lettersByLine(loss.Clash.Text()), Replaced: loss.Replaced, Permissions: s.permissions}
		if !loss.Whole.Same(s.before) {
			file.Whole = copyOf(u.Join(s.Path, loss.Whole, before, s.File))
		}
		for _, victim := range loss.Victims {
			file.Victims = append(file.Victims, victim.Session)
		}
		by := s.destroyer()
		if at := slices.IndexFunc(s.open, func(c *call) bool { return c.ID == loss.By.Call }); at >= 0 && loss.By.Session != "" && (by == nil || loss.By.Sure()) {
			by = s.open[at]
		}
		w := u.wipeBy(by, s.open)
		// A session needs no word about a file that its own generator made.
		generated := by != nil && loss.Creator.Likely && loss.Creator.Session == by.Session &&
			!slices.ContainsFunc(loss.Victims, func(victim weave.Author) bool { return victim.Sure() && victim.Session != by.Session })
		w.Files, w.meant = append(w.Files, file), w.meant || by != nil && (by == s.destroyer() || loss.By.Sure()) && !generated
	}
	return err
}

// wipeBy is the one wipe of a call, or of no one known in this update.
func (u *update) wipeBy(by *call, open []*call) *wipe {
	id := state.Key(fmt.Sprint(u.now))[:8]
	if by != nil {
		id = state.Key(by.ID, fmt.Sprint(by.Started))[:8]
	}
	if u.wipes[id] == nil {
		w, _ := load[wipe](u.Journal, u.wipeDir(id), "wipe")
		if w.id, u.wipes[id] = id, &w; by != nil {
			w.By, w.Calls = by.Session, []string{by.ID}
		}
	}
	for _, c := range open {
		if w := u.wipes[id]; by == nil && c.Opaque && !c.Passed && !slices.Contains(w.During, c.Session) {
			w.During, w.Calls = append(w.During, c.Session), append(w.Calls, c.ID)
		}
	}
	return u.wipes[id]
}

// findUnstaged keeps the versions that only the index had, if a call has put HEAD's in their place. They stay among git's objects.
func (u *update) findUnstaged(c *call, after *scan) error {
	var lost []git.Change
	var paths []string
	for n := range c.Staged {
		if after != nil && after.changes[n.path].New() == after.changes[n.path].Old() {
			paths = append(paths, n.path)
		}
	}
	head, err := u.repo.Entries(u.ctx, "HEAD", paths)
	for _, path := range paths {
		if staged := c.Staged[name{path}]; err == nil && staged != head[path] {
			lost = append(lost, git.Change{Path: path, OldMode: head[path].Mode, OldBlob: head[path].Blob, Mode: staged.Mode, Blob: staged.Blob})
		}
	}
	views, viewsErr := u.views(lost, Index, false)
	for _, v := range views {
		file := wiped{Path: name{v.Path}, Time: u.now, Staged: v.New(), Base: v.Old(), Victims: []string{""}}
		for i, owner := range v.Owners() {
			file.Victims = append(file.Victims[:i], owner.Key())
		}
		w := u.wipeBy(c, nil)
		w.Files, w.meant = append(w.Files, file), true
	}
	return cmp.Or(err, viewsErr)
}

// saveWipes stores the copies, then the wipe, and then a note for each session that should hear of it.
func (u *update) saveWipes() (err error) {
	for id, w := range u.wipes {
		dir, told := u.wipeDir(id), map[string]bool{}
		for i := range w.Files {
			f, stored := &w.Files[i], map[string]string{}
			for n, c := range []*copied{&f.Before, &f.After, &f.Whole} {
				if c.Entry != "" || c.Mode == "" || c.Digest != "" {
					continue
				}
				if c.Entry = stored[c.content]; c.Entry == "" && !u.makeRoom(len(c.content)) {
					c.Digest = "unknown"
				} else if c.Entry == "" {
					c.Entry = fmt.Sprint(i, [...]string{".before", ".after", ".whole"}[n])
					stored[c.content], err = c.Entry, cmp.Or(err, dir.Write(c.Entry, []byte(c.content)))
				}
			}
			for _, victim := range f.Victims {
				if victim = u.Owner(victim).Key(); victim != w.By && w.meant {
					told[w.By] = true
				}
				if victim != w.By && (w.By != "" || w.During != nil && !slices.Contains(w.During, victim)) {
					told[victim] = true
				}
			}
		}
		debug.Log("wipe", "id", id, "by", w.By, "files", len(w.Files))
		err = cmp.Or(err, dir.Save("wipe", w))
		for key := range told {
			if m := u.member(key); m != nil && m.Agent() {
				err = cmp.Or(err, u.inbox(key).Write(id, nil))
			}
		}
	}
	clear(u.wipes)
	return err
}

func (j *Journal) inbox(key string) state.Dir { return j.dir.Sub("inbox").Sub(state.Key(key)) }
