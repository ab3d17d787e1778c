package tool

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/settings"
)

func TestWhichToolsRunAndWhyNot(t *testing.T) {
	optIn := func(name string) []configdetect.Candidate {
		return []configdetect.Candidate{{Name: name, OptIn: configdetect.Always}}
	}
	tools := []*Tool{
		{Name: "first", Files: []string{"*.x"}, Configs: optIn(".first"), Format: &Command{Hooks: []string{"first"}}},
		{Name: "second", Files: []string{"*.x"}, Configs: optIn(".second"), Format: &Command{}},
	}
	const hook = "repos: [{repo: local, hooks: [{id: first, exclude: '%s'}]}]"
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"no config":     {nil, "first: not configured; second: not configured"},
		"one config":    {map[string]string{".second": ""}, "first: not configured; second runs"},
		"a tie":         {map[string]string{".first": "", ".second": ""}, "first runs; second: first formats this file instead: it comes first in the catalogue"},
		"a nearer one":  {map[string]string{".first": "", "d/.second": ""}, "first: second formats this file instead: its config is nearer; second runs"},
		"a hook":        {map[string]string{".pre-commit-config.yaml": fmt.Sprintf(hook, "none")}, "first runs; second: not configured"},
		"a hook's list": {map[string]string{".first": "", ".pre-commit-config.yaml": fmt.Sprintf(hook, "^d/")}, "first: its hook in .pre-commit-config.yaml leaves this file out; second: not configured"},
		"switched off":  {map[string]string{".first": "", ".handrail.toml": "tools.first.enabled = false"}, "first: switched off in .handrail.toml; second: not configured"},
		"excluded":      {map[string]string{".first": "", ".handrail.toml": "exclude = ['d']"}, "it is excluded in .handrail.toml"},
		"too large":     {map[string]string{".first": "", "d/a.x": strings.Repeat(" ", files.Limit+1)}, "first: it is larger than the limit of 8 MiB; second: not configured"},
	} {
		top := t.TempDir()
		for _, batch := range []map[string]string{{".git/HEAD": "", "d/a.x": "", "node_modules/.bin/first": "", "node_modules/.bin/second": ""}, c.files} {
			for name, content := range batch {
				path := filepath.Join(top, name)
				if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(content), 0o777) != nil {
					t.Fatal("cannot write", path)
				}
			}
		}
		s, _, _ := settings.Load(top)
		planner := NewPlanner(new(configdetect.Search), top, s, tools)
		plan, err := planner.Plan(planner.File(filepath.Join(top, "d", "a.x")))
		var said []string
		if plan.Skip != nil {
			said = append(said, plan.Skip.Error())
		}
		for _, step := range plan.Steps {
			if step.Skip == nil {
				said = append(said, step.Tool.Name+" runs")
			} else {
				said = append(said, step.Tool.Name+": "+step.Skip.Error())
			}
		}
		if got := strings.Join(said, "; "); got != c.want || err != nil {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
