package shadow

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
)

const (
	// diskCap is for the shadows and builds of all repositories together.
	diskCap = 5 << 30
	// trimPeriod is also how long a directory counts as in use after its last change: a build holds no lock.
	trimPeriod = time.Hour
	lockName   = "lock"
)

func shadows() state.Dir { return state.InCache().Sub("shadows") }

// Builds holds the tools' build directories that may not lie in a work tree.
func Builds() state.Dir { return state.InCache().Sub("builds") }

// usage is what one shadow or build takes, and when it last changed.
type usage struct {
	dir   state.Dir
	bytes int64
	last  time.Time
}

// Trim empties the shadows and builds that were used longest ago, until the rest fit the cap or are in use.
// Once in a period it reads through them all, so no edit may wait for it.
func Trim() {
	if !files.Exists(shadows().Path) && !files.Exists(Builds().Path) || !state.InCache().Due(".trimmed", trimPeriod) {
		return
	}
	var all []usage
	var total int64
	for _, parent := range []state.Dir{shadows(), Builds()} {
		for _, name := range parent.Names() {
			u := measure(parent.Sub(name))
			all, total = append(all, u), total+u.bytes
		}
	}
	slices.SortFunc(all, func(a, b usage) int { return a.last.Compare(b.last) })
	for _, u := range all {
		if total > diskCap && u.bytes > 0 && time.Since(u.last) > trimPeriod && evict(u) {
			total -= u.bytes
		}
	}
	debug.Log("trim", "directories", len(all), "bytes", total)
}

func measure(dir state.Dir) usage {
	u := usage{dir: dir}
	_ = filepath.WalkDir(dir.Path, func(_ string, entry fs.DirEntry, err error) error { // what cannot be read is not counted
		if err != nil {
			return nil
		}
		if info, err := entry.Info(); err == nil {
			if info.Mode().IsRegular() {
				u.bytes += info.Size()
			}
			if info.ModTime().After(u.last) && time.Until(info.ModTime()) < time.Minute {
				u.last = info.ModTime()
			}
		}
		return nil
	})
	return u
}

// evict leaves the lock in place, since someone may be waiting for it.
func evict(u usage) (done bool) {
	if info, err := os.Stat(u.dir.Path); err != nil || time.Since(info.ModTime()).Abs() < trimPeriod { // taken since it was measured
		return false
	}
	unlock, err := u.dir.Lock(lockName, 0)
	if err != nil {
		return false
	}
	defer unlock()
	// It is moved aside first, so that a kill leaves no half of a build for a tool to trust.
	trash, err := os.MkdirTemp(filepath.Dir(u.dir.Path), "trash")
	if err != nil {
		return false
	}
	entries, _ := os.ReadDir(u.dir.Path) // then there is nothing to move
	for _, entry := range entries {
		if entry.Name() != lockName {
			debug.Dropped("evicting from the cache", os.Rename(u.dir.File(entry.Name()), filepath.Join(trash, entry.Name())))
		}
	}
	debug.Dropped("emptying the cache's trash", remove(trash))
	return true
}
