package testscripts

import (
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/testbed"
)

// tryOut runs the README's commands for a repository, with only the binaries in bin.
func tryOut(t *testing.T, bin string) {
	repo := testbed.NewRepo(t).With("PATH=" + bin + ":" + os.Getenv("PATH"))
	repo.Write("a.go", "package  p\n")
	repo.Must("bash", "-ec", commandsIn(repo, "README.md")[1])
	repo.Write("b.go", "package  p\n")
	repo.Git("add", "b.go")
	repo.Git("commit", "-m", "b")
	if got := repo.Read("a.go") + repo.Git("show", "HEAD:b.go"); got != "package p\npackage p\n" {
		t.Errorf("got %q", got)
	}
}

func TestFromAReleaseArchive(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	source := testbed.Published(t)
	archive := strings.TrimSpace(source.Must("scripts/release", "../dist", runtime.GOOS+"/"+runtime.GOARCH))
	source.Must("tar", "-xzf", archive, "-C", source.Home, "--strip-components=1")
	tryOut(t, source.Home)
}

func TestFromACloneByTheReadme(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	source := testbed.Published(t)
	source.Git("clone", "file://"+source.Dir, "../clone")
	install, _, _ := strings.Cut(commandsIn(source, "README.md")[0], "\n")
	source.In("../clone").With("GOBIN="+source.Home, "GOFLAGS=-trimpath").Must("bash", "-ec", install)
	tryOut(t, source.Home)
}

func TestTheCommittedHooksAreWhatInstallWrites(t *testing.T) {
	t.Parallel()
	repo := testbed.NewRepo(t)
	repo.Must("handrail", "install", "claude", "--hooks-path", ".githooks")
	repo.Must("diff", "-r", ".githooks", testbed.Root()+"/.githooks")
	repo.Must("diff", ".claude/settings.json", testbed.Root()+"/plugins/handrail/hooks/hooks.json")
	if manifest := repo.Read(testbed.Root() + "/plugins/handrail/.claude-plugin/plugin.json"); !strings.Contains(manifest, `"`+cli.Version+`"`) {
		t.Errorf("the plugin's version is not %s", cli.Version)
	}
}
