package tool

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/settings"
)

func TestWhatIsEnforcedAndNotRun(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	top := t.TempDir()
	if err := os.MkdirAll(filepath.Join(top, ".github", "workflows"), 0o777); err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{
		"third.toml":              "",
		".git":                    "",
		".handrail.toml":          "tools.vale.enabled = false",
		".gitlab-ci.yml":          "a: {script: [npx knip --strict, first check $FLAGS, first validate, second, third $FLAGS, vale ., tsc --version]}",
		"Makefile":                "a:\n\tknip\n\tpython -m vulture src\n",
		"lefthook.yml":            "a: [",
		".golangci.yml":           "formatters: {enable: [gci]}",
		".github/workflows/a.yml": "jobs: {a: {steps: [{uses: github/codeql-action/analyze@v3}]}}",
		".pre-commit-config.yaml": "repos: [{repo: a, hooks: [{id: check-yaml}, {id: second-hook}, {id: format-and-lint}]}," +
			"{repo: meta, hooks: [{id: identity}]}]",
	} {
		if err := os.WriteFile(filepath.Join(top, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	s, _, _ := settings.Load(top)
	got := NewPlanner(new(configdetect.Search), top, s, []*Tool{
		{Name: "first", Lint: &Command{Verbs: []string{"check"}}}, {Name: "second", Lint: &Command{Hooks: []string{"second-hook"}}},
		{Name: "third", Lint: &Command{}, Configs: []configdetect.Candidate{{Name: "third.toml"}}},
	}).Uncovered()
	const notInCatalogue = "it is not in the catalogue"
	want := []Uncovered{
		{"check-yaml", ".pre-commit-config.yaml", "check-yaml", notInCatalogue, "", false},
		{"codeql", ".github/workflows/a.yml", "codeql", notInCatalogue, "", true},
		{"first", ".gitlab-ci.yml", "first check …", unknownFlags, "[tools.first]\nenabled = true\n", true},
		{"first validate", ".gitlab-ci.yml", "first validate", "handrail runs only this program's other commands", "", true},
		{"gci", ".golangci.yml", "gci -l .", notInCatalogue, "", true},
		{"knip", ".gitlab-ci.yml", "knip --strict", notInCatalogue, "", true},
		{"lefthook.yml", "lefthook.yml", "", "its commands cannot be read: line 1: sequence end token ']' not found", "", false},
		{"third", ".gitlab-ci.yml", "third …", "handrail runs the tool, but without this command's flags, which cannot be known", "", true},
		{"vulture", "Makefile", "vulture src", notInCatalogue, "[tools.vulture]\nfiles = [\"*.py\"]\nlint = [\"vulture\", \"{file}\"]\n", false},
	}
	if !slices.Equal(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}
