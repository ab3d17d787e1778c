package builtin

import (
	"cmp"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/pyregexp"
)

var black = tool.Tool{
	Name:         "black",
	Files:        []string{"*.py", "*.pyi"},
	Interpreters: []string{"python"},
	Configs:      []configdetect.Candidate{{Name: "pyproject.toml", Section: "tool.black", OptIn: configdetect.Always}},
	Init:         &tool.Init{Config: "pyproject.toml", Content: "[tool.black]\n", Manifests: pythonManifests, Workspaces: pythonWorkspaces},
	Format: &tool.Command{
		Stdin: []string{"--quiet", "--stdin-filename", "{file}", "-"},
		Batch: []string{"--check"},
		Codes: []int{1, 123},
		Hooks: []string{"black", "black-jupyter"},
		Tune: func(s *tool.Setup) {
			if s.Config == nil {
				return
			}
			s.Flags = append([]string{"--config", s.Config.Path}, s.Flags...)
			if s.Config.Value("check") == true || s.Config.Value("diff") == true {
				s.Obstacle = `its config sets "check" or "diff", so it prints no formatted code`
			}
			extra := cmp.Or(s.Config.Text("extend-exclude"), s.Config.Text("extend_exclude"))
			exclude := cmp.Or(s.Config.Text("exclude"), `/(\.(direnv|eggs|git|hg|ipynb_checkpoints|(mypy|pytest|ruff)_cache|nox|svn|tox|venv|vscode)|__pypackages__|_?build|buck-out|dist|venv)/`)
			// On stdin black applies only force-exclude.
			s.Ignores = func(path string) bool {
				matches := func(pattern string) bool {
					matched, err := pyregexp.Search(pattern, "/"+relative(s.Config.Dir(), path))
					if err != nil {
						s.Obstacle = s.Config.Path + ": " + err.Error()
					}
					return matched
				}
				return matches(exclude) || extra != "" && matches(extra)
			}
		},
	},
}
