// Package text reads bytes as people save them: with byte-order marks, in
// UTF-16, and with any mix of line ends.
package text

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handrail/handrail/configdetect/input"
)

// BOM is the UTF-8 byte-order mark.
const BOM = "\xef\xbb\xbf"

// Decode returns data as UTF-8 without a byte-order mark.
func Decode(data []byte) []byte { return input.Decode(data) }

// Lines splits s after each line feed. The lines keep their ends.
func Lines(s string) []string {
	return slices.Collect(strings.Lines(s))
}

// LF turns every CRLF into LF.
func LF(s string) string {
	return strings.ReplaceAll(s, "\r\n", "\n")
}

// Escape makes s safe to show as one line: control characters and bytes that
// are not UTF-8 are spelled out, so they cannot start a line, reorder one or
// drive a terminal.
func Escape(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == utf8.RuneError && size == 1, unicode.IsControl(r) && r != '\t',
			r >= utf8.RuneSelf && unicode.In(r, unicode.Bidi_Control, unicode.Zl, unicode.Zp):
			for _, b := range []byte(s[:size]) {
				fmt.Fprintf(&out, `\x%02x`, b)
			}
		default:
			out.WriteRune(r)
		}
		s = s[size:]
	}
	return out.String()
}

// EscapeLines is Escape for a text of several lines.
func EscapeLines(s string) string {
	lines := strings.Split(s, "\n")
	for i, line := range lines {
		lines[i] = Escape(line)
	}
	return strings.Join(lines, "\n")
}

// Clip shortens s to at most limit bytes, on a character boundary.
func Clip(s string, limit int) string {
	const ellipsis = "…"
	if len(s) <= limit {
		return s
	}
	return strings.ToValidUTF8(s[:limit-len(ellipsis)], "") + ellipsis
}

// Gist squeezes a program's complaint into one short line.
func Gist(output string) string {
	return Clip(strings.Join(strings.Fields(output), " "), 400)
}

// Count is "1 file" or "2 files".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// Among reports whether word is one of the words in a list that spaces separate.
func Among(word, list string) bool {
	return word != "" && strings.Contains(" "+list+" ", " "+word+" ")
}
