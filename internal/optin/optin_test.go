package optin

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/testbed"
)

func TestWhereAnOptInGoes(t *testing.T) {
	t.Setenv("HOME", t.TempDir())
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	for names, want := range map[string]string{
		"notes.txt":                           "",
		"a.py":                                "ruff.toml",
		"a.go":                                ".handrail.toml",
		"a.py pyproject.toml":                 "pyproject.toml",
		"a.py .prettierrc a.js":               "ruff.toml",
		"api/a.py api/pyproject.toml":         "api/pyproject.toml",
		"web/a.js web/package.json":           "web/.prettierrc",
		"web/a.js web/package.json stray.js":  "web/.prettierrc",
		"a.py pyproject.toml a.go tools/b.py": ".handrail.toml pyproject.toml",
	} {
		repo := testbed.NewRepo(t)
		for name := range strings.FieldsSeq(names) {
			repo.Write(name, map[string]string{"web/package.json": "{}", ".prettierrc": "{}"}[name])
		}
		result, err := Run(t.Context(), repo.Dir, false)
		var written []string
		for _, one := range result.OptIns {
			written = append(written, files.Show(repo.Dir, one.Path))
		}
		if slices.Sort(written); strings.Join(written, " ") != want || err != nil {
			t.Errorf("%s: wrote %q, %v", names, written, err)
		}
		for _, name := range written {
			if _, err := toml.Decode(repo.Read(name), new(map[string]any)); err != nil && strings.HasSuffix(name, ".toml") {
				t.Errorf("%s: %s: %v", names, name, err)
			}
		}
		if again, err := Run(t.Context(), repo.Dir, false); again.OptIns != nil || err != nil {
			t.Errorf("%s: a second run did %+v, %v", names, again, err)
		}
	}
}
