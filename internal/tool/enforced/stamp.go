package enforced

import (
	"encoding/binary"
	"path/filepath"
	"time"
)

// stamp changes when a file does, or the list of a directory. It is zero if there is nothing.
type stamp struct {
	size, modified, changed, inode int64
	regular                        bool
}

func stampAll(dir string, rels []string) []stamp {
	stamps := make([]stamp, len(rels))
	for i, rel := range rels {
		stamps[i] = stampOf(dir + string(filepath.Separator) + rel)
	}
	return stamps
}

func (s stamp) exists() bool { return s != stamp{} }

// settled reports whether the file system's clock has moved on, so that the next write will show.
func (s stamp) settled(now time.Time) bool {
	tick := 20 * time.Millisecond
	if s.changed%int64(time.Second) == 0 {
		tick = 2 * time.Second
	}
	return now.Sub(time.Unix(0, s.changed)).Abs() > tick
}

func (s stamp) appendTo(packed []byte) []byte {
	for _, number := range []int64{s.size, s.modified, s.changed, s.inode} {
		packed = binary.AppendVarint(packed, number)
	}
	return packed
}
