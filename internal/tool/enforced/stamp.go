package enforced

import (
	"encoding/binary"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// stamp changes when a file does, or the list of a directory. It is zero if there is nothing.
type stamp struct {
	size, modified, changed, inode int64
	regular                        bool
}

// stamper returns what stamps a path from the top. Most paths are names that one directory
// lacks, and to list that is cheaper than to ask for each, unless it is large.
func stamper(workTree, dir string) func(rel string) stamp {
	const few = 200
	var names []string
	prefix := strings.TrimPrefix(dir+"/", "./")
	if opened, err := os.Open(filepath.Join(workTree, dir)); err == nil {
		names, _ = opened.Readdirnames(few) // with none, each path is asked for
		opened.Close()
	}
	return func(rel string) stamp {
		if name, below := strings.CutPrefix(rel, prefix); below && len(names) > 0 && len(names) < few && rel != "." {
			if name, _, _ = strings.Cut(name, "/"); !slices.Contains(names, name) {
				return stamp{}
			}
		}
		return stampOf(workTree + string(filepath.Separator) + rel)
	}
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
