package session

import (
	"strings"
	"testing"
)

func TestWhichAncestorIsTheSession(t *testing.T) {
	// From the hook upward; "*" marks the session. All have a terminal.
	for _, line := range []string{
		"/bin/sh .git/hooks/pre-commit | git commit | /bin/bash -c x | *claude | -zsh",
		"/usr/bin/python3.12 -mpre_commit hook-impl | git commit | *-bash | sshd",
		"node /x/prek.js | timeout 5 git | bash | *bash | tmux",
		"npm run x | bash -lc x | *node /x/gemini.js | bash",
		"git commit | *bash worker.sh | /sbin/init",
		"sh -c x | *python3 agent.py",
	} {
		var chain []Ancestor
		want := 0
		for i, process := range strings.Split(line, " | ") {
			argv, marked := strings.CutPrefix(process, "*")
			if chain = append(chain, Ancestor{Pid: i, Argv: strings.Fields(argv), Terminal: true}); marked {
				want = i
			}
		}
		if got := owner(chain); got.Pid != want {
			t.Errorf("%s: got %q", line, got.Argv)
		}
	}
}
