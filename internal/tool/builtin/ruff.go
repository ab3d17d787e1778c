package builtin

import (
	"cmp"
	"slices"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var ruff = tool.Tool{
	Name:         "ruff",
	Oldest:       "0.0.291",
	Files:        []string{"*.py", "*.pyi", "*.pyw", "*.ipynb"},
	Interpreters: []string{"python"},
	Configs: []configdetect.Candidate{
		{Name: ".ruff.toml", OptIn: "format", Extends: "extend"},
		{Name: "ruff.toml", OptIn: "format", Extends: "extend"},
		{Name: "pyproject.toml", Section: "tool.ruff", OptIn: "format", Extends: "extend"},
	},
	Init: &tool.Init{Config: "ruff.toml", Content: "[format]\n", Manifests: pythonManifests, Workspaces: pythonWorkspaces},
	Format: &tool.Command{
		Args:  []string{"format", "--force-exclude"},
		Stdin: []string{"--stdin-filename", "{file}"},
		Batch: []string{"--check"},
		Codes: []int{1},
		Hooks: []string{"ruff-format"},
		Verbs: []string{"format"},
		Drop:  ruffOwnFlags,
		Tune: func(s *tool.Setup) {
			if tuneRuff(s); !s.Before("0.1.2") {
				s.Flags = append(s.Flags, "--no-cache")
			}
			// Early versions answer an excluded file with nothing.
			if c := s.Config; c != nil && s.Before("0.1.7") {
				ignore(s, ignoring(s, c.Dir(), slices.Concat(c.Strings("exclude"), c.Strings("extend-exclude"), c.Strings("format.exclude"))))
			}
		},
	},
	Lint: &tool.Command{
		Args:  []string{"check", "--force-exclude", "--no-cache", "--no-fix", "--no-fix-only", "--output-format=json"},
		Stdin: []string{"--stdin-filename", "{file}"},
		Batch: []string{},
		Codes: []int{1},
		Hooks: []string{"ruff", "ruff-check"},
		Verbs: []string{"check"},
		Drop:  ruffOwnFlags,
		Tune:  tuneRuff,
		Parse: jsonOnStdout(func(report []struct {
			Filename, Code, Message string
			Cell                    int
			Location                struct{ Row, Column int }
		}) (found []finding) {
			for _, r := range report {
				rule := cmp.Or(r.Code, "invalid-syntax")
				found = append(found, finding{Path: r.Filename, Cell: r.Cell, Line: r.Location.Row, Column: r.Location.Column,
					Message: r.Message, Rule: rule, Fatal: rule == "invalid-syntax" || rule == "E999"})
			}
			return found
		}),
	},
}

var (
	pythonManifests  = []string{"pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt"}
	pythonWorkspaces = []configdetect.Candidate{{Name: "pyproject.toml", Section: "tool.uv.workspace"}}
)

var ruffOwnFlags = []string{"--force-exclude", "--no-cache", "-n", "-e", "-s", "-w", "-o=", "--statistics"}

func tuneRuff(s *tool.Setup) {
	lineEndsAt(s, "format.line-ending")
	// With no config of its own it reads requires-python, as it does from one that is named.
	if project := s.Search.File(s.Dir, "pyproject.toml"); s.Config == nil && project != "" && !s.Before("0.10") {
		isolate(s, "--config="+project)
	}
	isolate(s, "--isolated")
	if s.Config.Value("include") == nil {
		return
	}
	var lists []func(string) bool
	for config, replaced := s.Config, false; config != nil; config = config.Parent {
		// An inherited list is meant from the config that has it.
		for _, key := range []string{"extend-include", "include"} {
			if globs := config.Strings(key); !slices.Equal(globs, config.Parent.Strings(key)) && (key != "include" || !replaced) {
				lists, replaced = append(lists, fnmatching(s, config.Dir(), globs)), replaced || key == "include"
			}
		}
	}
	includeOnly(s, func(path string) bool {
		return slices.ContainsFunc(lists, func(includes func(string) bool) bool { return includes(path) })
	})
}
