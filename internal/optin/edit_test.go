package optin

import (
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

// What is written is read back by another parser than the one that approved it.
func TestAnOptInParsesAndKeepsEveryByte(t *testing.T) {
	for old, fits := range map[string]bool{
		"":                                    true,
		"[project]\nname = 'a'":               true,
		"\xef\xbb\xbf# c\r\n[tool.ruff]\r\n":  true,
		"[tool.ruff.lint]\nselect = ['F']\n":  true,
		"tool.black.line-length = 1\n":        true,
		"text = '''\n[tool.ruff.format]\n'''": true,
		"[tool]\nruff = { line-length = 1 }":  false,
		"[tool.ruff]\nformat = 1\n":           false,
		"# caf\xe9\n":                         false,
	} {
		next, got := table("pyproject.toml", "tool.ruff", "format").apply([]byte(old))
		if got != fits {
			t.Errorf("%q: fits is %v", old, got)
		} else if fits {
			read, err := toml.Decode(string(next), new(map[string]any))
			if err != nil || read.Type("tool", "ruff", "format") != "Hash" || !strings.HasPrefix(string(next), old) {
				t.Errorf("%q became %q: %v", old, next, err)
			}
		}
	}
}
