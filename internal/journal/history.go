package journal

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"hash/adler32"
	"io/fs"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

// history is all that is known of one path.
type history struct {
	Path name `json:"path"`
	// From has its earlier names, the latest first.
	From []name `json:"from,omitempty"`
	// Changed is when a change was last recorded, in Unix nanoseconds.
	Changed int64 `json:"changed"`
	// Permissions are the file's when it was last there.
	Permissions fs.FileMode `json:"permissions,omitempty"`
	// Likely names the saved version that the next likely one replaces; "first" stands for one that stays.
	Likely string `json:"likely,omitempty"`

	*weave.Weave `json:"-"`
	stored       []byte
}

func (j *Journal) files() state.Dir { return j.dir.Sub("files") }

// Knows reports whether anything is recorded of a path.
func (j *Journal) Knows(path string) bool { return j.files().Has(state.Key(path)) }

// history is nil for a path that has none.
func (u *update) history(path string) *history {
	if _, asked := u.histories[path]; !asked {
		u.histories[path] = u.readHistory(state.Key(path))
	}
	return u.histories[path]
}

func checksum(data []byte) string { return fmt.Sprintf("%08x\n", adler32.Checksum(data)) }

func (j *Journal) readHistory(entry string) *history {
	data, err := os.ReadFile(j.files().File(entry))
	if err != nil {
		if !files.Absent(err) {
			j.fault(err)
		}
		return nil
	}
	h := &history{stored: data}
	sum, rest, _ := bytes.Cut(data, []byte("\n"))
	header, lines, _ := bytes.Cut(rest, []byte("\n"))
	if string(sum)+"\n" == checksum(rest) && json.Unmarshal(header, h) == nil {
		if h.Weave, err = weave.Decode(string(lines)); err == nil {
			return h
		}
	}
	j.fault(fmt.Errorf("ignoring %w in %s: who wrote one file's lines is forgotten", state.ErrCorrupt, j.files().File(entry)))
	j.files().Remove(entry)
	return nil
}

func (u *update) saveHistory(h *history) error {
	header, err := json.Marshal(h)
	if err != nil {
		return err
	}
	rest := h.Encode(append(header, '\n'))
	if data := append([]byte(checksum(rest)), rest...); !bytes.Equal(data, h.stored) {
		return u.files().Write(state.Key(h.Path.path), data)
	}
	return nil
}

// largest is the size past which only a file's owner is kept.
const largest = 8 << 20

// onDisk reads a path as git would add it, before filters. With hold unset, its stamp stands for its content.
func (j *Journal) onDisk(path string, hold bool) (weave.File, error) {
	f, absolute := weave.File{Path: path}, j.repo.Path(path)
	info, err := os.Lstat(absolute)
	switch {
	case files.Absent(err):
		return f, nil
	case err != nil:
		return f, err
	case info.Mode()&os.ModeSymlink != 0:
		f.Mode = weave.Link
		f.Content, err = os.Readlink(absolute)
		return f, err
	case !info.Mode().IsRegular():
		return f, nil
	}
	if f.Mode = weave.Plain; info.Mode()&0o100 != 0 {
		f.Mode = weave.Executable
	}
	if !hold || info.Size() > largest {
		f.Digest = stampOf(info)
		return f, nil
	}
	content, err := os.ReadFile(absolute)
	f.Content = string(content)
	return f, err
}

// asRecorded is onDisk, except that a file whose stamp was recorded in place of its content
// stays so until it changes: its lines would otherwise be new, and nobody's.
func (u *update) asRecorded(path string, hold bool) (weave.File, error) {
	if h := u.history(path); h != nil && h.OwnedWhole() {
		if f, err := u.onDisk(path, false); err == nil && slices.Equal(h.Current(), f.Version()) {
			return f, nil
		}
	}
	return u.onDisk(path, hold)
}

// inGit reads an entry of HEAD or the index as it would be checked out. A submodule is no file.
func (u *update) inGit(path string, entry git.Entry) (f weave.File, err error) {
	if f.Path = path; !git.IsFile(entry.Mode) && entry.Mode != weave.Link {
		return f, nil
	}
	f.Mode = entry.Mode
	if entry.Mode == weave.Link { // no filter applies to one
		contents, err := u.repo.RawContents(u.ctx, []string{entry.Blob})
		f.Content = strings.Join(contents, "")
		return f, err
	}
	if f.Content, err = u.blobs.Read(u.ctx, entry.Blob, path); len(f.Content) > largest || errors.Is(err, files.ErrTooLarge) {
		f.Content, f.Digest, err = "", entry.Blob, nil
	}
	return f, err
}
