package shadow

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/testbed"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func newRepo(t *testing.T) *git.Repo {
	repo := testbed.NewRepo(t)
	for _, name := range []string{"HOME", "XDG_CACHE_HOME", "XDG_CONFIG_HOME"} {
		t.Setenv(name, repo.Home)
	}
	return git.Open(files.Real(repo.Dir))
}

// synced returns the top of a shadow that is in step.
func synced(t *testing.T, repo *git.Repo, name string, overrides ...weave.File) string {
	s, err := Open(repo, name)
	must(t, err)
	defer s.Close()
	_, err = s.Sync(t.Context(), func(*git.Repo) ([]weave.File, error) { return overrides, nil })
	must(t, err)
	return s.Top
}

// contents has each file's mode and content, and each link's target with top left out.
func contents(t *testing.T, top string) map[string]string {
	found := map[string]string{}
	must(t, filepath.WalkDir(top, func(path string, e fs.DirEntry, err error) error {
		rel, _ := files.Below(top, path)
		if target, _ := os.Readlink(path); target != "" {
			found[rel] = "to " + strings.TrimPrefix(target, top)
		} else if rel == ".git" {
			return fs.SkipDir
		} else if info, _ := os.Lstat(path); err == nil && !e.IsDir() {
			content, _ := os.ReadFile(path)
			found[rel] = fmt.Sprint(info.Mode(), " ", string(content))
		}
		return err
	}))
	return found
}

// disturb puts a file, a directory, a link into the real tree or nothing at a path below top.
func disturb(t *testing.T, random *rand.Rand, top, realTop string) {
	names := []string{"a", "b", "é *"}
	path := top
	for range 1 + random.IntN(3) {
		if info, err := os.Lstat(path); err != nil || !info.IsDir() {
			must(t, os.RemoveAll(path))
			must(t, os.Mkdir(path, 0o755))
		}
		path = filepath.Join(path, names[random.IntN(len(names))])
	}
	must(t, os.RemoveAll(path))
	switch kind := random.IntN(6); kind {
	case 0:
	case 1:
		must(t, os.Symlink(filepath.Join(realTop, names[random.IntN(len(names))]), path))
	default:
		must(t, os.WriteFile(path, fmt.Append(nil, random.IntN(10)), []fs.FileMode{0o644, 0o755, 0o444}[kind%3]))
		must(t, os.Chtimes(path, time.Unix(1e9, 0), time.Unix(1e9, 0)))
	}
}

func TestWhateverHappensInEitherTreeTheShadowEqualsTheRealOneWhichIsUntouched(t *testing.T) {
	repo, random := newRepo(t), rand.New(rand.NewPCG(1, 2))
	for step := range 60 {
		for range 3 {
			disturb(t, random, repo.Top, repo.Top)
		}
		want := contents(t, repo.Top)
		top := synced(t, repo, "")
		if got, after := contents(t, top), contents(t, repo.Top); !maps.Equal(got, want) || !maps.Equal(after, want) {
			t.Fatalf("step %d: the shadow has %q and the work tree %q, want %q", step, got, after, want)
		}
		for range 3 {
			disturb(t, random, top, repo.Top)
		}
		if step%20 == 10 {
			s, err := Open(repo, "")
			must(t, err)
			must(t, s.home.Write(manifestName, []byte("damaged\x00")))
			s.Close()
		}
	}
}

func TestEachVersionOfAFileGetsALaterSecond(t *testing.T) {
	repo := newRepo(t)
	var last int64
	for _, content := range []string{"1", "2", "", "3", "1"} {
		if content == "" {
			synced(t, repo, "")
			continue
		}
		start, file := time.Now().Unix(), weave.File{Path: "f", Mode: weave.Plain, Content: content}
		path := filepath.Join(synced(t, repo, "", file), "f")
		written := statOf(path)
		if second := written.modified.Unix(); second <= last || second < start {
			t.Errorf("version %s has the time %d, after %d and at %d", content, second, last, start)
		}
		if synced(t, repo, "", file); statOf(path).stamp != written.stamp {
			t.Errorf("version %s was written twice", content)
		}
		last = written.modified.Unix()
	}
}

func TestAShadowIsPrivateAndGoesAfterTwoWeeksUnused(t *testing.T) {
	repo := newRepo(t)
	must(t, os.WriteFile(repo.Path("../beside"), nil, 0o644))
	unused, used := synced(t, repo, "unused"), synced(t, repo, "used")
	all := filepath.Dir(strings.TrimSuffix(used, filepath.Join("/root", repo.Top)))
	long := time.Now().AddDate(0, 0, -15)
	for _, path := range glob(all, "*") {
		if info, _ := os.Stat(path); info.IsDir() && info.Mode().Perm() != 0o700 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		must(t, os.Chtimes(path, long, long))
	}
	s, err := Open(repo, "used")
	must(t, err)
	defer s.Close()
	if files.Exists(unused) || !files.Exists(used) || !files.Exists(repo.Path("../beside")) {
		t.Errorf("left the unused one: %v, the used one: %v", files.Exists(unused), files.Exists(used))
	}
}
