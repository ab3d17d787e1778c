package journal

import (
	"context"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/text"
)

// mostUntracked is how many new files one observation keeps the content of. Tests lower it.
var mostUntracked = 1000

// sighting is one file as an observation finds it.
type sighting struct {
	weave.File
	version weave.Version
	// open has the calls that may have written it.
	open []*call
}

// observe records how the files differ from their last versions, as the work of the open
// calls. Unless all is set, it passes over a file with no history that no call may have written.
func (u *update) observe(paths []string, all bool) error {
	slices.Sort(paths)
	var found []sighting
	var wereClean []string
	untracked := 0
	for _, path := range slices.Compact(paths) {
		s, absolute := sighting{}, u.repo.Path(path)
		s.open = slices.DeleteFunc(slices.Clone(u.calls), func(c *call) bool { return !c.covers(path, absolute) })
		h := u.history(path)
		hold := true
		if h == nil && u.scanned != nil && u.scanned.changes[path].Status == '?' {
			untracked++
			hold = untracked <= mostUntracked
		}
		if h == nil && len(s.open) == 0 && (!all || !hold) {
			continue
		}
		var err error
		if s.File, err = u.asRecorded(path, hold); err != nil {
			debug.Dropped("reading a changed file", err)
			continue
		}
		if s.version = s.Version(); h != nil && slices.Equal(h.Current(), s.version) {
			// A reset makes committed lines uncommitted without touching the file.
			if u.settle(path); u.scanned != nil && u.scanned.changes[path].Path != "" && h.HasCommitted() {
				head, err := u.inGit(path, u.scanned.changes[path].Old())
				if debug.Dropped("reading HEAD's copy", err); err == nil && (h.From == nil || head.Mode != "") {
					h.Compare(head.Version(), s.version)
				}
			}
			continue
		}
		// Nothing is recorded of a clean file, so it may have changed with HEAD since its last version.
		if slices.ContainsFunc(s.open, func(c *call) bool { return c.Scans && (h == nil || h.Changed < c.Scanned) }) && !u.wasDirty(path) {
			wereClean = append(wereClean, path)
		}
		found = append(found, s)
	}
	// A new file may be a known one under another name, also if no call made it.
	if u.scanned != nil && slices.ContainsFunc(found, func(s sighting) bool { return s.Mode == "" && u.history(s.Path) != nil }) {
		for _, s := range found {
			if c := u.scanned.changes[s.Path]; c.Path != "" && c.OldBlob == "" && u.history(s.Path) == nil && !slices.Contains(wereClean, s.Path) {
				wereClean = append(wereClean, s.Path)
			}
		}
	}
	if err := u.startAtHead(wereClean); err != nil {
		return err
	}
	renamed := u.followRenames(found)
	var suspects []suspect
	for _, s := range found {
		a := attribution{open: s.open, after: s.version}
		for _, c := range s.open {
			// A file tool writes once: if that has been seen, what follows is another's.
			if spent := !c.Opaque && !c.ending && c.Touched[name{s.Path}]; !spent && c.names(s.Path, u.repo.Path(s.Path)) {
				w := newWitness(c)
				w.seen, a.named = c.Touched[name{s.Path}], append(a.named, w)
			}
		}
		var permissions fs.FileMode
		if h := u.history(s.Path); h != nil {
			a.before, permissions = h.Current(), h.Permissions
		} else if slices.ContainsFunc(s.open, func(c *call) bool { return c.Scans }) { // one of too many to hold
			u.record(weave.File{Path: s.Path, Mode: s.Mode, Digest: "unknown"}, nil, false)
		}
		if u.record(s.File, a.attribute, true); a.before != nil && !renamed[s.Path] {
			suspects = append(suspects, suspect{s.File, a, permissions})
		}
	}
	debug.Dropped("looking for wiped work", u.findWipes(suspects))
	for _, s := range found {
		u.settle(s.Path)
	}
	return nil
}

// settle notes that a file is committed, if this update's scan found it clean and it has not changed since.
func (u *update) settle(path string) {
	if u.scanned == nil || !u.scanned.cleaned[path] {
		return
	}
	if info, err := os.Lstat(u.repo.Path(path)); err == nil && info.ModTime().UnixNano() < u.scanned.began-int64(tick) {
		if h := u.history(path); h != nil {
			h.Settle()
		}
	}
}

