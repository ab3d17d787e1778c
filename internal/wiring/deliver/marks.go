package deliver

import (
	"errors"
	"os"
	"time"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
)

// version tells one content of a leaf from another, without reading it.
type version struct {
	Size     int64 `json:"size"`
	Modified int64 `json:"modified"`
}

func versionOf(info os.FileInfo) version { return version{info.Size(), info.ModTime().UnixNano()} }

func locate(path string) found {
	l := found{path: path, real: files.Real(path)}
	if info, err := os.Stat(l.real); err == nil {
		l.version = versionOf(info)
	}
	return l
}

// marks hold the version of each leaf that one agent has had.
type marks struct {
	dir state.Dir
	log *term.Printer
}

// load returns the version that the agent has had. A blank mark names none, and counts as current.
func (m marks) load(l found) (had version, marked, blank bool) {
	marked, err := m.dir.Load(state.Key(l.real), &had)
	if errors.Is(err, state.ErrCorrupt) {
		return l.version, true, true
	}
	return had, marked, false
}

// current reports whether the agent has had the leaf as it is now.
func (m marks) current(l found) bool {
	had, marked, blank := m.load(l)
	if blank {
		m.set(l) // so that the next change shows
	}
	return marked && had == l.version
}

// outdated reports whether the agent has had another version of the leaf.
func (m marks) outdated(l found) bool {
	had, marked, _ := m.load(l)
	return marked && had != l.version
}

// beforeEdit keeps an agent's own edit from hiding a change that it has not seen.
func (m marks) beforeEdit(l found) {
	if m.outdated(l) {
		m.dir.Remove(state.Key(l.real))
	}
}

// afterEdit keeps a leaf that the agent has had from coming back for what it wrote or read itself.
func (m marks) afterEdit(l found) {
	if had, marked, blank := m.load(l); blank || marked && had != l.version {
		m.set(l)
	}
}

// set marks the leaf. Of all who race to mark one version, one is told it was first.
func (m marks) set(l found) (first bool) {
	unlock, err := m.dir.Lock(".lock", 5*time.Second)
	if err == nil {
		defer unlock()
		had, marked, blank := m.load(l)
		// A slow hook must not put an older version over a newer one.
		if first = !marked || had != l.version && locate(l.real).version == l.version; first || blank {
			err = m.dir.Save(state.Key(l.real), l.version)
		}
	}
	if err != nil {
		m.log.Say(term.Bad, "cannot remember what was delivered: %v", err)
	}
	return first && err == nil
}
