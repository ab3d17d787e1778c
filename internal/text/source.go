package text

import (
	"path"
	"strings"
	"unicode"
)

// Binary applies git's test: a NUL byte near the start.
func Binary(content string) bool {
	return strings.Contains(content[:min(len(content), 8000)], "\x00")
}

// Conflicted reports whether content holds both ends of a merge conflict.
// The attribute conflict-marker-size makes them longer than git's usual seven.
func Conflicted(content string) bool {
	opened := map[int]bool{}
	for line := range strings.Lines(content) {
		switch marker, _, labelled := strings.Cut(line, " "); {
		case !labelled || len(marker) < 7:
		case strings.Trim(marker, "<") == "":
			opened[len(marker)] = true
		case strings.Trim(marker, ">") == "" && opened[len(marker)]:
			return true
		}
	}
	return false
}

// Generated reports whether a file's name, or the comments it opens with, say
// that a program wrote it.
func Generated(name, content string) bool {
	switch name = strings.ToLower(path.Base(name)); name {
	case "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml":
		return true
	}
	if strings.HasSuffix(name, ".min.js") || strings.HasSuffix(name, ".min.css") {
		return true
	}
	header := strings.ToLower(openingComments(strings.TrimPrefix(content, BOM)))
	return strings.Contains(header, "@generated") || strings.Contains(header, "generated") &&
		(strings.Contains(header, "do not edit") || strings.Contains(header, "do not modify"))
}

func openingComments(content string) string {
	blocks := [][2]string{{"/*", "*/"}, {"<!--", "-->"}, {`"""`, `"""`}, {"--[[", "]]"}, {"//", "\n"}, {"#", "\n"}, {"--", "\n"}}
	rest := content
	for found := true; found; {
		found = false
		rest = strings.TrimSpace(rest)
		for _, block := range blocks {
			if body, ok := strings.CutPrefix(rest, block[0]); ok {
				_, rest, _ = strings.Cut(body, block[1])
				found = true
				break
			}
		}
	}
	return content[:len(content)-len(rest)]
}

// Interpreter names the program in content's "#!" line, without a version.
func Interpreter(content string) string {
	line, _, _ := strings.Cut(strings.TrimPrefix(content, BOM), "\n")
	command, ok := strings.CutPrefix(line, "#!")
	if !ok {
		return ""
	}
	for word := range strings.FieldsSeq(command) {
		if name := path.Base(word); name != "env" && word[0] != '-' && !strings.Contains(word, "=") {
			return strings.TrimRight(name, "0123456789.")
		}
	}
	return ""
}

// Resembles reports whether after can be before with another layout. Layout
// moves spaces and punctuation, so most letters and digits must remain; a
// status message or a cut-off stream fails this.
func Resembles(before, after string) bool {
	var surplus [256]int
	total := 0
	for sign, content := range map[int]string{1: before, -1: after} {
		for _, r := range content {
			if unicode.IsLetter(r) || unicode.IsDigit(r) && r != '0' { // numbers gain and lose zeros
				surplus[byte(unicode.ToLower(r))] += sign
				total += max(sign, 0)
			}
		}
	}
	distance := 0
	for _, n := range surplus {
		distance += max(n, -n)
	}
	return distance <= 4+total/3
}
