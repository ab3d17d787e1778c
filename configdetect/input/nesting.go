package input

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
)

// Parsers recurse, and Go cannot recover from a stack overflow. So input is
// measured against these limits before a parser sees it.
const (
	// MaxDepth is the most levels of nesting.
	MaxDepth = 1000
	// MaxParts is the most parts in input that can multiply, as aliases and braces do.
	MaxParts = 50_000
	// MaxKeys is the most keys in YAML, TOML or INI, whose parsers take time by the square of that number.
	MaxKeys = 10_000
)

// LimitError is the error for input past [MaxDepth], [MaxParts] or [MaxKeys].
type LimitError string

func (e LimitError) Error() string { return string(e) }

// The ways to be past the limits.
const (
	ErrTooDeep     LimitError = "nested deeper than the limit of 1,000 levels"
	ErrTooMany     LimitError = "expands to more than the limit of 50,000 parts"
	ErrTooManyKeys LimitError = "has more than the limit of 10,000 keys"
)

// CheckJSON measures JSON, with or without comments.
func CheckJSON(content []byte) error {
	return checkDocument(content, "[{", "]}", false,
		[]span{{`"`, `"`, true}, {"'", "'", true}, {"//", "\n", false}, {"/*", "*/", false}})
}

// CheckTOML measures TOML, where each dot in a key is a level too.
func CheckTOML(content []byte) error {
	return checkDocument(content, "[{", "]}", true,
		[]span{{`"""`, `"""`, true}, {"'''", "'''", false}, {`"`, `"`, true}, {"'", "'", false}, {"#", "\n", false}})
}

// CheckINI measures INI or an .editorconfig, where a section is a key too.
func CheckINI(content []byte) error {
	keys := 0
	for line := range bytes.Lines(content) {
		if line = bytes.TrimSpace(line); bytes.ContainsAny(line, "=:[") && line[0] != '#' && line[0] != ';' {
			keys++
		}
	}
	if keys > MaxKeys {
		return ErrTooManyKeys
	}
	return nil
}

// CheckRegexp measures a Python regular expression. One of several lines may have comments.
func CheckRegexp(pattern string) error {
	spans := []span{{`\\`, "", false}, {`\(`, "", false}, {`\)`, "", false}, {`\[`, "", false}, {`\#`, "", false}, {"[", "]", true}, {"(?#", ")", false}}
	if strings.Contains(pattern, "\n") {
		spans = append(spans, span{"#", "\n", false})
	}
	if _, err := measure([]byte(pattern), "(", ")", false, spans); err != nil {
		return patternError(pattern, err)
	}
	return nil
}

// span is a string or a comment: brackets in it do not count.
type span struct {
	open, close string
	// escapes is set if a backslash hides the byte after it.
	escapes bool
}

// length measures the span that text starts with.
func (s span) length(text []byte) int {
	for at := len(s.open); ; {
		next := bytes.Index(text[at:], []byte(s.close))
		if next < 0 {
			return len(text)
		}
		at += next
		if backslashes := at - len(bytes.TrimRight(text[:at], `\`)); s.escapes && backslashes%2 == 1 {
			at++
			continue
		}
		// TOML's long strings may end in quotes of their own.
		for len(s.close) == 3 && bytes.HasPrefix(text[at+1:], []byte(s.close)) {
			at++
		}
		// A comment leaves its line end, which ends a dotted key.
		return at + len(strings.TrimSuffix(s.close, "\n"))
	}
}

func checkDocument(content []byte, open, close string, toml bool, spans []span) error {
	if at, err := measure(content, open, close, toml, spans); err != nil {
		return fmt.Errorf("line %d: %w", 1+bytes.Count(content[:at], []byte("\n")), err)
	}
	return nil
}

// measure returns the offset at which content passes a limit, and which.
func measure(content []byte, open, close string, toml bool, spans []span) (int, error) {
	keys := 0
	depth, levels := 0, []int{0} // the depth just inside each open bracket
next:
	for at := 0; at < len(content); at++ {
		c := content[at]
		for _, s := range spans {
			if c == s.open[0] && bytes.HasPrefix(content[at:], []byte(s.open)) {
				at += s.length(content[at:]) - 1
				continue next
			}
		}
		switch {
		case strings.IndexByte(open, c) >= 0:
			depth++
			levels = append(levels, depth)
		case strings.IndexByte(close, c) >= 0:
			levels = levels[:max(1, len(levels)-1)]
			depth = levels[len(levels)-1]
		case c == ',' || c == '\n':
			depth = levels[len(levels)-1]
		case c == '.' && toml:
			depth++
		}
		if depth > MaxDepth {
			return at, ErrTooDeep
		}
		if toml && (c == '=' || c == '[') {
			if keys++; keys > MaxKeys {
				return at, ErrTooManyKeys
			}
		}
	}
	return 0, nil
}

// CheckGlob measures a glob or an .editorconfig pattern. Matchers recurse at
// each pair of braces, and try every choice among them: {a,b}{1..3} has six.
func CheckGlob(pattern string) error {
	// A group's earlier alternatives have done choices, and the one being read has last.
	type group struct{ start, done, last int }
	groups, braces := []group{{last: 1}}, 0
	for at := 0; at < min(len(pattern), MaxParts); at++ {
		switch inner := &groups[len(groups)-1]; {
		case pattern[at] == '\\':
			at++
		case pattern[at] == '{':
			if braces++; braces > MaxDepth {
				return patternError(pattern, ErrTooDeep)
			}
			groups = append(groups, group{start: at + 1, last: 1})
		case pattern[at] == ',' && len(groups) > 1:
			inner.done, inner.last = inner.done+inner.last, 1
		case pattern[at] == '}' && len(groups) > 1:
			choices := max(inner.done+inner.last, rangeSize(pattern[inner.start:at]))
			groups = groups[:len(groups)-1]
			outer := &groups[len(groups)-1]
			if choices > MaxParts/outer.last {
				return patternError(pattern, ErrTooMany)
			}
			outer.last *= choices
		}
	}
	if len(pattern) > MaxParts {
		return patternError(pattern, ErrTooMany)
	}
	return nil
}

// rangeSize counts the numbers in "1..3", as far as the limit.
func rangeSize(body string) int {
	first, last, _ := strings.Cut(body, "..")
	if last == "" || strings.Trim(first+last, "+-0123456789") != "" {
		return 0
	}
	// Past its range Atoi gives the nearest number, as it does to the matcher.
	from, _ := strconv.Atoi(first)
	to, _ := strconv.Atoi(last)
	return int(max(0, min(float64(to)-float64(from), MaxParts))) + 1
}

func patternError(pattern string, err error) error {
	return fmt.Errorf("the pattern that starts %.40q: %w", pattern, err)
}
