package configdetect

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"
)

func TestHoldsInSmallAndLargeDirectories(t *testing.T) {
	for _, others := range []int{0, 2 * mostListed} {
		dir := t.TempDir()
		names := []string{"a.toml", "é.toml", "sub/b.toml"}
		for n := range others {
			names = append(names, fmt.Sprint(n))
		}
		for _, name := range names {
			path := filepath.Join(dir, name)
			if os.MkdirAll(filepath.Dir(path), 0o755) != nil || os.WriteFile(path, nil, 0o644) != nil {
				t.Fatal("cannot write", path)
			}
		}
		var search Search
		for _, name := range append(names, "./a.toml", "sub/../a.toml", "../"+filepath.Base(dir)+"/a.toml") {
			if !search.Holds(dir, name) {
				t.Errorf("among %d others, %s is missed", others, name)
			}
		}
		for _, name := range []string{"b.toml", "sub", "sub/a.toml"} {
			if search.Holds(dir, name) {
				t.Errorf("among %d others, %s is taken for a file", others, name)
			}
		}
	}
}
