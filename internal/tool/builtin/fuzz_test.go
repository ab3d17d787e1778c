package builtin

import (
	"slices"
	"testing"

	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/tool"
)

func FuzzParse(f *testing.F) {
	// Each report has the keys of several linters, so few seeds reach every parser.
	for _, report := range []string{
		"",
		"\xff\x00[{",
		"a.py:1:2: E999 bad\r\na.yml:3:4: [warning] long (line-length)\na.md:99999999999999999999 MD001/x skip\n",
		"::error title=parse,file=a%2C.js,line=1,endLine=1,col=2,endColumn=3::bad%0A\n",
		`[{"source":"a","line":-1,"location":{"row":-1},"messages":[{"line":1,"column":-1}],"warnings":[{"line":-1}]},null]`,
		`{"comments":[{"line":-1}],"issues":[{"fromLinter":"typecheck","text":"a.go:1:2: bad"},{"pos":{"column":-1}}]}`,
		`{"diagnostics":[{"filename":"file://%","range":{"start":{"col":9223372036854775807}},"labels":[{"span":{"line":-1}}]}],"errors":[{}]}`,
		`{"message":{"spans":[{"is_primary":true,"expansion":{"span":{"line_start":-1}}}]}}`,
		`{"code":"compile","location":{"line":-1}} {"code":`,
		`{"code":"compile","location":{"line":-1}}`,
	} {
		f.Add(report, "", 1)
		f.Add("", report, 101)
	}
	tools, _ := With(map[string]settings.Tool{"own": {Lint: []string{"own"}}})
	linters := slices.DeleteFunc(tools, func(each *tool.Tool) bool { return each.Lint == nil })
	f.Fuzz(func(t *testing.T, stdout, stderr string, code int) {
		for _, each := range linters {
			// Findings that come with an error must be sound too.
			found, _ := each.Lint.Parse(tool.Output{Stdout: stdout, Stderr: stderr, Code: code})
			for _, one := range found {
				if one.Line < 0 || one.Column < 0 {
					t.Errorf("%s: a finding at line %d, column %d", each.Name, one.Line, one.Column)
				}
			}
		}
	})
}