// record makes f its path's current version. The first is nobody's.
func (u *update) record(f weave.File, attribute func([]weave.Change), save bool) {
	h, likely := u.history(f.Path), false
	if h == nil {
		h = &history{Path: name{f.Path}, Weave: weave.New(f.Version())}
		u.histories[f.Path] = h
	} else {
		authors := map[weave.Author]bool{}
		for _, change := range h.Record(f.Version(), u.now, attribute) {
			for _, by := range slices.Concat(change.OldBy, change.NewBy) {
				authors[by] = true
			}
		}
		if len(authors) == 0 {
			return
		}
		for by := range authors {
			debug.Log("recorded", "path", f.Path, "by", by.Session, "likely", by.Likely, "git", by.Git, "formatter", by.Formatter)
			u.credit(by.Call, f.Path, by.Sure())
			likely = by.Likely && len(authors) == 1
		}
		if h.Forget(u.now - int64(keepFor)); save {
			u.markDirty(f.Path)
		}
	}
	if info, err := os.Lstat(u.repo.Path(f.Path)); err == nil && save {
		h.Permissions = info.Mode().Perm()
	}
	if h.Changed = u.now; save && f.Mode != "" && f.Digest == "" {
		u.saves = append(u.saves, version{h, f.Content, likely})
	}
}

// startAtHead makes HEAD's the current version of each path.
func (u *update) startAtHead(paths []string) error {
	entries, err := u.repo.Entries(u.ctx, "HEAD", paths)
	for _, path := range paths {
		if err != nil {
			return err
		}
		var f weave.File
		if f, err = u.inGit(path, entries[path]); err == nil {
			u.record(f, weave.All(weave.Author{Git: true}), false)
		}
	}
	return err
}

// startFrom finds what the files were before a call that had no before-event:
// the host's original text, else the last version, else HEAD's.
func (u *update) startFrom(paths []string, original *string, c *call) error {
	if original != nil && len(paths) == 1 {
		f, err := u.onDisk(paths[0], true)
		h, before := u.history(paths[0]), diff.Letters(*original)
		after := diff.Letters(f.Content)
		// The text must fit what is there, and not take back what is recorded.
		if err == nil && f.Mode != "" && (h == nil || !slices.Equal(h.Current(), f.Version())) &&
			slices.ContainsFunc(newWitness(c).texts, func(text string) bool { return strings.Contains(before, text) != strings.Contains(after, text) }) {
			f.Content = diff.KeepLineEnds(f.Content, text.LF(*original))
			u.record(f, weave.All(weave.Author{}), true)
			c.Started = u.now + 1
			u.now++
		}
	}
	return u.startAtHead(slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return u.history(path) != nil }))
}

// followRenames gives each new file the history of the deleted one that it most resembles.
// It returns the deleted files that live on under another name.
func (u *update) followRenames(found []sighting) (renamed map[string]bool) {
	const mostCompared = 200
	renamed = map[string]bool{}
	var gone []*history
	var contents []string
	for _, s := range found {
		if h := u.history(s.Path); h != nil && s.Mode == "" && h.Current().Exists() {
			gone, contents = append(gone, h), append(contents, h.Current().Body())
		}
	}
	for _, s := range found {
		h := u.history(s.Path)
		if len(gone) == 0 || h == nil || s.Mode == "" || s.version.Body() == "" {
			continue
		}
		at := slices.Index(contents, s.version.Body())
		// Git undoing a rename takes the work in the file with it.
		byGit := slices.ContainsFunc(s.open, func(c *call) bool { return c.Effects.ByGit }) || u.scanned != nil && u.scanned.cleaned[s.Path]
		if h.Current().Exists() {
			if at >= 0 {
				renamed[gone[at].Path.path] = !byGit
			}
			continue
		}
		if at < 0 && len(gone) <= mostCompared {
			at = diff.MostSimilar(s.version.Body(), contents)
		}
		if at >= 0 {
			renamed[gone[at].Path.path] = !byGit
		}
		// A rename that was stashed comes back to its own history.
		if at >= 0 && !slices.Contains(h.From, gone[at].Path) {
			h.From = append([]name{gone[at].Path}, gone[at].From...)
			h.Weave, _ = weave.Decode(string(gone[at].Encode(nil))) // a copy
		}
	}
	return renamed
}

// unignored leaves out the files that git ignores.
func (u *update) unignored(names []name) (paths []string) {
	var fresh []string
	for _, n := range names {
		if paths = append(paths, n.path); u.history(n.path) == nil {
			fresh = append(fresh, n.path)
		}
	}
	ignored, err := u.repo.Ignored(u.ctx, fresh...)
	debug.Dropped("asking what git ignores", err)
	return slices.DeleteFunc(paths, func(path string) bool { return ignored[path] })
}

// Format has write put our formatter's work on a file, so that its lines stay their writers'.
func (j *Journal) Format(ctx context.Context, path string, write func() error) error {
	if !j.Knows(path) {
		return write()
	}
	return j.consult(ctx, func(u *update) error {
		debug.Dropped("recording a file before it is formatted", u.observe([]string{path}, false))
		by := weave.Author{Formatter: true}
		if err := write(); err != nil {
			return err
		} else if j.Me.Agent() {
			by.Session = j.Me.Key()
		}
		u.now++
		if f, err := u.onDisk(path, true); err == nil {
			u.record(f, weave.All(by), true)
		}
		return nil
	})
}
