package journal

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
)

const (
	// slowScan is the time past which calls check only the paths that they name.
	slowScan = 150 * time.Millisecond
	// slowFor is how long they do so, in times the slow scan's.
	slowFor = 400
	// tick is how long a file system's clock may stand still, so that a second write leaves the same time.
	tick = 20 * time.Millisecond
)

// scan is the files that differ from HEAD.
type scan struct {
	// Time is when it began, in Unix nanoseconds.
	Time int64 `json:"time"`
	// Dirty has each one's stamp, or "" if that cannot be trusted to change with the file.
	Dirty map[name]string `json:"dirty"`

	// by is the call that limited it to its own paths, if one did.
	by *call
	// changes is git's word on each, in a scan that was just made.
	changes map[string]git.Change
	// earlier is what was dirty before this update.
	earlier map[name]string
	// cleaned has those of them that are as in HEAD now.
	cleaned map[string]bool
	// began is the Time of the scan that found them so.
	began   int64
	changed bool
}

// ScansAreSlow reports whether a scan has lately taken too long.
func (j *Journal) ScansAreSlow() bool {
	until, _ := load[time.Time](j, j.dir, "slow")
	return time.Now().Before(until)
}

// LastScanWasSlow is ScansAreSlow however long ago that was.
func (j *Journal) LastScanWasSlow() bool { return j.dir.Has("slow") }

// scan asks git what is dirty. It takes no lock and fires no hook. It is nil if there is nothing to ask about.
func (j *Journal) scan(ctx context.Context, c *call) (*scan, error) {
	started := time.Now()
	s := &scan{Time: started.UnixNano(), Dirty: map[name]string{}, changes: map[string]git.Change{}}
	var specs []string
	if c != nil && c.Narrow {
		if s.by, specs = c, j.pathspecs(c); specs == nil {
			return nil, nil
		}
	}
	changes, err := j.repo.WithIndex("").Dirty(ctx, specs...)
	if err != nil {
		return nil, err
	}
	if specs == nil {
		j.notePace(time.Since(started))
	}
	for _, change := range changes {
		if !strings.HasSuffix(change.Path, "/") { // a nested repository has its own journal
			s.Dirty[name{change.Path}], s.changes[change.Path] = j.stamp(change, started), change
		}
	}
	return s, nil
}

// notePace takes two slow scans in a row to believe: one may have met a cold cache or a busy moment.
func (j *Journal) notePace(took time.Duration) {
	switch once := j.dir.Has("slow-once"); {
	case took > slowScan && once:
		debug.Dropped("noting a slow scan", j.dir.Save("slow", time.Now().Add(slowFor*took)))
	case took > slowScan:
		debug.Dropped("noting a slow scan", cmp.Or(j.Start(), j.dir.Write("slow-once", nil)))
	case once:
		j.dir.Remove("slow")
		j.dir.Remove("slow-once")
	}
}

func (j *Journal) pathspecs(c *call) (specs []string) {
	for _, path := range c.Effects.Paths {
		if rel, ours := j.rel(path); ours {
			specs = append(specs, ":(literal)"+rel)
		}
	}
	for _, pattern := range c.Effects.Patterns {
		// git knows fewer patterns, so it gets the directory that holds every match.
		dir, _ := doublestar.SplitPattern(pattern)
		if rel, below := files.Below(j.repo.Top, filepath.FromSlash(dir)); below {
			specs = append(specs, ":(literal)"+rel)
		}
	}
	return specs
}

// stamp changes with the file, and with HEAD's copy of it.
func (j *Journal) stamp(change git.Change, now time.Time) string {
	info, err := os.Lstat(j.repo.Path(change.Path))
	if err != nil {
		return "gone"
	}
	if age := now.Sub(info.ModTime()); age < tick || info.ModTime().Nanosecond() == 0 && age < 2*time.Second {
		return ""
	}
	return stampOf(info) + " " + change.OldBlob[:min(8, len(change.OldBlob))]
}

func stampOf(info fs.FileInfo) string {
	return fmt.Sprintf("%x %x %x", info.Size(), info.ModTime().UnixNano(), uint32(info.Mode()))
}

// onlyStaged lists the entries that differ from both HEAD and the work tree.
func (s *scan) onlyStaged() map[name]git.Entry {
	entries := map[name]git.Entry{}
	for path, change := range s.changes {
		if change.Unstaged && change.Blob != "" && change.New() != change.Old() {
			entries[name{path}] = change.New()
		}
	}
	return entries
}

// Dirty lists the paths that the last scan found to differ from HEAD.
func (j *Journal) Dirty() (paths []string) {
	last, _ := load[scan](j, j.dir, "scan")
	for n := range last.Dirty {
		paths = append(paths, n.path)
	}
	return paths
}

func (u *update) lastScan() *scan {
	if u.scanned == nil {
		last, _ := load[scan](u.Journal, u.dir, "scan")
		last.earlier, u.scanned = last.Dirty, &last
	}
	return u.scanned
}

func (u *update) wasDirty(path string) bool {
	_, dirty := u.lastScan().earlier[name{path}]
	return dirty
}

// markDirty has the next scan look at a file that changed with none running: git would not list it if it were wiped by then.
func (u *update) markDirty(path string) {
	last := u.lastScan()
	if _, listed := last.Dirty[name{path}]; !listed && !last.cleaned[path] {
		dirty := map[name]string{{path}: ""}
		maps.Copy(dirty, last.Dirty)
		last.Dirty, last.changed = dirty, true
	}
}

// changedSince lists the paths that may differ between the last scan and this one, which takes its place.
func (u *update) changedSince(next *scan) (paths []string) {
	if next == nil {
		return nil
	}
	last := u.lastScan()
	last.cleaned, last.began = map[string]bool{}, next.Time
	for n, stamp := range next.Dirty {
		if stamp == "" || last.Dirty[n] != stamp {
			paths = append(paths, n.path)
		}
	}
	for n, stamp := range last.Dirty {
		if _, still := next.Dirty[n]; !still && next.by != nil && !next.by.names(n.path, u.repo.Path(n.path)) {
			next.Dirty[n] = stamp
		} else if !still && u.Knows(n.path) {
			paths, last.cleaned[n.path] = append(paths, n.path), true
			if h := u.history(n.path); h != nil && h.Changed > next.Time { // it was edited while git looked
				next.Dirty[n] = ""
			}
		}
	}
	// Scans run side by side, and may come to be recorded in another order.
	if last.changes = next.changes; next.Time > last.Time && !maps.Equal(last.Dirty, next.Dirty) {
		last.Time, last.Dirty, last.changed = next.Time, next.Dirty, true
	}
	return paths
}

// Flush records all that has changed so far, as the work of the calls that are open.
func (j *Journal) Flush(ctx context.Context) error {
	found, err := j.scan(ctx, nil)
	if err != nil {
		return err
	}
	return j.consult(ctx, func(u *update) error { return u.observe(u.changedSince(found), true) })
}
