package builtin

import (
	"encoding/json"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

type finding = report.Finding

// fromJSON parses a stream of JSON values of type T.
func fromJSON[T any](stream string, convert func(T) []finding) (found []finding, err error) {
	for decoder := json.NewDecoder(strings.NewReader(stream)); decoder.More(); {
		var value T
		if err := decoder.Decode(&value); err != nil {
			return nil, err
		}
		for _, f := range convert(value) {
			// JSON numbers have a sign, and a place does not.
			f.Line, f.Column = max(f.Line, 0), max(f.Column, 0)
			found = append(found, f)
		}
	}
	return found, nil
}

// jsonOnStdout is the Parse of a linter that has nothing else to tell.
func jsonOnStdout[T any](convert func(T) []finding) func(tool.Output) ([]finding, error) {
	return func(out tool.Output) ([]finding, error) { return fromJSON(out.Stdout, convert) }
}

// fromLines parses the lines that match pattern. Its groups are named after
// the fields of a finding; "advisory" and "fatal" only have to match.
func fromLines(pattern *regexp.Regexp, output string) (found []finding) {
	for line := range strings.Lines(text.LF(output)) {
		match := pattern.FindStringSubmatch(strings.TrimSuffix(line, "\n"))
		if match == nil {
			continue
		}
		group := func(name string) string {
			if i := pattern.SubexpIndex(name); i >= 0 {
				return match[i]
			}
			return ""
		}
		f := finding{Path: group("path"), Message: group("message"), Rule: group("rule"),
			Advisory: group("advisory") != "", Fatal: group("fatal") != ""}
		f.Line, _ = strconv.Atoi(group("line"))
		f.Column, _ = strconv.Atoi(group("column"))
		found = append(found, f)
	}
	return found
}

// compilerLine is "path:line:column: message", with or without the column.
var compilerLine = lazyPattern(`^(?:[\w.-]+: )?(?P<path>.+?):(?P<line>\d+)(?::(?P<column>\d+))?:? +(?P<message>.+)$`)

// lazyPattern compiles on first use, since start-up is on every edit's path.
func lazyPattern(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
