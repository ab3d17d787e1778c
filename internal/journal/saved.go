package journal

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"time"

	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/state"
)

const keepFor = 14 * 24 * time.Hour

// capacity is a variable for the tests' sake.
var capacity int64 = 512 << 20

var errFull = errors.New("the journal is full of uncommitted work, so new versions of files are not saved; who wrote what is still recorded")

// version is a file's content, to be saved.
type version struct {
	of      *history
	content string
	likely  bool
}

func (j *Journal) saved(path string) state.Dir { return j.dir.Sub("saved").Sub(state.Key(path)) }

// makeRoom counts bytes that are about to be stored, unless the journal is full.
func (u *update) makeRoom(bytes int) bool {
	if u.size == nil {
		size, _ := load[int64](u.Journal, u.dir, "size")
		u.size = &size
	}
	if *u.size+int64(bytes) > capacity && u.dir.Due(".squeezed", time.Minute) {
		*u.size = u.shrink(u.ctx, capacity*3/4)
	}
	if *u.size+int64(bytes) > capacity {
		u.fault(errFull)
		return false
	}
	*u.size += int64(bytes)
	return true
}

// saveVersions keeps, of a run of likely versions, the first and the latest.
func (u *update) saveVersions() (err error) {
	for i, v := range u.saves {
		if !u.makeRoom(len(v.content)) {
			continue
		}
		dir, id := u.saved(v.of.Path.path), strconv.FormatInt(u.now+int64(i), 36)
		if err = dir.Write(id, []byte(v.content)); err != nil {
			break
		}
		if info, absent := os.Stat(dir.File(v.of.Likely)); v.likely && v.of.Likely != "" && absent == nil {
			dir.Remove(v.of.Likely)
			*u.size -= info.Size()
		}
		switch {
		case !v.likely:
			v.of.Likely = ""
		case v.of.Likely == "":
			v.of.Likely = "first"
		default:
			v.of.Likely = id
		}
	}
	if u.saves = nil; u.size == nil {
		return err
	}
	return cmp.Or(err, u.dir.Save("size", *u.size))
}

// prune drops, once a day, all that is too old.
func (j *Journal) prune() error {
	if !j.dir.Has("size") || !j.dir.Due(".pruned", 24*time.Hour) {
		return nil
	}
	for _, dir := range []state.Dir{j.sessions(), j.made(), j.dir.Sub("inbox")} {
		dir.Prune()
	}
	return j.update(context.Background(), func(u *update) error { return j.dir.Save("size", u.shrink(u.ctx, capacity)) })
}

// shrink drops what is too old, and then the oldest of what is committed or
// gone until the rest fits. It returns the size of the rest.
func (u *update) shrink(ctx context.Context, fit int64) (size int64) {
	dirty := map[string]bool{}
	changes, err := u.repo.WithIndex("").Dirty(ctx)
	for _, c := range changes {
		dirty[state.Key(c.Path)] = true
	}
	type entry struct {
		dir state.Dir
		fs.FileInfo
	}
	var spare []entry
	list := func(dir state.Dir, needed func(name string, last bool) bool) {
		names := dir.Names()
		for i, name := range names {
			info, absent := os.Stat(dir.File(name))
			switch wanted := err != nil || needed(name, i == len(names)-1); {
			case absent != nil:
			case !wanted && time.Since(info.ModTime()) > keepFor:
				dir.Remove(name)
			case !wanted:
				spare = append(spare, entry{dir, info})
				fallthrough
			default:
				size += info.Size()
			}
		}
	}
	list(u.files(), func(key string, _ bool) bool { return dirty[key] })
	for _, key := range u.dir.Sub("saved").Names() {
		list(u.dir.Sub("saved").Sub(key), func(_ string, last bool) bool { return last && dirty[key] })
		_ = os.Remove(u.dir.Sub("saved").File(key)) // only if it is empty
	}
	slices.SortFunc(spare, func(a, b entry) int { return a.ModTime().Compare(b.ModTime()) })
	// Wiped work is nowhere else, so it goes only with age.
	for _, id := range u.dir.Sub("wipes").Names() {
		dir := u.dir.Sub("wipes").Sub(id)
		if info, absent := os.Stat(dir.Path); absent == nil && time.Since(info.ModTime()) > keepFor {
			u.dir.Sub("wipes").Remove(id)
		}
		list(dir, func(string, bool) bool { return true })
	}
	for ; size > fit && len(spare) > 0; spare = spare[1:] {
		spare[0].dir.Remove(spare[0].Name())
		size -= spare[0].Size()
	}
	return size
}

// Join makes a file of a version. The content of a binary that none of the sources has comes from its saved versions.
func (j *Journal) Join(path string, v weave.Version, sources ...weave.File) weave.File {
	f := v.File(path, sources...)
	if f.Mode == "" || v.Text() != "" || f.Version().Body() == v.Body() {
		return f
	}
	for _, id := range slices.Backward(j.saved(path).Names()) {
		content, _ := os.ReadFile(j.saved(path).File(id)) // one that cannot be read is not the one
		if f.Content = string(content); f.Version().Body() == v.Body() {
			return f
		}
	}
	return weave.File{Path: path, Mode: f.Mode, Digest: "unknown"}
}
