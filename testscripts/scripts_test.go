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

func TestHandoffGuard(t *testing.T) { runScripts(t, "handoff-guard") }

func TestDeliverLeaf(t *testing.T) { runScripts(t, "deliver-leaf") }

func TestHandrail(t *testing.T) { runScripts(t, "handrail") }

func TestJournal(t *testing.T) { runScripts(t, "journal") }

func TestHookRunners(t *testing.T) {
	t.Parallel()
	for _, runner := range []string{"pre-commit", "prek"} {
		t.Run(runner, func(t *testing.T) { runScripts(t, "runners", "RUNNER="+runner) })
	}
}

func TestCopies(t *testing.T) { runScripts(t, "copies") }

func TestEnforced(t *testing.T) { runScripts(t, "enforced") }
func TestCopiesThatFrameworksBuild(t *testing.T) {
	t.Parallel()
	for _, runner := range []string{"pre-commit", "prek"} {
		t.Run(runner, func(t *testing.T) { runScripts(t, "copies/frameworks", "RUNNER="+runner) })
	}
}

func TestSorters(t *testing.T) { runScripts(t, "sorters") }

func TestVerdicts(t *testing.T) { runScripts(t, "verdicts") }

func TestProjects(t *testing.T) { runScripts(t, "projects") }

func TestPythonCheckers(t *testing.T) {
	t.Parallel()
	for _, checker := range []string{"mypy", "pyright", "basedpyright", "ty"} {
		t.Run(checker, func(t *testing.T) { runScripts(t, "projects/python", "CHECKER="+checker) })
	}
}

func TestShadow(t *testing.T) { runScripts(t, "shadow") }

func TestFaults(t *testing.T) { runScripts(t, "faults") }

// TestCommits runs the commit path under each git and each way to store a repository.
func TestCommits(t *testing.T) {
	t.Parallel()
	t.Run("machine", func(t *testing.T) { runScripts(t, "commit") })
	t.Run("others", func(t *testing.T) {
		testbed.Slow(t)
		t.Run("machine-linked", func(t *testing.T) { runScripts(t, "commit", "LINKED=1") })
		t.Run("newest", func(t *testing.T) { runScripts(t, "commit", testbed.NewestGit(t)) })
		t.Run("newest-reftable-linked", func(t *testing.T) {
			runScripts(t, "commit", testbed.NewestGit(t), "GIT_DEFAULT_REF_FORMAT=reftable", "LINKED=1")
		})
	})
}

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
