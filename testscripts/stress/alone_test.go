package stress

import (
	"fmt"
	"maps"
	"os"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// exactly describes each file by its mode and bytes, and a link by its target.
func exactly(repo *testbed.Repo, names ...string) tree {
	files := tree{}
	for _, name := range names {
		if target, err := os.Readlink(repo.Path(name)); err == nil {
			files[name] = "link to " + target
		} else if info, err := os.Stat(repo.Path(name)); err == nil {
			files[name] = fmt.Sprintf("%v %q", info.Mode(), repo.Read(name))
		}
	}
	return files
}

func expectFiles(t *testing.T, when string, got, want tree) {
	t.Helper()
	all := maps.Clone(got)
	maps.Copy(all, want)
	for name := range all {
		if got[name] != want[name] {
			t.Errorf("%s, %s is %.200s, want %.200s", when, name, got[name], want[name])
		}
	}
}

// personsWork leaves every kind of uncommitted change under work/, and lists the files.
func personsWork(repo *testbed.Repo) (names []string) {
	for _, name := range []string{"text", "staged", "crlf", "binary", "mode", "deleted"} {
		repo.Write("work/"+name, "the committed "+name+"\n")
	}
	repo.Write("other", "other\n")
	repo.CommitAll()
	repo.Must("handrail", "install", "git")
	repo.Write("work/staged", "the committed staged\nstaged line\n")
	repo.Git("add", "work/staged")
	for name, content := range map[string]string{
		"text": "the committed text\nno line end", "staged": "the committed staged\nstaged line\nunstaged line\n",
		"crlf": "\ufeffone\r\ntwo\nthree\r\n", "binary": "\x00\x01\xff\xfe\r\n\x00", "new.png": "\x89PNG\r\n\x1a\n\x00\x00", "empty": "",
		"deep/er/café menu.txt": "caf\xe9 in Latin-1\n", "run.sh": "#!/bin/sh\necho run\n", "private": "for one reader\n", "blank": "\n\n \n",
	} {
		repo.Write("work/"+name, content)
		names = append(names, "work/"+name)
	}
	repo.Must("sh", "-ec", "cd work; chmod 755 mode; chmod 600 private; rm deleted; ln -s text link")
	return append(names, "work/mode", "work/deleted", "work/link")
}

func TestWhatAnAgentAloneWipesOfAPersonsWorkComesBackByteForByte(t *testing.T) {
	t.Parallel()
	for _, command := range []string{
		"git reset --hard", "git checkout .", "git checkout HEAD -- work", "git restore -SW .", "git checkout -f", "git switch -f -c fresh HEAD",
		"git clean -fd", "git reset --hard && git clean -fdx", "git stash", "git stash -u && git stash drop", "git rm -rf work",
		"rm -rf work", "cd work && rm -r *", "mv other work/binary", "mv other work/run.sh", "git diff --binary | git apply -R",
		`target=$(echo work); rm -rf "$target"`, "git ls-files -o -z | xargs -0 rm",
	} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			repo := testbed.NewRepo(t)
			agent := repo.Claude("alone")
			names := personsWork(repo)
			want := exactly(repo, names...)
			if got := agent.Bash(command); got.Code != 0 || maps.Equal(exactly(repo, names...), want) {
				t.Fatalf("it wiped nothing: %+v", got)
			}
			hints := restoreHint.FindAllString(fmt.Sprint(agent.Heard), -1)
			if hints == nil {
				t.Fatalf("the agent was not told: %+v", agent.Heard)
			}
			for _, hint := range hints {
				if got := agent.Bash(hint); got.Code != 0 {
					t.Errorf("%s: %+v", hint, got)
				}
			}
			expectFiles(t, "after restore", exactly(repo, names...), want)
		})
	}
}
