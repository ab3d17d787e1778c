package testscripts

import (
	"cmp"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// TestOwnVerdict gives each fixture's project to the tool's own commands, and to us.
// docs/adding-a-tool.md describes the fixtures.
func TestOwnVerdict(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	for _, tool := range builtin.Tools {
		t.Run(tool.Name, func(t *testing.T) { newTrial(t, tool, nil).agrees() })
	}
}

// verdict is what a check leaves behind: each file's content, and "path:line" for each line with a finding.
type verdict struct {
	contents map[string]string
	places   []string
}

func (c *trial) agrees() {
	project := c.under("project/")
	if len(project) == 0 {
		c.T.Fatal("the fixture has no project")
	}
	names := slices.Sorted(maps.Keys(project))
	judge := func(check func() []string) verdict {
		c.Git("clean", "-qfdx")
		for name, content := range project {
			c.Write(name, content)
		}
		v := verdict{map[string]string{}, slices.Compact(slices.Sorted(slices.Values(check())))}
		for name := range project {
			v.contents[name] = c.Read(name)
		}
		return v
	}
	c.Git("commit", "-q", "--allow-empty", "-m", "Start")
	own := judge(func() []string { return c.ownCommands(names) })
	if cmp.Or(c.tool.Sort, c.tool.Format) != nil && maps.Equal(own.contents, project) || c.tool.Lint != nil && len(own.places) == 0 {
		c.T.Fatal("the tool's own command has nothing against the project")
	}
	c.compare("together", own, judge(func() []string { return c.ourPlaces("--since", "HEAD") }))
	// A file on its own is piped, where a tool may forget its config's lists of files.
	if c.tool.Format != nil || c.tool.Lint == nil || !c.tool.Lint.OnDisk {
		c.compare("one by one", own, judge(func() (places []string) {
			for _, name := range names {
				places = append(places, c.ourPlaces("--", name)...)
			}
			return places
		}))
	}
}

// ownCommands formats, and then lints, as a user would.
func (c *trial) ownCommands(names []string) []string {
	run := func(command *tool.Command, key string) string {
		if command == nil {
			return ""
		}
		got := c.Run("sh", "-c", c.part(key))
		c.T.Logf("%s: exit %d\n%s%s", c.part(key), got.Code, got.Stdout, got.Stderr)
		return got.Stdout + got.Stderr
	}
	run(c.tool.Sort, "own sort")
	run(c.tool.Format, "own format")
	return placesIn(strings.ReplaceAll(run(c.tool.Lint, "own lint"), c.Dir+"/", ""), names)
}

// placesIn reads a report as a person does: "path:line", or a path with "line:column" on the lines below it.
func placesIn(report string, names []string) (places []string) {
	joined, below, heading := regexp.MustCompile(`([^\s:\[]+):(\d+)`), regexp.MustCompile(`^\s+(\d+):\d+\s`), ""
	for line := range strings.Lines(regexp.MustCompile("\x1b\\[[0-9;]*m").ReplaceAllString(report, "")) {
		if name := filepath.Clean(strings.TrimSpace(line)); slices.Contains(names, name) {
			heading = name
		} else if match := below.FindStringSubmatch(line); match != nil && heading != "" {
			places = append(places, heading+":"+match[1])
		} else if match := joined.FindStringSubmatch(line); match != nil && slices.Contains(names, filepath.Clean(match[1])) {
			places = append(places, filepath.Clean(match[1])+":"+match[2])
		}
	}
	return places
}

// ourPlaces takes a notice for a place too, so that it shows as a difference.
func (c *trial) ourPlaces(args ...string) (places []string) {
	for _, said := range c.says(args...) {
		if place, _, isFinding := strings.Cut(said, " "+c.tool.Name+" "); isFinding {
			places = append(places, place)
		} else if !strings.HasPrefix(said, "formatted ") {
			places = append(places, said)
		}
	}
	return places
}

func (c *trial) compare(how string, own, ours verdict) {
	if !slices.Equal(ours.places, own.places) {
		c.T.Errorf("%s: we report %q, and the tool %q", how, ours.places, own.places)
	}
	for name, want := range own.contents {
		if got := ours.contents[name]; got != want {
			c.T.Errorf("%s: we leave %s as %q, and the tool as %q", how, name, got, want)
		}
	}
}
