package input

import (
	"errors"
	"strings"
	"testing"
)

func TestPatterns(t *testing.T) {
	many := func(s string) string { return strings.Repeat(s, 1001) }
	for pattern, want := range map[string]error{
		"**/*.{js,{c,m}ts}": nil, "{1..100}{a,b}": nil, "{../a,b}": nil, many(`\{`): nil, "{" + many("a,") + "}": nil,
		many("{"): ErrTooDeep, many("{a}"): ErrTooDeep, strings.Repeat("{,}", 40): ErrTooMany,
		"{0..99999999999999999999}": ErrTooMany, strings.Repeat("[", 4_000_000): ErrTooMany,
	} {
		if err := CheckGlob(pattern); !errors.Is(err, want) {
			t.Errorf("glob %.30q: got %v, want %v", pattern, err, want)
		}
	}
	for pattern, want := range map[string]error{
		many("(a)|"): nil, many(`\(`): nil, many(`[\](]`): nil, many("a # (\n"): nil,
		many("("): ErrTooDeep, many(`\\(?:`): ErrTooDeep, many(`(\)`): ErrTooDeep,
	} {
		if err := CheckRegexp(pattern); !errors.Is(err, want) {
			t.Errorf("expression %.30q: got %v, want %v", pattern, err, want)
		}
	}
}
