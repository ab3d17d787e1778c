// Package pyregexp matches the Python regular expressions found in other tools' configs.
package pyregexp

import (
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/dlclark/regexp2"

	"github.com/handrail/handrail/configdetect/input"
)

// known holds each pattern's expression or, so that it is waited for only once, its error.
var known sync.Map

// Search is Python's re.search. The matcher can be stopped only by the clock,
// so giving up is an error, and never an answer.
func Search(pattern, subject string) (bool, error) {
	entry, seen := known.Load(pattern)
	if !seen {
		entry, _ = known.LoadOrStore(pattern, compile(pattern))
	}
	if expression, usable := entry.(*regexp2.Regexp); usable {
		if matched, err := expression.MatchString(subject); err == nil {
			return matched, nil
		}
		entry = fmt.Errorf("the pattern that starts %.40q backtracks for more than a second", pattern)
		known.Store(pattern, entry)
	}
	return false, entry.(error)
}

// compile takes a pattern of several lines to be verbose, as black does.
func compile(pattern string) (expressionOrError any) {
	if err := input.CheckRegexp(pattern); err != nil {
		return err
	}
	options := regexp2.RegexOptions(regexp2.RE2)
	if strings.Contains(pattern, "\n") {
		options |= regexp2.IgnorePatternWhitespace
	}
	expression, err := regexp2.Compile(pattern, options)
	if err != nil {
		return fmt.Errorf("the pattern that starts %.40q has syntax that handrail cannot read", pattern)
	}
	expression.MatchTimeout = time.Second
	return expression
}
