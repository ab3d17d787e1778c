package ledger

import (
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// WorkTree is a ledger beside the files that it is about: it makes claims from what happens to them.
type WorkTree struct {
	*Ledger
	repo *git.Repo
}

// Of returns a work tree's ledger.
func Of(repo *git.Repo, me session.Session, warn func(error)) WorkTree {
	return WorkTree{Open(repo.Dir, me, warn), repo}
}

// Evidence says whose a change is.
func (w WorkTree) Evidence(change git.Change) Evidence {
	held, now := w.Claims(change.Path), State{Head: change.OldBlob, Staged: change.Blob}
	if slices.ContainsFunc(held, func(c Claim) bool { return c.Base != now.Head }) {
		now.Modified, now.AtHead = w.modified(change.Path), w.isAt(change.Path, now.Head)
	}
	return Weigh(held, now, w.Owner)
}

// Adopt makes the changes the caller's alone.
func (w WorkTree) Adopt(changes []git.Change) error {
	adopted := map[string]Claim{}
	for _, c := range changes {
		adopted[c.Path] = Claim{Session: w.Me.Key(), Act: Adopted, Base: c.OldBlob, Time: w.modified(c.Path)}
	}
	return w.claim(adopted, func(_ []Claim, claim Claim) []Claim { return []Claim{claim} })
}

func (w WorkTree) claim(claims map[string]Claim, add func([]Claim, Claim) []Claim) error {
	if err := w.Enter(false); err != nil {
		return err
	}
	return w.Update(slices.Collect(maps.Keys(claims)), func(path string, held []Claim) []Claim { return add(held, claims[path]) })
}

// RecordEvent records a session's start or end, or the paths that a tool writes.
func (w WorkTree) RecordEvent(ctx context.Context, kind host.Kind, paths []string) error {
	switch {
	case kind == host.SessionStart:
		return w.Enter(true)
	case kind != host.SessionEnd:
		return w.recordWrites(ctx, paths, kind == host.BeforeTool)
	case w.Exists():
		return w.Leave()
	}
	return nil
}

// RecordGit records a command, run in the directory prefix, that has written the index.
func (w WorkTree) RecordGit(ctx context.Context, command shell.Git, prefix string) error {
	switch {
	case command.Verb == "commit":
		return w.Start()
	case !w.repo.OwnIndex():
		return nil
	case command.Reverts():
		return w.endReverted()
	}
	return w.recordStaging(ctx, command, prefix)
}

func (w WorkTree) recordWrites(ctx context.Context, paths []string, announced bool) (err error) {
	var head map[string]string
	if !announced {
		if head, err = w.repo.Blobs(ctx, "HEAD", paths); err != nil {
			return err
		}
	}
	if err := w.Enter(true); err != nil {
		return err
	}
	return w.Update(paths, func(path string, held []Claim) []Claim {
		if announced {
			return Write(held, Claim{Session: w.Me.Key(), Act: Announced, Time: time.Now().UnixNano()})
		}
		held = Write(held, Claim{Session: w.Me.Key(), Act: Wrote, Base: head[path], Time: w.modified(path)})
		if w.isAt(path, head[path]) {
			return Revert(held, head[path], false)
		}
		return held
	})
}

func (w WorkTree) recordStaging(ctx context.Context, command shell.Git, prefix string) error {
	specs := command.Operands
	if list, fromFile := command.Flags["--pathspec-from-file"]; fromFile {
		content, err := files.Read(files.From(w.repo.Path(prefix), list))
		debug.Dropped("reading --pathspec-from-file", err)
		if specs = strings.FieldsFunc(text.LF(string(content)), func(r rune) bool { return r == '\n' || r == 0 }); len(specs) == 0 {
			return nil
		}
	}
	changes, err := w.repo.Only(prefix, specs).Staged(ctx)
	if err != nil {
		return err
	}
	named := map[string]bool{}
	for _, spec := range specs {
		rel, _ := files.Below(w.repo.Top, files.From(w.repo.Path(prefix), strings.TrimPrefix(spec, ":(literal)")))
		named[path.Clean(rel)] = true
	}
	staged := map[string]Claim{}
	for _, c := range slices.DeleteFunc(changes, func(c git.Change) bool { return c.Status == 'U' }) {
		claim := Claim{Session: w.Me.Key(), Act: Swept, Base: c.OldBlob, Blob: c.Blob, Time: w.modified(c.Path)}
		if named[c.Path] {
			claim.Act = Staged
		}
		staged[c.Path] = claim
	}
	return w.claim(staged, Stage)
}

// endReverted ends the claims on files that git has put back. It reads only
// the claimed files that have been touched.
func (w WorkTree) endReverted() error {
	reverted := map[string]string{}
	for _, path := range w.Paths() {
		modified := w.modified(path)
		for _, c := range w.Claims(path) {
			if (c.Time != modified || modified == 0) && w.isAt(path, c.Base) {
				reverted[path] = c.Base
			}
		}
	}
	if len(reverted) == 0 {
		return nil
	}
	return w.Update(slices.Collect(maps.Keys(reverted)), func(path string, held []Claim) []Claim {
		return Revert(held, reverted[path], true)
	})
}

// modified is 0 for a file that is not there.
func (w WorkTree) modified(path string) int64 {
	if info, err := os.Lstat(w.repo.Path(path)); err == nil {
		return info.ModTime().UnixNano()
	}
	return 0
}

// isAt reports whether the file is the blob, line ends aside; "" is no file.
func (w WorkTree) isAt(path, blob string) bool {
	content, err := files.Read(w.repo.Path(path))
	if err != nil || blob == "" {
		return blob == "" && files.Absent(err)
	}
	return git.IsBlob(content, blob) || git.IsBlob([]byte(text.LF(string(content))), blob)
}
