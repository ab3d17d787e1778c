package testscripts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// TestConformance takes every role of every tool through the same cases.
// docs/adding-a-tool.md describes the fixtures.
func TestConformance(t *testing.T) {
	t.Parallel()
	for _, tool := range builtin.Tools {
		if tool.Sort != nil {
			t.Run(tool.Name+"/sort", func(t *testing.T) { newTrial(t, tool, tool.Sort).formats() })
		}
		if tool.Format != nil {
			t.Run(tool.Name+"/format", func(t *testing.T) { newTrial(t, tool, tool.Format).formats() })
		}
		if tool.Lint != nil {
			t.Run(tool.Name+"/lint", func(t *testing.T) { newTrial(t, tool, tool.Lint).lints() })
		}
	}
}

// trial is one role of a tool, in a repository made from its fixture.
type trial struct {
	*testbed.Repo
	tool    *tool.Tool
	command *tool.Command
	// fixture holds both the header's fields and the files.
	fixture            map[string]string
	first, second, odd string
	// ignored is empty for a tool that has no ignore rules.
	ignored []string
	// written is what each file should hold.
	written map[string]string
	// unlogged is set if the program is run with no script before it.
	unlogged bool
}

func newTrial(t *testing.T, tool *tool.Tool, command *tool.Command) *trial {
	t.Parallel()
	archive, err := txtar.ParseFile(filepath.Join("tools", tool.Name+".txtar"))
	if err != nil {
		t.Fatalf("every tool needs a fixture: %v", err)
	}
	c := &trial{Repo: testbed.NewRepo(t), tool: tool, command: command, fixture: map[string]string{}, written: map[string]string{}}
	for line := range strings.Lines(string(archive.Comment)) {
		key, value, _ := strings.Cut(strings.TrimSpace(line), ": ")
		c.fixture[key] = value
	}
	for _, file := range archive.Files {
		c.fixture[file.Name] = strings.ReplaceAll(string(file.Data), "$TOOLS", os.Getenv("HANDRAIL_TOOLS"))
	}
	if c.fixture["slow"] == "yes" {
		testbed.Slow(t)
	}
	path := func(name string) string { return strings.Replace(c.part("path"), "NAME", name, 1) }
	c.first, c.second, c.odd = path("first"), path("second"), path(cmp.Or(c.fixture["odd"], "-é b"))
	if c.part("ignored") != "none" {
		c.ignored = []string{c.part("ignored")}
	}
	c.logRuns(t)
	return c
}

func (c *trial) part(name string) string {
	if c.fixture[name] == "" {
		c.T.Fatalf("the fixture lacks %q", name)
	}
	return c.fixture[name]
}

// logRuns puts a script before the real program that notes each call.
func (c *trial) logRuns(t *testing.T) {
	names := c.tool.Binaries()
	name := names[max(0, slices.IndexFunc(names, func(name string) bool { _, err := exec.LookPath(name); return err == nil }))]
	testbed.Need(t, name)
	program, _ := exec.LookPath(name)
	c.Write(filepath.Join(c.Home, "bin", name), fmt.Sprintf("#!/bin/sh\necho \"$*\" >>\"$HOME/runs\"\nexec '%s' \"$@\"\n", program))
	c.Repo = c.With("PATH=" + strings.Join([]string{filepath.Join(c.Home, "bin"), testbed.Bin, os.Getenv("PATH")}, ":"))
}

// under returns the fixture's files in one folder.
func (c *trial) under(prefix string) map[string]string {
	files := map[string]string{}
	for name, content := range c.fixture {
		if name, ok := strings.CutPrefix(name, prefix); ok {
			files[name] = content
		}
	}
	return files
}

// unpack commits them.
func (c *trial) unpack(prefix string) {
	for name, content := range c.under(prefix) {
		c.Write(name, content)
	}
	c.CommitAll()
}

func (c *trial) put(content string, names ...string) {
	for _, name := range names {
		c.Write(name, content)
		c.written[name] = content
	}
}

func (c *trial) formats() {
	c.unpack("repo/")
	messy, tidy := c.part("messy"), c.part("tidy")
	if c.tool.Convention {
		// It needs no config, but must leave alone a file that was never formatted.
		c.put(messy+"\n", c.first)
		c.CommitAll()
	}
	c.put(messy, c.first)
	c.silentOn("unconfigured", c.first)
	c.Git("rm", "-qf", "--ignore-unmatch", c.first)
	_ = os.Remove(c.Path(c.first))
	c.unpack("config/")

	c.put(messy, append(c.ignored, c.first, c.odd)...)
	c.put(tidy, c.second)
	c.written[c.first], c.written[c.odd] = tidy, tidy
	c.expect("configured", []string{"formatted " + c.first, "formatted " + c.odd}, "--since", "HEAD")
	c.silentOn("ignored", c.ignored...)
	c.expectInOneBatch(nil)

	broken := c.part("broken")
	c.put(broken, c.first)
	got := c.Edited(c.first)
	squeezed := func(content string) string { return strings.Join(strings.Fields(content), "") }
	if left := c.Read(c.first); squeezed(left) != squeezed(broken) || got.Code == 1 {
		c.T.Errorf("a syntax error left %q: %+v", left, got)
	}
	c.put(broken, c.first)
	c.intact("a syntax error")

	// A batch may stop at the first file that it cannot read, and so not name the others.
	c.put(messy, c.second)
	c.Run("format-and-lint", "--", c.first, c.second)
	c.written[c.second] = tidy
	c.put(broken, c.first)
	c.intact("beside a syntax error")
}

