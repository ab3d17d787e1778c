package journal

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/testbed"
)

// agent is one session at work in a scratch repository.
type agent struct {
	*testbed.Repo
	*Journal
	t       *testing.T
	notices []error
}

func newAgent(t *testing.T) *agent {
	t.Helper()
	a := &agent{Repo: testbed.NewRepo(t), t: t}
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "GIT_") || strings.HasPrefix(name, "XDG_") {
			t.Setenv(name, "") // so that it is put back
			a.check(os.Unsetenv(name))
		}
	}
	for _, variable := range a.Env {
		name, value, _ := strings.Cut(variable, "=")
		t.Setenv(name, value)
	}
	a.CommitAll()
	a.Journal = Open(git.Open(a.Dir), session.Session{ID: "a"}, func(err error) { a.notices = append(a.notices, err) })
	a.check(a.Hear(host.Prompt, false))
	return a
}

func (a *agent) check(err error) {
	if a.t.Helper(); err != nil {
		a.t.Fatal(err)
	}
}

// call has a command that names some paths do the writing.
func (a *agent) call(write func(), named ...string) {
	a.t.Helper()
	event, effects := &host.Event{Opaque: true}, shell.Effects{Paths: a.repo.Paths(named)}
	a.dir.Remove("slow") // a busy machine must not narrow the scans
	a.check(a.Begin(a.t.Context(), event, effects, false))
	write()
	_, err := a.End(a.t.Context(), event, effects)
	a.check(err)
}

func (a *agent) edit(path, content string) { a.call(func() { a.Write(path, content) }, path) }

func (a *agent) expectSaved(path string, want ...string) {
	a.t.Helper()
	var got []string
	for _, id := range a.saved(path).Names() {
		got = append(got, a.Repo.Read(a.saved(path).File(id)))
	}
	if !slices.Equal(got, want) {
		a.t.Errorf("saved of %s: %.20q, want %.20q", path, got, want)
	}
}

// expectOwned demands that the agent surely wrote so many of the changed files.
func (a *agent) expectOwned(want int) {
	a.t.Helper()
	changes, err := a.repo.Dirty(a.t.Context())
	a.check(err)
	views, err := a.Views(a.t.Context(), changes, WorkTree)
	a.check(err)
	views = slices.DeleteFunc(views, func(v View) bool {
		for _, line := range v.Lines() {
			if line.Telling && !line.Sure() {
				return true
			}
		}
		return !v.Mine()
	})
	if len(views) != want {
		a.t.Errorf("it owns %d files, want %d", len(views), want)
	}
}

// age makes all that is stored older.
func (a *agent) age(by time.Duration) {
	a.check(filepath.Walk(a.dir.Path, func(path string, info fs.FileInfo, err error) error {
		if err != nil {
			return err
		}
		return os.Chtimes(path, time.Time{}, info.ModTime().Add(-by))
	}))
}

func TestOfLikelyVersionsTheFirstAndTheLatestAreKept(t *testing.T) {
	a := newAgent(t)
	generate := func(contents ...string) {
		for _, content := range contents {
			a.call(func() { a.Write("f", content) })
		}
	}
	generate("one", "two", "three", "four")
	a.expectSaved("f", "one", "four")
	a.edit("f", "typed")
	generate("five", "six", "seven")
	a.expectSaved("f", "one", "four", "typed", "five", "seven")
}

func TestAfterTwoWeeksOnlyUncommittedWorkIsKept(t *testing.T) {
	a := newAgent(t)
	a.edit("committed", "done\n")
	a.CommitAll()
	a.edit("open", "draft\n")
	a.edit("open", "latest\n")
	a.age(13 * 24 * time.Hour)
	a.check(a.Hear(host.TurnEnd, false))
	a.expectSaved("committed", "done\n")
	a.expectSaved("open", "draft\n", "latest\n")

	a.age(2 * 24 * time.Hour)
	a.check(a.Hear(host.TurnEnd, false))
	a.expectSaved("committed")
	a.expectSaved("open", "latest\n")
	if a.Knows("committed") {
		t.Error("the committed file's history is kept")
	}
	a.expectOwned(1)
}

func TestAFullJournalDropsWhatIsCommittedAndThenSavesNoMore(t *testing.T) {
	defer func(was int64) { capacity = was }(capacity)
	capacity = 25_000
	a, binary := newAgent(t), strings.Repeat("\x00", 10_000)
	a.edit("committed", binary)
	a.CommitAll()
	a.edit("first", binary+"1")
	a.edit("second", binary+"2")
	if a.expectSaved("committed"); a.notices != nil {
		t.Errorf("notices while there is room: %v", a.notices)
	}
	a.edit("third", binary+"3")
	a.edit("fourth", binary+"4")
	a.expectSaved("first", binary+"1")
	a.expectSaved("second", binary+"2")
	a.expectSaved("third")
	if a.expectOwned(4); len(a.notices) != 1 || !errors.Is(a.notices[0], errFull) {
		t.Errorf("notices: %v", a.notices)
	}
}

func TestOfTooManyNewFilesOnlyTheOwnerIsKept(t *testing.T) {
	defer func(was int) { mostUntracked = was }(mostUntracked)
	mostUntracked = 2
	a, paths := newAgent(t), []string{"f0", "f1", "f2", "f3"}
	a.call(func() {
		for _, path := range paths {
			a.Write(path, fmt.Sprintln("in", path))
		}
	}, paths...)
	a.call(func() {})
	a.expectOwned(4)
	a.expectSaved("f1", "in f1\n")
	a.expectSaved("f2")
}
