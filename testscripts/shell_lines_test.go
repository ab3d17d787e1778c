package testscripts

import (
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

const busyPeer = "5e1f0c3a-peer"

// busyCheckout returns a session that shares a checkout with a live peer and a person.
// The head of shell-lines/everyday.txt says what is whose.
func busyCheckout(t *testing.T) *testbed.Claude {
	repo := testbed.NewRepo(t)
	for _, name := range strings.Fields(`README.md notes.txt src/shared.txt src/theirs.txt src/staged.txt src/mine.txt src/clean.txt
		src/history.txt web/app.txt docs/guide.md old/gone.txt`) {
		repo.Write(name, "top\n\none\n\ntwo\n\nbottom\n")
	}
	repo.Write(".gitignore", "build/\nnode_modules/\n__pycache__/\n*.log\n.env\n")
	repo.CommitAll()
	repo.Must("sh", "-ec", `git switch -qc other; sed -i s/top/other/ src/history.txt; git commit -qam Other; git switch -q main
		git config alias.st 'status -sb'; git config alias.lg 'log --oneline --graph'; git config alias.co checkout
		git config alias.unstage 'restore --staged'; git config alias.amend 'commit --amend --no-edit'
		git config alias.nuke 'reset --hard'; git config alias.boom nuke; git config alias.scrub '!git reset --hard && git clean -fd'
		git config alias.last '!git log -1 --stat'; handrail install git`)
	me, peer := repo.Claude("8b279fc1-me"), repo.Claude(busyPeer)
	run := func(who *testbed.Claude, line string) {
		if got := who.Bash(line); got.Code != 0 {
			t.Fatalf("%s: %+v", line, got)
		}
	}
	edit := func(who *testbed.Claude, name, word string) {
		if !who.Edit(name, word+"\n", word+" by "+who.ID+"\n") {
			t.Fatalf("%s lacks %q", name, word)
		}
	}
	for _, who := range []*testbed.Claude{me, peer} {
		edit(who, "src/clean.txt", "one")
		run(who, "git stash -q")
	}
	edit(me, "src/history.txt", "top")
	run(me, "git commit -qam Mine")
	repo.Must("sh", "-ec", `for tree in my-tree their-tree merging rebasing; do git worktree add -q ../$tree; done
		git -C ../merging merge other || git -C ../rebasing rebase other || true`)
	edit(peer, "src/history.txt", "bottom")
	run(peer, "git commit -qam Theirs")
	edit(me, "../my-tree/src/mine.txt", "one")
	for _, name := range []string{"../their-tree/src/theirs.txt", "../merging/src/history.txt", "../rebasing/src/history.txt",
		"src/shared.txt", "src/theirs.txt", "src/staged.txt"} {
		edit(peer, name, "bottom")
	}
	run(peer, "git add src/staged.txt && rm old/gone.txt && mkdir drafts")
	for _, name := range []string{"src/new.txt", "drafts/café menu.txt"} {
		peer.Write(name, "", "a new file of the peer, "+name+"\n")
	}
	for _, name := range []string{"src/shared.txt", "src/mine.txt", "web/app.txt"} {
		edit(me, name, "top")
	}
	for _, name := range []string{"scratch.txt", "web/draft.txt"} {
		me.Write(name, "", "a new file of mine, "+name+"\n")
	}
	run(peer, "mkdir -p build node_modules/x src/__pycache__ && echo made | tee build/out.o node_modules/x/index.js src/__pycache__/a.pyc debug.log .env")
	repo.Write("notes.txt", "a person's notes\n")
	repo.Write("../theirs.patch", repo.Git("diff", "src/theirs.txt"))
	repo.Write("../mine.patch", repo.Git("diff", "src/mine.txt"))
	return me
}

// shellLine is a command, and the last [heading] above it.
type shellLine struct{ command, heading string }

// shellLines reads a file of commands. A line that starts with a tab continues the one above.
func shellLines(t *testing.T, name string) (lines []shellLine) {
	heading := ""
	for line := range strings.SplitSeq((&testbed.Repo{T: t, Dir: "shell-lines"}).Read(name), "\n") {
		switch {
		case line == "" || line[0] == '#':
		case line[0] == '\t':
			lines[len(lines)-1].command += "\n" + line[1:]
		case line[0] == '[' && line[1] != ' ' && line[1] != '[':
			heading = strings.Trim(line, "[]")
		default:
			lines = append(lines, shellLine{line, heading})
		}
	}
	t.Logf("%d lines", len(lines))
	return lines
}

func TestEverydayShellLinesPassBesideABusyPeer(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	me, lines := busyCheckout(t), shellLines(t, "everyday.txt")
	if len(lines) < 200 {
		t.Errorf("only %d lines were read", len(lines))
	}
	for _, line := range lines {
		if got := me.ProposeBash(line.command); got.Code != 0 || got.Stderr != "" {
			t.Errorf("%s\n%+v", line.command, got)
		}
	}
	if got := me.ProposeBash("git reset --hard"); got.Code != 2 {
		t.Errorf("the peer's work was not guarded: %+v", got)
	}
}

func TestShellLinesThatWouldCostAPeerItsWorkAreRefused(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	me := busyCheckout(t)
	for _, line := range shellLines(t, "refused.txt") {
		got := me.ProposeBash(line.command)
		if got.Code != 2 || !strings.Contains(got.Stderr, busyPeer) || !strings.Contains(got.Stderr, line.heading) {
			t.Errorf("%s\nwant a refusal that names the peer and %q: %+v", line.command, line.heading, got)
		}
	}
}
