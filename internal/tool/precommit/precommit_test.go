package precommit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handrail/handrail/configdetect"
)

// load returns the hooks of a config whose one hook has these fields, beside a directory src.
func load(t *testing.T, fields string) []*Hook {
	top := t.TempDir()
	config := "repos: [{repo: local, hooks: [{id: a, " + fields + "}]}]"
	if os.Mkdir(filepath.Join(top, "src"), 0o777) != nil || os.WriteFile(filepath.Join(top, FileName), []byte(config), 0o666) != nil {
		t.Fatal("cannot write in", top)
	}
	hooks, err := Load(new(configdetect.Search), top)
	if err != nil {
		t.Fatal(err)
	}
	return hooks
}

func TestOnlyHooksThatRunAtCommitCount(t *testing.T) {
	for stages, want := range map[string]int{"[pre-commit]": 1, "[commit, manual]": 1, "[pre-push]": 0} {
		if got := len(load(t, "stages: "+stages)); got != want {
			t.Errorf("%s: %d hooks", stages, got)
		}
	}
}

func TestWhichFilesAHookCovers(t *testing.T) {
	for fields, want := range map[string]bool{
		"name: a":                       true,
		"files: ^src/":                  true,
		"files: ^a":                     false,
		"files: '^(?!src)'":             false,
		"files: ^src/, exclude: a.py$":  false,
		"types: [file, python]":         true,
		"types: [python, shell]":        false,
		"types_or: [python, shell]":     true,
		"exclude_types: [python, rust]": false,
	} {
		if got, err := load(t, fields)[0].Covers("src/a.py", ""); got != want || err != nil {
			t.Errorf("%s: got %v, %v", fields, got, err)
		}
	}
}

func TestAHooksFlagsCannotMakeAToolWrite(t *testing.T) {
	for fields, want := range map[string]string{
		"args: [--fix, --unsafe-fixes, --select, F]":       "--select F",
		"args: [--output-format, github, --fixable=F]":     "--fixable=F",
		"args: [--exclude, src, .]":                        "--exclude=src",
		"entry: uv run ruff check --preview, args: [-q]":   "--preview",
		"entry: 'ruff check --preview && ls', args: [-n]":  "-n",
		"entry: ruff check --diff src, args: [--isolated]": "--isolated",
	} {
		if got := strings.Join(load(t, fields)[0].Flags([]string{"ruff"}, nil), " "); got != want {
			t.Errorf("%s: got %q", fields, got)
		}
	}
}
