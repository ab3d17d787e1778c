package stress

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// twoAtWork is a checkout in which a session, a peer and a person have uncommitted work.
type twoAtWork struct {
	*testbed.Repo
	t  *testing.T
	me *testbed.Claude
	// with and without are the files with the session's changes, and without them.
	with, without tree
}

var filesAtWork = []string{"a-shared", "b-mine", "c-deleted", "d-new", "e-binary", "f-mode", "theirs", "persons"}

func newTwoAtWork(t *testing.T) *twoAtWork {
	repo := testbed.NewRepo(t)
	for _, name := range []string{"a-shared", "b-mine", "c-deleted", "e-binary", "f-mode", "theirs", "persons"} {
		repo.Write(name, "top of "+name+"\n\nmiddle\n\nbottom\n")
	}
	repo.CommitAll()
	repo.Must("handrail", "install", "git")
	k, peer := &twoAtWork{Repo: repo, t: t, me: repo.Claude("me")}, repo.Claude("peer")
	peer.Bash("echo 'by the peer' | tee -a a-shared theirs && git add theirs")
	repo.Write("persons", "by the person\n")
	k.without = k.files()
	k.must(`sed -i 's/^top/my top/' a-shared b-mine && git add b-mine && rm c-deleted && echo 'my new file' > d-new && printf '\0\1\2' > e-binary && chmod +x f-mode`)
	k.with = k.files()
	return k
}

func (k *twoAtWork) files() tree { return exactly(k.Repo, filesAtWork...) }

func (k *twoAtWork) must(command string, alsoFine ...int) testbed.Result {
	k.t.Helper()
	got := k.me.Bash(command)
	if got.Code != 0 && !slices.Contains(alsoFine, got.Code) {
		k.t.Errorf("%s: %+v", command, got)
	}
	return got
}

func (k *twoAtWork) restoreAll() {
	k.t.Helper()
	for tries := 0; tries < 10 && k.must("handrail restore", 1).Code == 0; tries++ {
	}
}

// expectWhole demands that each file is in one of its two versions.
func (k *twoAtWork) expectWhole() {
	k.t.Helper()
	got := k.files()
	for _, name := range filesAtWork {
		if got[name] != k.with[name] && got[name] != k.without[name] {
			k.t.Errorf("the kill left %s as %s", name, got[name])
		}
	}
}

// expectNoLitter demands that git can go on, and has only the peer's entry staged, beside the session's if any.
func (k *twoAtWork) expectNoLitter() {
	k.t.Helper()
	if locks := k.Must("find", ".git", "-name", "*.lock", "-not", "-path", "*/handrail/*"); locks != "" {
		k.t.Errorf("locks are left: %s", locks)
	}
	for name := range workTree(k.Repo) {
		if !slices.Contains(filesAtWork, name) {
			k.t.Errorf("%s is left in the work tree", name)
		}
	}
	if !strings.Contains(k.Git("show", ":theirs"), "by the peer") {
		k.t.Error("the peer's entry is no longer staged")
	}
}

// killedVerbs has, for each case, what comes before the killed command and what must hold after it.
var killedVerbs = []struct {
	name, before, command string
	after                 func(k *twoAtWork)
}{
	{"discard, and again", "", "handrail discard", func(k *twoAtWork) {
		k.must("handrail discard")
		expectFiles(k.t, "after the second discard", k.files(), k.without)
		if staged := k.Git("diff", "--cached", "--name-only"); staged != "theirs\n" {
			k.t.Errorf("staged: %q", staged)
		}
		k.restoreAll()
		expectFiles(k.t, "after restore", k.files(), k.with)
	}},
	{"discard, then restore", "", "handrail discard", func(k *twoAtWork) {
		k.restoreAll()
		expectFiles(k.t, "after restore", k.files(), k.with)
	}},
	{"restore", "handrail discard", "handrail restore", func(k *twoAtWork) {
		k.restoreAll()
		expectFiles(k.t, "after the second restore", k.files(), k.with)
		k.must("handrail discard")
		expectFiles(k.t, "after discarding what was restored", k.files(), k.without)
	}},
	{"commit", "", "handrail commit -m mine", func(k *twoAtWork) {
		expectFiles(k.t, "after the kill", k.files(), k.with)
		k.must("handrail commit -m mine", 1)
		expectFiles(k.t, "after the second commit", k.files(), k.with)
		got := k.Git("log", "--format=%s") + k.Git("status", "--porcelain") + k.Git("show", "HEAD:a-shared")
		if want := "mine\nFixture\n M a-shared\n M persons\nM  theirs\nmy top of a-shared\n\nmiddle\n\nbottom\n"; got != want {
			k.t.Errorf("the log, the status and the shared file are %q, want %q", got, want)
		}
	}},
}

func TestKillingAVerbAtAnyStepLosesNothing(t *testing.T) {
	t.Parallel()
	for _, verb := range killedVerbs {
		try := func(t *testing.T, name, line string) (halfDone bool) {
			t.Run(name, func(t *testing.T) {
				k := newTwoAtWork(t)
				if verb.before != "" {
					k.must(verb.before)
				}
				k.Write("../doomed.sh", line)
				k.me.Bash("bash ../doomed.sh " + verb.command)
				halfDone = !maps.Equal(k.files(), k.with) && !maps.Equal(k.files(), k.without)
				k.expectWhole()
				verb.after(k)
				k.expectNoLitter()
			})
			return halfDone
		}
		t.Run(verb.name, func(t *testing.T) {
			t.Parallel()
			base, halfDone := testbed.NewRepo(t), 0
			steps := base.KillAtEachStep("handrail", func(step int, doomed *testbed.Repo) {
				try(t, fmt.Sprint("step ", step), "exec env '"+strings.Join(doomed.Env[len(base.Env):], "' '")+`' "$@"`)
			})
			if steps < 2 {
				t.Errorf("only %d steps were tried", steps)
			}
			// No git command marks the moments between two files, so the shell watches for them.
			for _, seen := range []string{"a-shared -nt ../mark", "b-mine -nt ../mark", "-e c-deleted", "! -e c-deleted", "-e d-new", "! -e d-new"} {
				if verb.name != "commit" && try(t, seen, `touch ../mark; sleep 0.02; "$@" & until [ `+seen+` ] || ! kill -0 $!; do :; done; kill -9 $!; wait`) {
					halfDone++
				}
			}
			t.Logf("%d steps, and %d kills between two files", steps, halfDone)
		})
	}
}