func (c *trial) lints() {
	c.unpack("repo/")
	c.put(c.part("old"), append(c.ignored, c.first, c.second, c.odd)...)
	c.silentOn("unconfigured", c.first)
	c.unpack("config/")

	c.put(c.part("new"), append(c.ignored, c.first, c.odd)...)
	at := func(path, line string) string { return path + ":" + line + " " + c.tool.Name + " " + c.part("rule") }
	line := c.part("line")
	c.expect("only what is new", []string{at(c.first, line), at(c.odd, line)}, "--since", "HEAD")
	c.silentOn("ignored", c.ignored...)

	// Judged whole, the old finding shows: so it was there to be left out.
	oldLine := c.part("old line")
	c.expectInOneBatch([]string{at(c.first, oldLine), at(c.first, line), at(c.second, oldLine), at(c.odd, oldLine), at(c.odd, line)})

	c.put(c.part("broken"), c.first)
	got := c.Run("format-and-lint", "--since", "HEAD")
	if got.Code == 0 || !strings.Contains("\n"+got.Stderr, "\n"+c.first+":") {
		c.T.Errorf("a syntax error is not reported: %+v", got)
	}
	if wholeProject := c.command.Unit != nil; !wholeProject && !strings.Contains(got.Stderr, c.odd+":"+line+":") {
		c.T.Errorf("a syntax error hides another file's finding: %+v", got)
	}
	c.intact("a syntax error")
}

func (c *trial) silentOn(step string, names ...string) {
	for _, name := range names {
		if got := c.Edited(name); got != (testbed.Result{}) {
			c.T.Errorf("%s: %+v", step, got)
		}
	}
	c.intact(step)
}

// expect runs format-and-lint, whose whole report must be want, in any order.
func (c *trial) expect(step string, want []string, args ...string) {
	said := c.says(args...)
	if slices.Sort(want); !slices.Equal(said, want) {
		c.T.Errorf("%s: got %q, want %q", step, said, want)
	}
	c.intact(step)
}

// says returns the report of format-and-lint, sorted.
func (c *trial) says(args ...string) (said []string) {
	got := c.Run(append([]string{"format-and-lint", "--json"}, args...)...)
	var report struct {
		Findings  []report.Finding
		Formatted []struct{ Path, Tool string }
		Notices   []struct{ Kind, Message string }
	}
	if err := json.Unmarshal([]byte(got.Stdout), &report); err != nil {
		c.T.Fatalf("%q: %v: %+v", args, err, got)
	}
	for _, f := range report.Findings {
		said = append(said, fmt.Sprintf("%s:%d %s %s", f.Path, f.Line, f.Tool, f.Rule))
	}
	for _, f := range report.Formatted {
		said = append(said, "formatted "+f.Path)
	}
	for _, notice := range report.Notices {
		if notice.Kind != "remark" {
			said = append(said, notice.Message)
		}
	}
	slices.Sort(said)
	return said
}

// expectInOneBatch judges the files whole. A batch that does not work would
// go unnoticed otherwise, since each file is then piped.
func (c *trial) expectInOneBatch(want []string) {
	log := filepath.Join(c.Home, "runs")
	c.Write(log, "")
	c.expect("whole files", want, "--", c.first, c.second, c.odd)
	if c.unlogged {
		return
	}
	runs := slices.DeleteFunc(slices.Collect(strings.Lines(c.Read(log))), func(run string) bool {
		other := c.command == c.tool.Lint && c.tool.Format != nil && c.tool.Format.Args != nil && strings.HasPrefix(run, c.tool.Format.Args[0])
		return other || !strings.HasPrefix(run, strings.Join(c.command.Args, " "))
	})
	if batches := c.command.Batch != nil; len(runs) == 0 || batches && len(runs) > 1 {
		c.T.Errorf("three files took these runs: %q", runs)
	}
}

// intact checks the files' bytes, and that the work tree has gained nothing else.
func (c *trial) intact(step string) {
	for name, want := range c.written {
		if got := c.Read(name); got != want {
			c.T.Errorf("%s: %s is %q, want %q", step, name, got, want)
		}
	}
	for entry := range strings.FieldsFuncSeq(c.Git("status", "-z", "--ignored", "-uall"), func(r rune) bool { return r == 0 }) {
		if _, ours := c.written[entry[3:]]; !ours {
			c.T.Errorf("%s: git status shows %q", step, entry)
		}
	}
}
