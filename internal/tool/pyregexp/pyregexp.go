// Package pyregexp matches the Python regular expressions found in other tools' configs.
package pyregexp

import (
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/handrail/handrail/configdetect/input"
)

var compiled sync.Map

// Search is Python's re.search. A pattern of several lines is verbose, as
// black takes it to be. One that does not compile, or is past the nesting
// limit, matches nothing.
func Search(pattern, subject string) bool {
	known, ok := compiled.Load(pattern)
	if !ok {
		if input.CheckRegexp(pattern) != nil {
			return false
		}
		options := regexp2.RegexOptions(regexp2.RE2)
		if strings.Contains(pattern, "\n") {
			options |= regexp2.IgnorePatternWhitespace
		}
		expression, err := regexp2.Compile(pattern, options)
		if err != nil {
			return false
		}
		expression.MatchTimeout = time.Second
		known, _ = compiled.LoadOrStore(pattern, expression)
	}
	matched, _ := known.(*regexp2.Regexp).MatchString(subject)
	return matched
}
