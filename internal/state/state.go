// Package state keeps what handrail remembers between runs. All of it lies
// outside the work tree and is safe to delete.
package state

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
)

// version is a directory, so that releases with other formats can coexist.
const version = "v1"

// Dir is a directory of state. It is created by the first write.
type Dir struct {
	Path string
	mode fs.FileMode
}

// InGit is the state kept in a git directory.
func InGit(gitDir string) Dir {
	return Dir{filepath.Join(gitDir, "handrail", version), 0o777}
}

// Private is state in a git directory that holds users' content. Its name carries its own version.
func Private(gitDir, name string) Dir { return Dir{filepath.Join(gitDir, "handrail", name), 0o700} }

// Scratch is the directory for temporary files, where a kill leaves nothing to git add.
func Scratch(gitDir string) string {
	dir := InGit(gitDir).Sub("tmp")
	dir.Prune()
	return dir.Path
}

// TempDir makes a new directory in Scratch.
func TempDir(gitDir string) (dir string, cleanUp func(), err error) {
	if err = os.MkdirAll(Scratch(gitDir), 0o777); err == nil {
		dir, err = os.MkdirTemp(Scratch(gitDir), "")
	}
	return dir, func() { debug.Dropped("removing a scratch directory", os.RemoveAll(dir)) }, err
}

// InCache is the user's own state, which belongs to no one repository.
func InCache() Dir {
	cache, err := os.UserCacheDir()
	if err != nil {
		return Dir{filepath.Join(os.TempDir(), fmt.Sprint("handrail-", os.Getuid()), version), 0o700}
	}
	return Dir{filepath.Join(cache, "handrail", version), 0o700}
}

// OfSession is the state of one agent session.
func OfSession(id string) Dir { return Sessions().Sub(Key(id)) }

// FirstTime reports whether a session is meeting something for the first time.
// Where nothing can be remembered, it always is.
func FirstTime(session, what string) bool {
	first, err := OfSession(session).Once(what)
	if debug.Dropped("remembering what a session has met", err); first {
		Sessions().Prune()
	}
	return first || err != nil
}

// Sessions holds every OfSession.
func Sessions() Dir { return InCache().Sub("sessions") }

// Key turns any texts into one file name.
func Key(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:16])
}

// Sub is a directory below d.
func (d Dir) Sub(name string) Dir { return Dir{d.File(name), d.mode} }

// File is the path of an entry of d.
func (d Dir) File(name string) string { return filepath.Join(d.Path, name) }

// Make creates d.
func (d Dir) Make() error { return os.MkdirAll(d.Path, d.mode) }

// Has reports whether the entry exists.
func (d Dir) Has(name string) bool { return files.Exists(d.File(name)) }

// Remove deletes an entry, if it can.
func (d Dir) Remove(name string) { debug.Dropped("removing state", os.RemoveAll(d.File(name))) }

// Names lists the entries.
func (d Dir) Names() (names []string) {
	entries, _ := os.ReadDir(d.Path)
	for _, entry := range entries {
		if !strings.HasPrefix(entry.Name(), ".") {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Once creates an empty entry. Of all who race to, one is told it was first.
func (d Dir) Once(name string) (first bool, err error) {
	if err := d.Make(); err != nil {
		return false, err
	}
	file, err := os.OpenFile(d.File(name), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, file.Close()
}

// Due reports whether period has passed since it last said so for this name.
// Where nothing can be remembered, it is always due.
func (d Dir) Due(name string, period time.Duration) bool {
	recent := func() bool {
		info, err := os.Stat(d.File(name))
		return err == nil && time.Since(info.ModTime()).Abs() < period
	}
	if recent() {
		return false
	}
	if unlock, err := d.Lock(".due", time.Second); err == nil {
		defer unlock()
	}
	if recent() {
		return false
	}
	debug.Dropped("noting a time", files.Write(d.File(name), nil))
	return true
}

// ErrCorrupt is wrapped by the error for an entry that does not parse.
var ErrCorrupt = errors.New("corrupt state")

// Load decodes an entry into value, and reports whether there was one.
func (d Dir) Load(name string, value any) (bool, error) {
	content, err := os.ReadFile(d.File(name))
	if files.Absent(err) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	if err := json.Unmarshal(content, value); err != nil {
		return false, fmt.Errorf("ignoring %w in %s: %w", ErrCorrupt, d.File(name), err)
	}
	return true, nil
}

// Save atomically stores value as an entry.
func (d Dir) Save(name string, value any) error {
	content, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return d.Write(name, content)
}

// Write atomically stores bytes as an entry.
func (d Dir) Write(name string, content []byte) error {
	if err := d.Make(); err != nil {
		return err
	}
	return files.Write(d.File(name), content)
}

// ErrBusy is wrapped by the error for a lock that stayed taken.
var ErrBusy = errors.New("still locked")

// Lock takes a lock that ends with this process at the latest. It waits
// for as long as the queue moves, which the time of the lock's file shows.
func (d Dir) Lock(name string, wait time.Duration) (unlock func(), err error) {
	if err := d.Make(); err != nil {
		return nil, err
	}
	lock, since := flock.New(d.File(name), flock.SetPermissions(0o666)), time.Now()
	// Asking ever less often leaves the processor to the holder.
	for tries := 0; ; tries++ {
		if got, err := lock.TryLock(); err != nil {
			return nil, err
		} else if got && tries == 0 {
			break
		} else if now := time.Now(); got {
			_ = os.Chtimes(d.File(name), now, now) // if this fails, the others only give up sooner
			break
		}
		if time.Since(since) > wait {
			info, err := os.Stat(d.File(name))
			if err != nil || time.Since(info.ModTime()).Abs() > wait {
				return nil, fmt.Errorf("%s is %w after %s", d.File(name), ErrBusy, wait)
			}
		}
		time.Sleep(min(2*time.Millisecond+time.Since(since)/16, 50*time.Millisecond))
	}
	return func() { _ = lock.Unlock() }, nil
}

// Prune removes, at most once a day, the entries unchanged for two weeks.
func (d Dir) Prune() {
	const day = 24 * time.Hour
	if !files.Exists(d.Path) || !d.Due(".pruned", day) {
		return
	}
	entries, _ := os.ReadDir(d.Path)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && entry.Name() != ".due" && time.Since(info.ModTime()) > 14*day {
			d.Remove(entry.Name())
		}
	}
}

// Overflow saves what did not fit in a message, and returns the file's path.
func Overflow(content string) (string, error) {
	dir := InCache().Sub("overflow")
	if err := dir.Make(); err != nil {
		return "", err
	}
	dir.Prune()
	return dir.File(Key(content)), files.Write(dir.File(Key(content)), []byte(content))
}
