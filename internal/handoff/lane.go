// Package handoff passes work from one session to the next: it writes and
// publishes a lane's handoff, and makes and verifies an issue's note.
package handoff

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/lock"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/state"
)

const lockPatience = 30 * time.Second

// Problem is what stopped a handoff, or is wrong with a note.
type Problem string

// The problems of a lane, in the order in which they can arise.
const (
	NotCloned    Problem = "not cloned"
	InProgress   Problem = "operation in progress"
	Detached     Problem = "detached HEAD"
	DigestMoved  Problem = "digest moved"
	OthersStaged Problem = "other files staged"
	NotCommitted Problem = "not committed"
	NotPushed    Problem = "not pushed"
	Unconfirmed  Problem = "unconfirmed"
)

// Error is a problem that the caller can act on, and the details that it has.
type Error struct {
	Problem                   Problem
	Operation, Digest, Commit string
	Paths                     []string
	Cause                     error
}

func (e *Error) Error() string { return fmt.Sprint(e.Problem, ": ", e.Cause) }

// The causes that keep a lane from catching up with its remote.
var (
	ErrOvertaken    = errors.New("someone else has published a newer version of it")
	ErrOtherCommits = errors.New("the branch has unpushed commits that are not this lane's handoffs")
)

// Lane is where one line of work keeps its handoff: in the shared checkout, or in a clone of its own.
type Lane struct {
	Name string
	Repo *git.Repo
	// Path is the handoff's, in Repo.
	Path string
	// Target is known once Refresh or Write has been called.
	Target git.Target

	checkout *git.Repo
	// url is set if Repo is the lane's own clone.
	url  string
	lock lock.Lock
}

// ValidName reports whether a lane or an issue may be so named: it must be one path element.
func ValidName(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.EqualFold(name, ".git") && !strings.ContainsAny(name, `/\`) &&
		!strings.ContainsFunc(name, unicode.IsControl) && strings.TrimSpace(name) == name
}

// NewLane returns the lane with a valid name. It starts no process.
func NewLane(checkout *git.Repo, config settings.Settings, name string, me session.Session) *Lane {
	checkout = checkout.WithIndex("")
	l := &Lane{Name: name, Repo: checkout, checkout: checkout, url: config.Handoff.Repo}
	l.Path = path.Clean(strings.ReplaceAll(config.Handoff.Path, "{lane}", name))
	lockName := "write-handoff"
	if l.url != "" {
		l.Repo = git.Open(state.InGit(checkout.CommonDir()).Sub("lanes").Sub(state.Key(l.url)[:8]).File(name))
		lockName += "/" + name
	}
	l.lock = lock.New(checkout.CommonDir(), lockName, me)
	return l
}

// File is the handoff's absolute path.
func (l *Lane) File() string { return l.Repo.Path(l.Path) }

// Refreshed says how far a lane could be brought up to date.
type Refreshed struct {
	// Kept is the ref that holds an unpublished handoff, if that gave way to a newer one.
	Kept string
	// Stale is why the handoff may not be current. It can still be written, and will not be published over a newer one.
	Stale error
}

// Refresh brings the handoff up to date, and creates an empty one if there is none.
func (l *Lane) Refresh(ctx context.Context) (r Refreshed, err error) {
	release, err := l.lock.Borrow(lockPatience)
	if err != nil {
		return r, err
	}
	defer release()
	if err := l.prepare(ctx); err != nil {
		return r, err
	}
	var tip string
	if tip, r.Stale = l.catchUp(ctx); errors.Is(r.Stale, ErrOvertaken) {
		r.Kept, r.Stale = l.yield(ctx, tip)
	}
	debug.Log("lane refreshed", "lane", l.Name, "tip", tip, "kept", r.Kept, "stale", r.Stale)
	if files.Exists(l.File()) {
		return r, nil
	}
	return r, l.replace(nil, nil)
}

// prepare clones the lane's repository if need be, and refuses one that cannot take a commit.
func (l *Lane) prepare(ctx context.Context) error {
	if l.url != "" {
		if err := l.clone(ctx); err != nil {
			return err
		}
	}
	op, err := l.Repo.Operation(ctx)
	if err != nil {
		return err
	} else if op.Verb != "" {
		return &Error{Problem: InProgress, Operation: op.Verb}
	}
	branch, err := l.Repo.Branch(ctx)
	if err != nil {
		return err
	} else if branch == "" {
		return &Error{Problem: Detached}
	}
	l.Target, err = l.Repo.Target(ctx, branch)
	return err
}

// clone makes the lane's clone appear whole or not at all.
func (l *Lane) clone(ctx context.Context) error {
	identity, err := l.checkout.Identity(ctx)
	if l.Repo = l.Repo.WithEnv(identity...); err != nil || files.Exists(l.Repo.Dir) {
		return err
	}
	dir, cleanUp, err := state.TempDir(l.checkout.CommonDir())
	if err != nil {
		return err
	}
	defer cleanUp()
	unfinished := filepath.Join(dir, "clone")
	if err := l.checkout.WithEnv(identity...).Clone(ctx, l.url, unfinished); err != nil {
		return &Error{Problem: NotCloned, Cause: err}
	}
	if err := os.MkdirAll(filepath.Dir(l.Repo.Top), 0o777); err != nil {
		return err
	}
	return os.Rename(unfinished, l.Repo.Top)
}

func (l *Lane) replace(old, next []byte) error {
	if err := os.MkdirAll(filepath.Dir(l.File()), 0o777); err != nil {
		return err
	}
	return files.Replace(l.File(), old, next, state.Scratch(l.Repo.Dir))
}
