package settings

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestAFileAsPeopleSaveIt(t *testing.T) {
	s, warnings, err := Parse([]byte("\xef\xbb\xbf[ Lint ]\r\nReport=' ALL '\r\ndebounce = '5 S'\r\n"))
	if err != nil || warnings != nil || s.Lint.Report != "all" || s.Lint.Debounce.Duration != 5*time.Second || s.Format.Scope != "edited" {
		t.Errorf("%+v, %v, %v", s, warnings, err)
	}
}

func TestProblemsNameTheirCause(t *testing.T) {
	for content, want := range map[string]string{
		"scope = 'file'":                `:1: unknown key "scope"; the nearest known key is "format.scope"`,
		"[tools.x]\nenable = true":      `:2: unknown key "tools.x.enable"; the nearest known key is "tools.x.enabled"`,
		"exclude = 'a'":                 ":1: exclude cannot be of type string",
		"exclude = ['[']":               `"[" is not a valid glob`,
		"[lint]\ndebounce = 'soon'":     `"soon" is not a duration`,
		"[lint]\ndebounce = 30":         `"30" is not a duration`,
		"[format]\nscope = 'all'":       `must be "edited" or "file"`,
		"[tools.x]\nformat = ['x']":     "tools.x needs files",
		"[handoff]\npath = '../{lane}'": "must stay inside",
	} {
		_, said, err := Parse([]byte(content))
		if err != nil {
			said = []string{err.Error()}
		}
		if len(said) != 1 || !strings.Contains(said[0], want) {
			t.Errorf("%q: said %q, want %q", content, said, want)
		}
	}
}

func TestWarningsAreCapped(t *testing.T) {
	content := []byte("tools." + strings.Repeat("x", 10_000) + ".enable = true\n")
	for i := range 2999 {
		content = fmt.Appendf(content, "key%d = 1\n", i)
	}
	_, warnings, err := Parse(content)
	said := strings.Join(warnings, "\n")
	if err != nil || len(said) > 2000 || !strings.HasSuffix(said, ":11: 2990 more unknown keys from this line on") {
		t.Errorf("%d bytes: %.2000s, %v", len(said), said, err)
	}
}

func TestSettingAListReplacesItsDefault(t *testing.T) {
	if s, _, _ := Parse([]byte("[leaf]\nexclude = ['x']")); len(s.Leaf.Exclude) != 1 || !s.Leaf.Exclude.Match("x/y") {
		t.Errorf("got %q", s.Leaf.Exclude)
	}
}
