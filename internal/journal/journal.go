// Package journal records what each session changed in a work tree, as content,
// and works out from that who owns which lines. docs/journal.md has its rules and its format.
package journal

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/state"
)

// format names the journal's directory, so that releases with other formats can coexist.
const format = "journal-1"

// lockWait is how long one holder may take before those behind it give up.
const lockWait = 20 * time.Second

// Journal is one work tree's record, as one session sees it. It is not safe for concurrent use.
type Journal struct {
	// Me is the caller.
	Me session.Session

	repo *git.Repo
	dir  state.Dir
	warn func(error)
	// idle is guard.idle, once it has been needed.
	idle    *time.Duration
	members map[string]*member
	legacy  *legacy
	staging map[name]claim
}

// Open returns a work tree's journal. warn hears, once for each session, of what had to be passed over.
func Open(repo *git.Repo, me session.Session, warn func(error)) *Journal {
	return &Journal{Me: me, repo: repo, dir: state.Private(repo.Dir, format), warn: warn, members: map[string]*member{}}
}

// Exists reports whether any hook feeds the journal, or fed the ledger before it.
func (j *Journal) Exists() bool { return files.Exists(j.dir.Path) || files.Exists(j.ledger().Path) }

// Start makes it exist.
func (j *Journal) Start() error {
	if files.Exists(j.dir.Path) {
		return nil
	}
	// The directory above is shared with state that other users of the clone must reach.
	return cmp.Or(state.InGit(j.repo.Dir).Make(), j.dir.Make())
}

// fault reports trouble that must not stop the caller.
func (j *Journal) fault(err error) {
	if debug.Dropped("using the journal", err); err != nil && j.warn != nil {
		if notice := Notice(j.Me, err); notice != nil {
			j.warn(notice)
		}
	}
}

// Notice words trouble with a journal. It is nil if the session has heard of that kind before.
func Notice(me session.Session, err error) error {
	kind := "unwritable"
	switch {
	case errors.Is(err, state.ErrCorrupt):
		kind = "corrupt"
	case errors.Is(err, errFull):
		kind = "full"
	default:
		err = fmt.Errorf("cannot record who wrote what, which is said once: %w", err)
	}
	if !state.FirstTime(cmp.Or(me.ID, me.Key()), "journal-"+kind) {
		return nil
	}
	return err
}

// load reads an entry. A corrupt one is named and then gone.
func load[T any](j *Journal, dir state.Dir, entry string) (value T, found bool) {
	found, err := dir.Load(entry, &value)
	if j.fault(err); errors.Is(err, state.ErrCorrupt) {
		dir.Remove(entry)
		return *new(T), false
	}
	return value, found
}

// Lock keeps others from doing the same job until unlock.
func (j *Journal) Lock(job string, wait time.Duration) (unlock func(), err error) {
	if err := j.Start(); err != nil {
		return nil, err
	}
	return j.dir.Lock("."+job, wait)
}

// Unwritable reports whether an error means that the git directory is read-only for us, as in a sandbox.
func Unwritable(err error) bool {
	return errors.Is(err, os.ErrPermission) || errors.Is(err, syscall.EROFS)
}

// name is a path from the top of the work tree, spelled in JSON so that every byte of it survives.
type name struct{ path string }

func (n name) MarshalText() ([]byte, error) {
	quoted := strconv.Quote(n.path)
	return []byte(quoted[1 : len(quoted)-1]), nil
}

func (n *name) UnmarshalText(spelled []byte) (err error) {
	n.path, err = strconv.Unquote(`"` + string(spelled) + `"`)
	return err
}
