// Package testscripts tests the installed binaries from outside. Most tests
// are .txtar scripts, in a folder per binary.
package testscripts

import (
	"os"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/handrail/handrail/internal/testbed"
)

func TestMain(m *testing.M) {
	testscript.Main(testbed.Build(m), programs)
}

func TestFormatAndLint(t *testing.T) { runScripts(t, "format-and-lint") }

func runScripts(t *testing.T, dir string, env ...string) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir:  dir,
		Cmds: commands,
		Setup: func(e *testscript.Env) error {
			home, err := os.MkdirTemp("", "handrail-home")
			e.Defer(func() { os.RemoveAll(home) })
			e.Values[testKey{}] = e.T()
			for _, variable := range append(testbed.Env(home), append(env, "TOOLS="+testbed.Tools(), "ROOT="+testbed.Root())...) {
				name, value, _ := strings.Cut(variable, "=")
				e.Setenv(name, os.Expand(value, e.Getenv))
			}
			return err
		},
	})
}
