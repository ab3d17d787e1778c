package stress

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
)

// syntax is as much of a language as it takes to make a mess in it.
type syntax struct {
	imports, function, opener *regexp.Regexp
	newImport, call           string // formats of a number
	openIf, closeIf           string
}

var (
	assignment = regexp.MustCompile(`^\s*[\w.*>\- ]+ :?= [^\\]*\n$`)
	list       = regexp.MustCompile(`^\s*(#define |[\w(\[{])[^"'/#]*, `)
)

// mess makes one untidy edit, or none if lines have no place for the kind drawn.
// It works on text alone, so a parser has to say whether the result is code.
func (s syntax) mess(random *rand.Rand, content string) string {
	lines := strings.SplitAfter(content, "\n")
	kind := random.IntN(7)
	place := []*regexp.Regexp{assignment, assignment, s.imports, s.opener, s.opener, s.function, list}[kind]
	var places []int
	for _, at := range random.Perm(len(lines) - 1) {
		if place.MatchString(lines[at]) {
			places = append(places, at)
		}
	}
	if len(places) < 2 {
		return content
	}
	at := places[0]
	end := blockEnd(lines, at)
	shift := func(by string) {
		for i := at + 1; i < end; i++ {
			if strings.TrimSpace(lines[i]) != "" {
				lines[i] = indentOf(lines[i]) + by + strings.TrimLeft(lines[i], " \t")
			}
		}
	}
	switch kind {
	case 0: // one line
		lines[at] = strings.Replace(lines[at], "= ", "=   ", 1)
	case 1: // a new statement, too long for a line
		lines[at] = indentOf(lines[at]) + fmt.Sprintf(s.call, random.IntN(1000)) + "\n" + lines[at]
	case 2:
		lines[at] = indentOf(lines[at]) + fmt.Sprintf(s.newImport, random.IntN(1000)) + "\n" + lines[at]
	case 3: // a re-indented block
		shift("   ")
	case 4: // a block put under a condition
		inner := indentOf(lines[at+1])
		shift(" ")
		lines[at] += inner + s.openIf + "\n"
		if s.closeIf != "" {
			lines[end-1] += inner + s.closeIf + "\n"
		}
	case 5: // a moved function
		if end < len(lines) && strings.IndexAny(lines[end], "})") == 0 {
			end++
		}
		moved := strings.Replace(strings.Join(lines[at:end], ""), "(", "(  ", 1)
		clear(lines[at:end])
		lines = slices.Insert(lines, places[1], moved)
	case 6: // one line, often of a longer call, table or macro
		lines[at] = strings.Replace(lines[at], ", ", " ,  ", 1)
	}
	return strings.Join(lines, "")
}

func indentOf(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " \t"))] }

// blockEnd is the line after the last that is indented under the one at start.
func blockEnd(lines []string, start int) int {
	end := start + 1
	for i := end; i < len(lines); i++ {
		if strings.TrimSpace(lines[i]) == "" {
			continue
		}
		if len(indentOf(lines[i])) <= len(indentOf(lines[start])) && lines[i] != "{\n" {
			break
		}
		end = i + 1
	}
	return end
}
