package diff

import (
	"hash/fnv"
	"slices"
	"strings"
	"unicode"
)

// pieces cuts two layouts of one text wherever both start a line with the same
// token, and sets blank lines apart. The pieces cover both texts, and some are
// the same in both. Tokens serve where lines cannot: a formatter may change every line.
func pieces(before, after []string) (all []Hunk) {
	head, tail := sharedEnds(before, after)
	oldTokens, oldStarts := tokenize(before[head : len(before)-tail])
	newTokens, newStarts := tokenize(after[head : len(after)-tail])
	if n := min(len(oldTokens), len(newTokens)); len(oldTokens) != len(newTokens) && slices.Equal(oldTokens[:n], newTokens[:n]) {
		tail = 0 // the tokens part only there
		oldTokens, oldStarts = tokenize(before[head:])
		newTokens, newStarts = tokenize(after[head:])
	}
	matches, _ := align(oldTokens, newTokens) // a wrong cut only fails the proof
	i, j := 0, 0
	cut := func(oldEnd, newEnd int) {
		if oldEnd > i || newEnd > j {
			all = append(all, Hunk{Span{i, oldEnd}, Span{j, newEnd}})
		}
		i, j = oldEnd, newEnd
	}
	upTo := func(oldEnd, newEnd int) {
		for i < oldEnd && j < newEnd && before[i] == after[j] {
			cut(i+1, j+1)
		}
		x, y := oldEnd, newEnd
		for x > i && blank(before[x-1]) {
			x--
		}
		for y > j && blank(after[y-1]) {
			y--
		}
		same := 0
		for x-same > i && y-same > j && before[x-same-1] == after[y-same-1] {
			same++
		}
		cut(x-same, y-same)
		cut(x, y)
		cut(oldEnd, newEnd)
	}
	for _, m := range matches {
		if x, y := oldStarts[m.old], newStarts[m.new]; x >= 0 && y >= 0 {
			upTo(head+x, head+y)
		}
	}
	for ; tail > 0; tail-- {
		if !blank(before[len(before)-tail]) {
			upTo(len(before)-tail, len(after)-tail)
		}
	}
	upTo(len(before), len(after))
	return all
}

// sharedEnds counts the lines at either end that need no tokens, which is most of a file.
func sharedEnds(before, after []string) (head, tail int) {
	most := min(len(before), len(after))
	for head < most && before[head] == after[head] {
		head++
	}
	for head+tail < most && before[len(before)-tail-1] == after[len(after)-tail-1] {
		tail++
	}
	return head, tail
}

// tokenize also gives, per token, the line that it starts, or -1.
func tokenize(lines []string) (tokens []string, starts []int) {
	for n, line := range lines {
		for rest := strings.TrimSpace(line); rest != ""; n = -1 {
			size := max(1, len(rest)-len(strings.TrimLeftFunc(rest, inWord)))
			tokens, starts = append(tokens, strings.ReplaceAll(rest[:size], "'", `"`)), append(starts, n)
			rest = strings.TrimLeftFunc(rest[size:], unicode.IsSpace)
		}
	}
	return tokens, starts
}

func inWord(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// words passes over an escaped line end, which in a notebook is layout.
func words(line string) []string {
	return strings.FieldsFunc(strings.ReplaceAll(line, `\n`, " "), func(r rune) bool { return !inWord(r) })
}

// weight is a sum over the words and the unpaired brackets in lines, so layout
// and order do not change it. Formatters respell numbers: case and zeros do not count.
func weight(lines []string) (sum uint64) {
	for _, line := range lines {
		for _, word := range words(strings.ToLower(line)) {
			if word = strings.ReplaceAll(word, "0", ""); word != "" {
				hash := fnv.New64a()
				hash.Write([]byte(word))
				sum += hash.Sum64() * hash.Sum64() * hash.Sum64() // the plain hashes of similar words would cancel out
			}
		}
		for kind, pair := range []string{"()", "[]", "{}"} {
			sum += uint64(strings.Count(line, pair[:1])-strings.Count(line, pair[1:])) << (16 * kind)
		}
	}
	return sum
}
