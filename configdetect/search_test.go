package configdetect_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/handrail/handrail/configdetect"
)

func TestWhatOptsIn(t *testing.T) {
	for content, want := range map[string]bool{
		"[tool.ruff.format]":                     true,
		"\xef\xbb\xbf[ tool . ruff.format ]\r\n": true,
		"[tool.ruff]\nformat = {}":               true,
		"tool.ruff.format.preview = true":        true,
		"[tool.ruff]\n# [tool.ruff.format]":      false,
		"[tool.ruff]\nx = '[tool.ruff.format]'":  false,
		"[tool.other.format]":                    false,
		"":                                       false,
	} {
		top := workTree(map[string]string{"pyproject.toml": content})
		defer os.RemoveAll(top)
		if config, err := new(configdetect.Search).Config(top, ruff...); err != nil || config.OptsIn() != want {
			t.Errorf("%q: opts in = %v, %v", content, config.OptsIn(), err)
		}
	}
}

func TestBrokenConfigsAreNamed(t *testing.T) {
	for content, want := range map[string]string{
		"\n[format":            "ruff.toml: line 2: ",
		"extend = 'ruff.toml'": "leads round in a circle",
		"extend = 'gone.toml'": "gone.toml, which does not exist",
	} {
		top := workTree(map[string]string{"ruff.toml": content})
		defer os.RemoveAll(top)
		if _, err := new(configdetect.Search).Config(top, ruff...); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", content, err, want)
		}
	}
}

func TestOutsideGitAPublicDirectoryIsNotTrusted(t *testing.T) {
	public := t.TempDir()
	if err := os.WriteFile(filepath.Join(public, "ruff.toml"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for mode, want := range map[os.FileMode]bool{0o755: true, 0o777 | os.ModeSticky: false} {
		if err := os.Chmod(public, mode); err != nil {
			t.Fatal(err)
		}
		if config, _ := new(configdetect.Search).Config(filepath.Join(public, "mine"), ruff...); (config != nil) != want {
			t.Errorf("mode %v: found %v", mode, config)
		}
	}
}
