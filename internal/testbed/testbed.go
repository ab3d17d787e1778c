// Package testbed gives tests the real binaries, the real tools, and an
// environment that has nothing of the person or agent who runs them.
package testbed

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
)

// Root is the top of this module.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Tools is where scripts/with-tools put the pinned tools, or "".
func Tools() string { return os.Getenv("HANDRAIL_TOOLS") }

// Bin holds the binaries, once Build has run.
var Bin string

// Build installs the binaries for m's tests, and removes them afterwards.
func Build(m *testing.M) interface{ Run() int } { return built{m} }

type built struct{ *testing.M }

func (b built) Run() int {
	var err error
	if Bin, err = os.MkdirTemp("", "handrail-bin"); err != nil {
		panic(err)
	}
	defer os.RemoveAll(Bin)
	install := exec.Command("go", "install", "./cmd/...")
	install.Dir, install.Env = Root(), append(os.Environ(), "GOBIN="+Bin)
	if out, err := install.CombinedOutput(); err != nil {
		fmt.Printf("go install: %v\n%s", err, out)
		return 1
	}
	return b.M.Run()
}

// Need ends the test unless all the programs are installed: as a failure under
// scripts/with-tools, which promises them, and otherwise as a skip.
func Need(t interface {
	Skip(...any)
	Fatal(...any)
}, programs ...string) {
	for _, program := range programs {
		if _, err := exec.LookPath(program); err == nil {
			continue
		}
		message := "BLOCKED: " + program + " is not installed; scripts/test installs it"
		if Tools() != "" {
			t.Fatal(message)
		}
		t.Skip(message)
	}
}

// NewestGit is the PATH variable that puts the pinned, newest git first.
func NewestGit(t testing.TB) string {
	dir := filepath.Join(Tools(), "git", "bin")
	Need(t, filepath.Join(dir, "git"))
	return "PATH=" + strings.Join([]string{Bin, dir, os.Getenv("PATH")}, string(filepath.ListSeparator))
}

// toolchains keeps compilers working, and their caches warm, under another HOME.
var toolchains = sync.OnceValue(func() (env []string) {
	names := []string{"GOCACHE", "GOMODCACHE", "GOFLAGS", "GOTOOLCHAIN"}
	values, _ := exec.Command("go", append([]string{"env"}, names...)...).Output()
	for i, value := range strings.Split(strings.TrimSuffix(string(values), "\n"), "\n") {
		env = append(env, names[i]+"="+value)
	}
	home, _ := os.UserHomeDir()
	return append(env, "RUSTUP_HOME="+cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(home, ".rustup")))
})

// Env is a whole environment around a scratch home. It is built from nothing,
// so no variable of git or of an agent host can leak in.
func Env(home string) []string {
	config := "[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n[gc]\nauto = 0\n[maintenance]\nauto = false\n"
	if err := os.WriteFile(filepath.Join(home, ".gitconfig"), []byte(config), 0o600); err != nil {
		panic(err)
	}
	return append([]string{
		"HOME=" + home, "PATH=" + Bin + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1", "GOPROXY=off", "GIT_EDITOR=true",
	}, toolchains()...)
}

// Payload returns a recorded event of a host, moved to the repository at top.
func Payload(name, top string) string {
	content, err := os.ReadFile(filepath.Join(Root(), "testscripts", "payloads", name+".json"))
	if err != nil {
		panic(err)
	}
	return strings.ReplaceAll(string(content), "/home/user/repo", top)
}

// Slow keeps a test out of the quick suite. SLOW=1 runs it, as CI does.
func Slow(t interface{ Skip(...any) }) {
	if os.Getenv("SLOW") == "" {
		t.Skip("slow: SLOW=1 runs it")
	}
}
