package tool

import (
	"path"
	"strings"
	"testing"

	"github.com/bmatcuk/doublestar/v4"
)

func TestPlainGlobsMatchAsOthersDo(t *testing.T) {
	for _, glob := range []string{"*.py", "*.{js,TS}", "*.{j,t}s", "*.{a,b}.hcl", "*.{d.ts,c++}", "*.a,b", "*.{a}{b}", "*.{a,}", "*.p?", "*"} {
		for _, rel := range []string{"a.py", "a.PY", ".py", "apy", "a.py/b", "d/a.ts", "a.d.ts", "a.c++", "x.a.hcl", "x.a", "x.a,b", "x.ab", "x."} {
			if want := doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(path.Base(rel))); Matches([]string{glob}, rel) != want {
				t.Errorf("%s on %s: want %v", glob, rel, want)
			}
		}
	}
}
