package shadow

import (
	"io/fs"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
)

// fill gives a directory a file of that many GiB, which is all a hole, and dates everything there back.
func fill(t *testing.T, dir string, gib int64, age time.Duration) (file string) {
	file = filepath.Join(dir, "deep", "large")
	must(t, os.MkdirAll(filepath.Dir(file), 0o777))
	must(t, os.WriteFile(file, nil, 0o666))
	must(t, os.Truncate(file, gib<<30))
	must(t, filepath.WalkDir(dir, func(path string, _ fs.DirEntry, _ error) error {
		return os.Chtimes(path, time.Time{}, time.Now().Add(-age))
	}))
	return file
}

func TestTheCapTakesTheLeastRecentlyUsedAndNothingInUse(t *testing.T) {
	repo := newRepo(t)
	open, err := Open(repo, "open")
	must(t, err)
	defer open.Close()
	linked := fill(t, t.TempDir(), 9, 0)
	kept := map[string]bool{
		fill(t, open.home.Path, 1, 9*time.Hour):           true,
		fill(t, Builds().File("oldest"), 1, 8*time.Hour):  false,
		fill(t, shadows().File("older"), 2, 7*time.Hour):  false,
		fill(t, Builds().File("old"), 2, 6*time.Hour):     true,
		fill(t, shadows().File("recent"), 2, time.Minute): true,
		linked: true,
	}
	must(t, os.Symlink(filepath.Dir(linked), filepath.Join(shadows().File("recent"), "link")))
	check := func() {
		t.Helper()
		Trim()
		for file, want := range kept {
			if files.Exists(file) != want {
				t.Errorf("%s: kept is %v", file, !want)
			}
		}
	}
	check()

	// It is not measured again within the hour.
	huge := fill(t, Builds().File("huge"), 6, 5*time.Hour)
	kept[huge] = true
	check()

	// A build that is still writing is in use, whatever its size.
	must(t, os.Chtimes(huge, time.Time{}, time.Now()))
	state.InCache().Remove(".trimmed")
	kept[filepath.Join(Builds().File("old"), "deep", "large")] = false
	check()
}

func TestAnEvictedShadowIsLaidOutAgain(t *testing.T) {
	repo := newRepo(t)
	must(t, os.WriteFile(repo.Path("a.txt"), []byte("a"), 0o666))
	copied := filepath.Join(synced(t, repo, "one"), "a.txt")
	home := shadows().File(shadows().Names()[0])
	must(t, os.Chtimes(home, time.Time{}, time.Now().Add(-2*time.Hour)))
	if !evict(measure(shadows().Sub(filepath.Base(home)))) || files.Exists(copied) {
		t.Fatal("it was not evicted")
	}
	if synced(t, repo, "one"); !files.Exists(copied) {
		t.Error("it stayed empty")
	}
}
