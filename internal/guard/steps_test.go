package guard

import (
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/shell"
)

// stepOf reads a line of plain words, of which $X is not known.
func stepOf(line string) step {
	s := step{argv: strings.Fields(strings.ReplaceAll(line, "$X", shell.Unknown))}
	s.Git, _ = shell.ParseGit(s.argv)
	return s
}

func TestWhichStepsMayThrowWorkAway(t *testing.T) {
	type kind struct{ destroys, unnamed bool }
	for want, lines := range map[kind][]string{
		{}: {
			"echo rm f", "cp f g", "find . -name f", "xargs grep x", "git status", "git add -A", "git commit -m stash", "git reset", "git reset --soft HEAD~1",
			"git restore --staged f", "git switch main", "git rm f", "git mv f g", "git apply p", "git stash list", "git stash pop", "git rebase --continue", "git pull",
		},
		{destroys: true}: {
			"rm f", "/bin/rm -rf d", "mv f g", "unlink f", "git reset --hard", "git reset --merge", "git -C d checkout .", "git restore f", "git restore -SW f",
			"git switch -f main", "git rm -rf d", "git mv -f f g", "git apply -R p", "git clean -fd", "git stash", "git stash -m list", "git stash push f",
			"git merge --abort", "git rebase --skip", "git pull --autostash", "git read-tree -u --reset HEAD",
		},
		{destroys: true, unnamed: true}: {"rm f $X", "git reset $X", "git $X", "find . -delete", "xargs rm", "xargs git checkout", "sudo rm f", "eval $X"},
	} {
		for _, line := range lines {
			if s := stepOf(line); (kind{s.destroys(), s.destroysUnnamed()}) != want {
				t.Errorf("%s: destroys is %v and destroysUnnamed %v, want %+v", line, s.destroys(), s.destroysUnnamed(), want)
			}
		}
	}
}

func TestTheSameBranchInANewWorkTree(t *testing.T) {
	for line, want := range map[string]string{
		"git switch fix":                 "/r-fix fix",
		"git switch -c a/b main":         "/r-a-b -b a/b main",
		"git checkout -B fix":            "/r-fix -B fix",
		"git checkout -t origin/a/b":     "/r-a-b -b a/b origin/a/b",
		"git switch --detach v1":         "/r-v1 --detach v1",
		"git checkout --orphan pages v1": "/r-pages --detach v1",
	} {
		if got := strings.Join(stepOf(line).inNewWorkTree("/r").Args, " "); got != "git worktree add "+want {
			t.Errorf("%s: got %q, want it to end in %q", line, got, want)
		}
	}
}
