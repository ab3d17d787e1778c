// Package lock holds named locks that belong to a session or to one
// invocation, and so can outlive the process that took them.
package lock

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/state"
)

// Holder is a lock's record.
type Holder struct {
	Name    string          `json:"name"`
	Session session.Session `json:"session"`
	Since   time.Time       `json:"since"`
	// Invocation is set if the process is one command, whose descendants share the lock.
	Invocation bool `json:"invocation,omitempty"`
}

// Held is the error for a lock that someone else has.
type Held struct {
	Name string
	// By is nil if the record cannot be read.
	By *Holder
}

func (h *Held) Error() string {
	if h.By == nil {
		return fmt.Sprintf("the lock %q counts as held, because its record is half written", h.Name)
	}
	return fmt.Sprintf("the lock %q is held by %s since %s", h.Name, h.By.Session, h.By.Since.UTC().Format(time.RFC3339))
}

// Lock is one name, as one session sees it.
type Lock struct {
	dir  state.Dir
	name string
	me   session.Session
}

// New returns the lock of that name in a repository's common git directory.
func New(commonDir, name string, me session.Session) Lock {
	return Lock{state.InGit(commonDir).Sub("locks"), name, me}
}

// inspect calls then with the live holder, or nil, while nobody else can change the lock.
func (l Lock) inspect(force bool, then func(holder *Holder) error) error {
	unlock, err := l.dir.Lock(".lock", 30*time.Second)
	if err != nil {
		return err
	}
	defer unlock()
	var holder Holder
	found, err := l.dir.Load(state.Key(l.name), &holder)
	debug.Log("lock", "name", l.name, "found", found, "holder", holder.Session, "force", force, "error", err)
	switch {
	case force:
	case errors.Is(err, state.ErrCorrupt), found && holder.Since.IsZero():
		return &Held{Name: l.name}
	case err != nil:
		return err
	case !found || !holder.Session.Live() || l.me.Succeeds(holder.Session):
	case l.owns(holder):
		return then(&holder)
	default:
		return &Held{l.name, &holder}
	}
	return then(nil)
}

func (l Lock) owns(holder Holder) bool {
	process := holder.Session.Process
	if !holder.Invocation {
		return holder.Session.ID == l.me.ID && process == l.me.Process
	}
	return process.Space == l.me.Process.Space && (process.Pid == os.Getpid() ||
		slices.ContainsFunc(session.Ancestors(), func(p session.Ancestor) bool { return p.Pid == process.Pid }))
}

// Take takes the lock for the session. Its owner may take it again.
func (l Lock) Take() error {
	return l.inspect(false, func(holder *Holder) error {
		if holder == nil {
			holder = &Holder{Name: l.name, Session: l.me, Since: time.Now()}
		}
		holder.Session.Seen = time.Now()
		return l.dir.Save(state.Key(l.name), holder)
	})
}

// Borrow takes the lock for this process and its descendants, waiting for it
// as long as patience. If it was the caller's already, release leaves it so.
func (l Lock) Borrow(patience time.Duration) (release func(), err error) {
	release = func() {}
	for deadline := time.Now().Add(patience); ; time.Sleep(25 * time.Millisecond) {
		err = l.inspect(false, func(holder *Holder) error {
			if holder != nil {
				return nil
			}
			invocation := l.me
			invocation.Process, _ = session.Identify(os.Getpid()) // we do run
			// If it cannot be released, it goes stale as we exit.
			release = func() { debug.Dropped("releasing a lock", Lock{l.dir, l.name, invocation}.Release(false)) }
			return l.dir.Save(state.Key(l.name), Holder{l.name, invocation, time.Now(), true})
		})
		if _, held := errors.AsType[*Held](err); !held || !time.Now().Before(deadline) {
			return release, err
		}
	}
}

// Release frees the lock, unless it is someone else's and force is not set.
func (l Lock) Release(force bool) error {
	return l.inspect(force, func(*Holder) error {
		if err := os.Remove(l.dir.File(state.Key(l.name))); !errors.Is(err, os.ErrNotExist) {
			return err
		}
		return nil
	})
}
