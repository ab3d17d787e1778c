// Package text reads bytes as people save them: with byte-order marks, in
// UTF-16, and with any mix of line ends.
package text

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf16"
	"unicode/utf8"
)

// BOM is the UTF-8 byte-order mark.
const BOM = "\xef\xbb\xbf"

// Decode returns data as UTF-8 without a byte-order mark.
func Decode(data []byte) []byte {
	var order binary.ByteOrder
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")):
		order = binary.LittleEndian
	case bytes.HasPrefix(data, []byte("\xfe\xff")):
		order = binary.BigEndian
	default:
		return bytes.TrimPrefix(data, []byte(BOM))
	}
	units := make([]uint16, 0, len(data)/2)
	for i := 2; i+1 < len(data); i += 2 {
		units = append(units, order.Uint16(data[i:]))
	}
	return []byte(string(utf16.Decode(units)))
}

// Lines splits s after each line feed. The lines keep their ends.
func Lines(s string) []string {
	return slices.Collect(strings.Lines(s))
}

// LF turns every CRLF into LF.
func LF(s string) string {
	return strings.ReplaceAll(s, "\r\n", "\n")
}

// Escape makes s safe to show as one line: control characters and bytes that
// are not UTF-8 are spelled out, so they cannot start a line or drive a terminal.
func Escape(s string) string {
	var out strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == '\n':
			out.WriteString(`\n`)
		case r == utf8.RuneError && size == 1, unicode.IsControl(r) && r != '\t':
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
