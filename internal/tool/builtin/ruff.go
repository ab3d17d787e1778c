package builtin

import (
	"cmp"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/tool"
)

var ruff = tool.Tool{
	Name:         "ruff",
	Files:        []string{"*.py", "*.pyi", "*.pyw", "*.ipynb"},
	Interpreters: []string{"python"},
	Configs: []configdetect.Candidate{
		{Name: ".ruff.toml", OptIn: "format", Extends: "extend"},
		{Name: "ruff.toml", OptIn: "format", Extends: "extend"},
		{Name: "pyproject.toml", Section: "tool.ruff", OptIn: "format", Extends: "extend"},
	},
	Init: &tool.Init{Config: "ruff.toml", Content: "[format]\n", Manifests: pythonManifests, Workspaces: pythonWorkspaces},
	Format: &tool.Command{
		Args:  []string{"format", "--force-exclude", "--no-cache"},
		Stdin: []string{"--stdin-filename", "{file}"},
		Batch: []string{"--check"},
		Codes: []int{1, 2},
		Hooks: []string{"ruff-format"},
		Verbs: []string{"format"},
		Drop:  ruffOwnFlags,
		Tune:  tuneRuff,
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
					Message: r.Message, Rule: rule, Fatal: rule == "invalid-syntax"})
			}
			return found
		}),
	},
}

var (
	pythonManifests  = []string{"pyproject.toml", "setup.py", "setup.cfg", "Pipfile", "requirements.txt"}
	pythonWorkspaces = []configdetect.Candidate{{Name: "pyproject.toml", Section: "tool.uv.workspace"}}
)

var ruffOwnFlags = []string{"--force-exclude", "--no-cache", "-n", "-e", "-s", "-o=", "--statistics"}

func tuneRuff(s *tool.Setup) {
	lineEndsAt(s, "format.line-ending")
	isolate(s, "--isolated")
}
