package shell

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

func effects(line string) Effects {
	return EffectsOf(line, "/r", "/home", func(path string) bool { return slices.Contains([]string{"/r", "/r/src", "/r/lib"}, path) })
}

func TestLinesThatOnlyRead(t *testing.T) {
	for _, line := range []string{
		"", "ls -la src | head -3", "cd src && cat a.py 2>/dev/null >&2", "rg -n 'rm -rf' . 2>&1", "find . -name '*.py' | xargs grep -l x",
		"sed -n '1,20p;/new/p' a.py", "sed -e 's/w/e/g' a.py", "awk -F: 'NR>=3 {print $1}' a", "git -C src diff HEAD -- a", "git stash list",
		"git branch -a", "git clean -nd", "handrail status --json", "bash -lc 'git status'", `for f in *.py; do wc -l "$f"; done`,
		"sort < a | uniq -c", "echo $(git rev-parse HEAD)", "cat <<E\nrm a\nE\n", "timeout 5 /bin/ls",
	} {
		if got := effects(line); !got.ReadOnly || got.ByGit || got.Paths != nil || got.Patterns != nil {
			t.Errorf("%q: %+v", line, got)
		}
	}
}

func TestWhatALineNames(t *testing.T) {
	for line, want := range map[string]string{
		"echo 'unclosed":                    "",
		"ls() { rm a; }; ls":                "",
		"sh -c 'if'":                        "",
		"./ls":                              "",
		"$EDITOR":                           "",
		"sed -n $flags a":                   "",
		"sed 's/a/b/w out'":                 "",
		"git add a && git commit -m b":      "",
		"git rm --cached a":                 "",
		"handrail commit -m a":              "",
		"prettier --write . src":            "",
		"pytest -x src/a.py":                "",
		"uv run python -m pytest a.py":      "",
		"npx jest a.js; go test a.go":       "",
		"python3 gen.py a; bash g.sh b":     "a b",
		"touch test node a":                 "a node test",
		"find . -delete":                    "",
		"cd $x && touch a /r/b":             "b",
		"cat a > b 2>> c < d":               "b c",
		"ls &> a; ls >& b; echo $(touch c)": "a b c",
		"sed -i.bak 's/a/b/' a.py 'é b'":    "a.py é b",
		"sed -i '' -e s/a/b/ a.py":          "a.py",
		"sort -o a; gen --out=b; dd of=c":   "a b c of=c",
		"2to3 -w a.py":                      "a.py",
		"mkdir n/ && cd n && tee a":         "n/a",
		"(cd src; touch a); touch b ~/c":    "/home/c b src/a",
		"black -q src/*.py '*.md'":          "*.md src/*.py",
		"touch '[id]'/{a,b}":                `\[id\]/{a,b}`,
		"rm a src":                          "a src/**",
		"cp a b":                            "b",
		"cp -r src new":                     "new new/**",
		"cp -t lib a":                       "lib/a lib/a/**",
		"mv a src":                          "a src/a src/a/**",
		"git -C src mv a b":                 "src/a src/b",
		"git rm -r lib":                     "lib/**",
		"git diff --output=a":               "a",
		"git checkout main -- a":            "by git",
		"git stash pop && touch a":          "a by git",
		"handrail discard a":                "by git",

		`for f in a b; do sed -i s/x/y/ "$f"; done`:                        "a b",
		`for f in a b; do cat "$f"; done; make`:                            "",
		`f=a; echo > $f`:                                                   "a",
		"cat > a <<'E'\nopen('b')\nE\n":                                    "a",
		"python3 - <<'E'\n# it's\nopen('src/a.py', mode).write(x)\nE\n":    "src/a.py",
		"cat <<E | node\nfs.writeFileSync(\"Makefile\", x)\nE\n":           "Makefile",
		"bash <<E\necho > a\nE\n":                                          "a",
		"git apply <<'E'\n--- a/src/a\n+++ b/src/a\n--- /dev/null\nE\n":    "src/a",
		"apply_patch <<'E'\n*** Update File: a\n*** Move to: src/b\nE\nls": "a src/b",
	} {
		e := effects(line)
		got := slices.Concat(e.Paths, e.Patterns)
		if e.ByGit {
			got = append(got, "by git")
		}
		if got := strings.ReplaceAll(strings.Join(got, " "), "/r/", ""); got != want || e.ReadOnly {
			t.Errorf("%q names %q, want %q; read-only: %v", line, got, want, e.ReadOnly)
		}
	}
}

func TestWhatARealShellChangesIsNamed(t *testing.T) {
	for _, line := range []string{
		"mv src lib", "mv src new", "cp -r src/. lib", "cp src/*.py lib/", "rm -r s*", "git rm -q '*.py'", "git mv src/a.py lib",
		"cd src && echo x | tee -a *.py ../[x]", "touch lib/{a,b}.txt", `perl -e 'open F, ">", "lib/p q"'`, "cd 'src/[id]' && rm *",
	} {
		repo := testbed.NewRepo(t)
		for _, path := range []string{"src/a.py", "src/[id]/b c.py", "lib/c.py"} {
			repo.Write(path, path)
		}
		repo.CommitAll()
		e := EffectsOf(line, repo.Dir, repo.Home, func(path string) bool { info, err := os.Stat(path); return err == nil && info.IsDir() })
		repo.Must("bash", "-c", line)
		repo.Git("add", "-A")
		for path := range strings.SplitSeq(strings.TrimSuffix(repo.Git("diff", "--cached", "--no-renames", "--name-only", "-z"), "\x00"), "\x00") {
			if path == "" || !e.Names(filepath.Join(repo.Dir, path)) {
				t.Errorf("%q changed %q, and names %+v", line, path, e)
			}
		}
		if e.Names(repo.Path("other.txt")) {
			t.Errorf("%q names too much: %+v", line, e)
		}
	}
}

func FuzzEffects(f *testing.F) {
	for _, line := range []string{"sed -ne 's/a/\\' -", "cp -t", "mv -t a", "git -C", "awk - x", "python -c \"open('a')\" > ~/*"} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		e := effects(line)
		for _, path := range e.Paths {
			if e.ReadOnly || !filepath.IsAbs(path) || !e.Names(path) {
				t.Errorf("%q: %+v", line, e)
			}
		}
	})
}

func FuzzPatchPaths(f *testing.F) {
	f.Add("*** Begin Patch\r\n*** Add File: a b.go\r\n+*** Add File: no\r\n")
	f.Fuzz(func(t *testing.T, patch string) {
		for _, path := range PatchPaths(patch) {
			if path == "" || strings.Contains(path, "\n") || !strings.Contains(patch, path) {
				t.Errorf("%q names %q", patch, path)
			}
		}
	})
}
