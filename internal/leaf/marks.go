package leaf

import (
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
)

// file is a leaf by its name, and by the file that it really is.
type file struct {
	path, real string
	// version is taken before the file is read, so that no change goes unseen.
	version version
	isDir   bool
}

// version tells one content of a leaf from another, without reading it. A missing file's is zero.
type version struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

func versionOf(info os.FileInfo) version { return version{info.Size(), info.ModTime().UnixNano()} }

func locate(path string) file {
	f := file{path: path, real: files.Real(path)}
	if info, err := os.Stat(f.real); err == nil {
		f.version, f.isDir = versionOf(info), info.IsDir()
	}
	return f
}

// marks hold the version of each leaf that one agent has had. The zero value remembers nothing.
type marks struct{ dir state.Dir }

type status int

const (
	unmarked status = iota
	current
	outdated
)

func (m marks) status(f file) status {
	if m == (marks{}) {
		return unmarked
	}
	var had version
	marked, err := m.dir.Load(state.Key(f.real), &had)
	if errors.Is(err, state.ErrCorrupt) {
		// The first release's marks are blank. One counts as current, and is filled in so that the next change shows.
		marked, had, err = true, f.version, m.dir.Save(state.Key(f.real), f.version)
	}
	debug.Dropped("reading a leaf's mark", err)
	switch {
	case !marked:
		return unmarked
	case had == f.version:
		return current
	}
	return outdated
}

func (m marks) unset(f file) { m.dir.Remove(state.Key(f.real)) }

// set marks the leaf. Of all who race to mark one version, one is told it was first.
func (m marks) set(f file) (first bool, err error) {
	if m == (marks{}) {
		return true, nil
	}
	state.Sessions().Prune()
	unlock, err := m.dir.Lock(".lock", 5*time.Second)
	if err == nil {
		defer unlock()
		// A slow hook must not put an older version over a newer one.
		if had := m.status(f); had == current || had == outdated && locate(f.real).version != f.version {
			return false, nil
		}
		err = m.dir.Save(state.Key(f.real), f.version)
	}
	if err != nil {
		return false, fmt.Errorf("cannot remember what was delivered: %w", err)
	}
	return true, nil
}
