package testscripts

import (
	"os"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// The frameworks build the hooks themselves, from a git URL.
func TestUnderThePreCommitFrameworks(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	for _, framework := range []string{"pre-commit", "prek"} {
		t.Run(framework, func(t *testing.T) {
			t.Parallel()
			testbed.Need(t, framework, "ruff")
			source := testbed.Published(t)
			repo := testbed.NewRepo(t).With("PATH=" + os.Getenv("PATH"))
			repo.Env = append(repo.Env, "GOFLAGS=-trimpath -buildvcs=false") // shares the build cache between clones
			repo.Write(".pre-commit-config.yaml", "default_install_hook_types: [pre-commit, prepare-commit-msg]\nrepos:\n- repo: file://"+source.Dir+
				"\n  rev: "+source.Head()+"\n  hooks:\n  - id: handoff-guard\n    args: [--own, '*.py']\n  - id: format-and-lint\n")
			repo.Write("ruff.toml", "lint.select = ['F']\n[format]\n")
			repo.Write("old.py", "import os\n\na=1\nb=2\n")
			repo.CommitAll()
			base := repo.Head()
			repo.Must(framework, "install")
			expect := func(code int, said string, argv ...string) {
				t.Helper()
				if got := repo.Run(argv...); got.Code != code || !strings.Contains(got.Stdout+got.Stderr, said) {
					t.Fatalf("%q: want exit %d and %q, got %+v", argv, code, said, got)
				}
			}

			repo.Write("old.py", "import os\n\na=1\nb=3\n")
			repo.Git("add", "old.py")
			expect(1, "formatted old.py", "git", "commit", "-m", "edit")
			if staged, left := repo.Git("show", ":old.py"), repo.Read("old.py"); staged != "import os\n\na=1\nb=3\n" || left != "import os\n\na=1\nb = 3\n" {
				t.Errorf("staged %q, left %q", staged, left)
			}
			expect(0, "Passed", "git", "commit", "-am", "edit")
			repo.Git("mv", "old.py", "moved.py")
			expect(0, "Passed", "git", "commit", "-m", "move")

			repo.Write("notes.txt", "theirs\n")
			repo.Git("add", "notes.txt")
			expect(1, "outside your own paths", "git", "commit", "-m", "foreign")
			expect(1, "outside your own paths", "git", "commit", "--no-verify", "-m", "foreign")
			repo.CommitAll()

			expect(0, "Passed", framework, "run", "--from-ref", base, "--to-ref", "HEAD")
			repo.Write("new.py", "import sys\n")
			repo.CommitAll()
			expect(1, "new.py:1:8", framework, "run", "--from-ref", base, "--to-ref", "HEAD")
			expect(1, "moved.py:1:8", framework, "run", "--all-files")
			if left := repo.Read("moved.py"); left != "import os\n\na = 1\nb = 3\n" {
				t.Errorf("--all-files left %q", left)
			}

			// An agent's commit is held once for what it breaks elsewhere, and judged without its unstaged work.
			repo.Write("links", "#!/bin/sh\nfor name in a.py gone.py; do grep -qs target $name || echo \"new.py:1: no target in $name\"; done\n")
			repo.Write(".handrail.toml", "[tools.links]\nfiles = ['*.py']\nlint = ['./links']\nproject = true\n")
			repo.Write("a.py", "target = 1\n")
			repo.CommitAll()
			repo = repo.With("HANDRAIL_SESSION=one")
			repo.Write("a.py", "other = 1\n")
			repo.Git("add", "a.py")
			repo.Write("a.py", "other = 1\ntarget = 1\n")
			if got := repo.Run("git", "commit", "-m", "break"); got.Code != 1 || !strings.Contains(got.Stderr, "new.py:1:1: no target in a.py") || strings.Contains(got.Stderr, "gone.py") {
				t.Fatalf("the first try: %+v", got)
			}
			expect(0, "Passed", "git", "commit", "-m", "break")
		})
	}
}
