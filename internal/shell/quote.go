// Package shell writes commands that can be pasted into a POSIX shell, and
// reads those that an agent runs.
package shell

import (
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/text"
)

// Join quotes each word as needed and joins them into one line.
func Join(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i] = quote(word)
	}
	return strings.Join(quoted, " ")
}

func quote(word string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:@+,=", r)
	}
	switch {
	case word != "" && !strings.ContainsFunc(word, special):
		return word
	case text.Escape(word) != word:
		return "$'" + text.Escape(strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(word)) + "'"
	}
	return "'" + strings.ReplaceAll(word, "'", `'\''`) + "'"
}

// Path keeps a file name that starts with a dash from being read as a flag.
func Path(name string) string {
	if strings.HasPrefix(name, "-") {
		return "./" + name
	}
	return name
}
