package shadow

import (
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/handrail/handrail/internal/state"
)

// manifest has every file, link and directory that a sync left, by its real path.
// It is stored as fields that end in NUL, since JSON cannot spell every path.
type manifest map[string]record

// record is the stamps of a file's source and of its copy, and the second that the copy was given.
type record struct {
	source, copy string
	second       int64
}

const manifestName = "manifest"

// loadManifest returns nil if there is none, or it is damaged.
func loadManifest(home state.Dir) manifest {
	content, _ := os.ReadFile(home.File(manifestName))
	fields := strings.Split(string(content), "\x00")
	m := make(manifest, len(fields)/4)
	for ; len(fields) > 4; fields = fields[4:] {
		second, err := strconv.ParseInt(fields[3], 10, 64)
		if err != nil {
			return nil
		}
		m[fields[0]] = record{fields[1], fields[2], second}
	}
	if len(m) == 0 || len(fields) != 1 || fields[0] != "" {
		return nil
	}
	return m
}

func (m manifest) save(home state.Dir) error {
	var content []byte
	for path, r := range m {
		content = fmt.Appendf(content, "%s\x00%s\x00%s\x00%d\x00", path, r.source, r.copy, r.second)
	}
	return home.Write(manifestName, content)
}
