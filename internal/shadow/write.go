package shadow

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

// put brings one file or link in step.
func (u *update) put(ctx context.Context, path string, e entry) error {
	if e.link != "" {
		return u.putLink(path, e.link)
	}
	last, place := u.old[path], u.place(path)
	var source stat
	if o := e.override; o != nil {
		source.stamp = state.Key(o.Mode, o.Digest, o.Content)
	} else {
		source = statOf(path)
	}
	present := statOf(place)
	outdated := e.override != nil && !present.modified.After(u.newestIgnored)
	if outdated || last.source == "" || last.source != source.stamp || last.copy != present.stamp {
		if err := remove(place); err != nil {
			return err
		}
		settled := source.settled()
		if written, err := u.write(ctx, path, e.override); !written {
			return err
		}
		when := u.timeFor(e, source, present, last)
		if err := os.Chtimes(place, when, when); err != nil {
			return err
		}
		present = statOf(place)
		last = record{source: settled, copy: present.stamp, second: when.Unix()}
	}
	if e.ignored {
		u.newestIgnored = latest(u.newestIgnored, present.modified)
	}
	u.next[path] = last
	return nil
}

// timeFor picks a copy's modification time. Python and mypy see a change only in another whole second, and
// cargo and make only past their last output. An ignored file may be such an output, and so keeps its age.
func (u *update) timeFor(e entry, source, present stat, last record) time.Time {
	switch {
	case e.ignored && (last.source == "" || last.source == source.stamp), u.old == nil && e.override == nil:
		return source.modified
	case e.ignored:
		return latest(source.modified, time.Unix(last.second+1, 0))
	}
	before := max(last.second, present.modified.Unix())
	return latest(latest(time.Now(), time.Unix(before+1, 0)), u.newestIgnored.Add(time.Millisecond))
}

func latest(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

func (u *update) putLink(path, target string) error {
	u.next[path] = record{}
	place := u.place(path)
	if present, _ := os.Readlink(place); present == target {
		return nil
	}
	err := cmp.Or(remove(place), os.Symlink(target, place))
	if !files.Within(u.repo.Top, path) { // most projects need none of these, and Windows may allow no links
		debug.Dropped("linking beside a shadow", err)
		return nil
	}
	return err
}

// write makes a new file, unless the real one has gone or cannot be read.
func (u *update) write(ctx context.Context, path string, o *override) (written bool, err error) {
	if o != nil {
		mode := fs.FileMode(0o644)
		if o.Mode == weave.Executable {
			mode = 0o755
		}
		err = create(u.place(path), mode, func(out *os.File) error {
			if o.Digest != "" {
				return o.repo.WriteContent(ctx, o.Digest, o.Path, out)
			}
			_, err := out.WriteString(o.Content)
			return err
		})
		return err == nil, err
	}
	in, err := os.Open(path)
	if err != nil {
		if !files.Absent(err) {
			u.warn(Unreadable, path)
		}
		return false, nil
	}
	defer in.Close()
	info, err := in.Stat()
	if err == nil {
		err = create(u.place(path), info.Mode().Perm(), func(out *os.File) error {
			_, err := io.Copy(out, in)
			return err
		})
	}
	return err == nil, err
}

func create(path string, mode fs.FileMode, fill func(*os.File) error) error {
	out, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return err
	}
	return errors.Join(fill(out), out.Chmod(mode), out.Close())
}

// stat is the zero value where there is no file.
type stat struct {
	// stamp differs whenever the file does.
	stamp             string
	modified, changed time.Time
}

// settled is the stamp, or "" within one tick of the file system's clock, when another write would leave it the same.
func (s stat) settled() string {
	tick := 20 * time.Millisecond
	if s.changed.Nanosecond() == 0 {
		tick = 2 * time.Second
	}
	if time.Since(s.changed) < tick {
		return ""
	}
	return s.stamp
}
