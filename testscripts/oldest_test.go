package testscripts

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// TestOldest takes the oldest version of a tool, where that is pinned, through the conformance test.
func TestOldest(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	for _, each := range builtin.Tools {
		program := testbed.Oldest(each.Name, each.Package, each.Oldest)
		old := func(t *testing.T, command *tool.Command) *trial {
			testbed.Need(t, program)
			c := newTrial(t, each, command)
			if len(c.under("oldest/config/")) > 0 {
				maps.DeleteFunc(c.fixture, func(name, _ string) bool { return strings.HasPrefix(name, "config/") })
			}
			maps.Copy(c.fixture, c.under("oldest/"))
			// A link, since the version is told from where the program lies.
			link := filepath.Join(c.Home, "bin", each.Name)
			if c.unlogged = true; os.Remove(link) != nil || os.Symlink(program, link) != nil {
				t.Fatal("cannot link", program)
			}
			return c
		}
		if program != "" && each.Format != nil {
			t.Run(each.Name+"/format", func(t *testing.T) { old(t, each.Format).formats() })
		}
		if program != "" && each.Lint != nil {
			t.Run(each.Name+"/lint", func(t *testing.T) { old(t, each.Lint).lints() })
		}
	}
}
