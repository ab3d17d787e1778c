package builtin

import (
	"cmp"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/pyregexp"
)

var black = tool.Tool{
	Name:         "black",
	Oldest:       "21.4b0",
	Files:        []string{"*.py", "*.pyi"},
	Interpreters: []string{"python"},
	Configs:      []configdetect.Candidate{{Name: "pyproject.toml", Section: "tool.black", OptIn: configdetect.Always}},
	Init:         &tool.Init{Config: "pyproject.toml", Content: "[tool.black]\n", Manifests: pythonManifests, Workspaces: pythonWorkspaces},
	Format: &tool.Command{
		Stdin:  []string{"--quiet", "--stdin-filename", "{file}", "-"},
		Batch:  []string{"--check"},
		Codes:  []int{1},
		Hooks:  []string{"black", "black-jupyter"},
		Valued: []string{"--force-exclude"},
		Tune:   tuneBlack,
	},
}

const blackExcludes = `/(\.(direnv|eggs|git|hg|ipynb_checkpoints|(mypy|pytest|ruff)_cache|nox|svn|tox|venv|vscode)|__pypackages__|_?build|buck-out|dist|venv)/`

func tuneBlack(s *tool.Setup) {
	root, source := s.Dir, "its flags"
	if s.Config != nil {
		root, source = s.Config.Dir(), s.Config.Path
		s.Flags = append([]string{"--config", s.Config.Path}, s.Flags...)
	}
	if s.Config.Value("check") == true || s.Config.Value("diff") == true {
		s.Obstacle = `its config sets "check" or "diff", so it prints no formatted code`
	}
	setting := func(name string) string {
		return cmp.Or(flagValue(s, "--"+name), s.Config.Text(name), s.Config.Text(strings.ReplaceAll(name, "-", "_")))
	}
	matches := func(pattern, subject string) bool {
		matched, err := pyregexp.Search(pattern, subject)
		if err != nil {
			s.Obstacle = source + ": " + err.Error()
		}
		return matched
	}
	// On stdin black applies only force-exclude. Walking, it also tries each directory.
	exclude, extra := setting("exclude"), setting("extend-exclude")
	if s.Config != nil || !s.Named {
		exclude = cmp.Or(exclude, blackExcludes)
	}
	s.Ignores = func(path string) bool {
		walked := "/"
		for part := range strings.SplitAfterSeq(relative(root, path), "/") {
			if walked += part; exclude != "" && matches(exclude, walked) || extra != "" && matches(extra, walked) {
				return true
			}
		}
		return false
	}
	if include := setting("include"); include != "" {
		includeOnly(s, func(path string) bool { return matches(include, "/"+relative(root, path)) || s.Obstacle != "" })
	}
}
