package weave

import (
	"slices"

	"github.com/handrail/handrail/internal/diff"
)

const (
	// context is how far a diff may have slid a hunk along lines that repeat.
	context = 4
	// mostCells bounds the exact search around one hunk.
	mostCells = 1 << 18
)

// match finds the place in the weave of each line of v, or -1. It compares v with
// the lines that are expected, and looks among the rest only where those differ.
// A loyal match never gives up an expected line to gain others.
func (w *Weave) match(v Version, expected func(*line) bool, loyal bool) []int {
	var places []int
	var have, want []string
	for i, l := range w.lines {
		if expected(l) {
			places, have = append(places, i), append(have, l.key())
		}
	}
	for _, text := range v {
		want = append(want, keyOf(text))
	}
	at, hunks := pairs(have, want)
	for j, i := range at {
		if i >= 0 {
			at[j] = places[i]
		}
	}
	for n := 0; n < len(hunks) && len(places) < len(w.lines); n++ {
		window := hunks[n].New
		for ; n+1 < len(hunks) && hunks[n+1].New.Start-window.End <= 2*context; n++ {
			window.End = hunks[n+1].New.End
		}
		from, to := max(0, window.Start-context), min(len(v), window.End+context)
		first, last := 0, len(w.lines)
		if from > 0 {
			first = at[from-1] + 1
		}
		if to < len(v) {
			last = at[to]
		}
		if (to-from)*(last-first) <= mostCells {
			w.search(first, last, want[from:to], at[from:to], expected, loyal)
		} else {
			w.fillGaps(first, last, want[from:to], at[from:to])
		}
	}
	return at
}

// pairs gives each new line the index of the old one that it is, or -1.
func pairs(before, after []string) ([]int, []diff.Hunk) {
	hunks, at := diff.Diff(before, after), slices.Repeat([]int{-1}, len(after))
	i, j := 0, 0
	for _, h := range append(hunks, diff.Hunk{New: diff.Span{Start: len(after)}}) {
		for ; j < h.New.Start; i, j = i+1, j+1 {
			at[j] = i
		}
		i, j = h.Old.End, h.New.End
	}
	return at, hunks
}

// search replaces at by the heaviest common subsequence of want and the lines from first to last.
func (w *Weave) search(first, last int, want []string, at []int, expected func(*line) bool, loyal bool) {
	lines, width := w.lines[first:last], len(want)+1
	weights, keys := make([]int64, len(lines)), make([]string, len(lines))
	for i, l := range lines {
		weights[i], keys[i] = 1<<24, l.key()
		if expected(l) {
			weights[i] += 2 << 12
		}
		if l.live {
			weights[i] += 1 << 12
		} else if i > 0 && lines[i-1].flipped == l.flipped || i+1 < len(lines) && lines[i+1].flipped == l.flipped {
			weights[i]++ // lines that left together tend to return together
		}
	}
	for _, place := range at {
		if loyal && place >= 0 {
			weights[place-first] = 1 << 44
		}
	}
	best := make([]int64, (len(lines)+1)*width)
	for i := len(lines) - 1; i >= 0; i-- {
		for j := len(want) - 1; j >= 0; j-- {
			cell := i*width + j
			if best[cell] = max(best[cell+width], best[cell+1]); keys[i] == want[j] {
				best[cell] = max(best[cell], weights[i]+best[cell+width+1])
			}
		}
	}
	// On a tie, keep the pair that the diff made: it knows where a reader would cut.
	for i, j := 0, 0; j < len(want); {
		switch cell := i*width + j; {
		case i == len(lines):
			at[j], j = -1, j+1
		case keys[i] == want[j] && best[cell] == weights[i]+best[cell+width+1] && (at[j] >= 0 || !slices.Contains(at[j:], first+i) || best[cell] != best[cell+1]):
			at[j], i, j = first+i, i+1, j+1
		case best[cell] == best[cell+1] && (at[j] < first+i || best[cell] != best[cell+width]) && (slices.Contains(at[j:], first+i) || best[cell] != best[cell+width]):
			at[j], j = -1, j+1
		default:
			i++
		}
	}
}

// fillGaps is search for a window that is too large: it moves no pair, and diffs what lies between them.
func (w *Weave) fillGaps(first, last int, want []string, at []int) {
	for j := 0; j < len(want); {
		if at[j] >= 0 {
			first, j = at[j]+1, j+1
			continue
		}
		end, next := j, last
		for end < len(want) && at[end] < 0 {
			end++
		}
		if end < len(want) {
			next = at[end]
		}
		var have []string
		for _, l := range w.lines[first:next] {
			have = append(have, l.key())
		}
		found, _ := pairs(have, want[j:end])
		for _, i := range found {
			if i >= 0 {
				at[j] = first + i
			}
			j++
		}
	}
}

// embed sets a bit on the lines that make up v. Those that the weave lacks go in as nobody's.
func (w *Weave) embed(v Version, bit uint8) {
	expected := func(l *line) bool { return l.live }
	if !slices.Equal(v, w.Current()) {
		expected = w.predict(v, false)
	}
	var lines []*line
	next := 0
	for _, l := range w.lines {
		l.in &^= bit
	}
	at := append(w.match(v, expected, false), len(w.lines))
	for j, i := range at[:len(v)] {
		if i >= 0 {
			w.lines[i].in |= bit
			lines, next = append(lines, w.lines[next:i+1]...), i+1
			continue
		}
		if j == 0 || at[j-1] >= 0 {
			end := j + slices.IndexFunc(at[j:], func(i int) bool { return i >= 0 })
			place := w.placeFor(v[j], next, at[end])
			lines, next = append(lines, w.lines[next:place]...), place
		}
		lines = append(lines, &line{text: v[j], added: unknown, removed: unknown, flipped: unknown, in: bit})
	}
	w.lines = append(lines, w.lines[next:]...)
}

// placeFor finds where, from first to last, lines that were never recorded belong, given the text of the first.
// It is before what says the same or took their place unseen, else after what replaced the line above.
func (w *Weave) placeFor(text string, first, last int) int {
	gap, letters := w.lines[first:last], diff.Letters(text)
	if at := slices.IndexFunc(gap, func(l *line) bool { return letters != "" && diff.Letters(l.text) == letters }); at >= 0 {
		return first + at
	}
	if at := slices.IndexFunc(gap, func(l *line) bool { return l.added == unknown }); at >= 0 {
		return first + at
	}
	if first == 0 {
		return first
	}
	place, replacing := first, map[*Hunk]bool{w.lines[first-1].removed: true}
	for i, l := range gap {
		if replacing[l.added] {
			place, replacing[l.removed] = first+i+1, true
		}
	}
	return place
}

// predict says which lines v should have. A version mostly holds a hunk whole or
// not at all, so the lines that it surely has or lacks speak for those that repeat.
// Where they are silent, the next version is like the last and any other like HEAD.
func (w *Weave) predict(v Version, next bool) func(*line) bool {
	wanted, known := map[string]int{}, map[string]int{}
	for _, text := range v {
		wanted[keyOf(text)]++
	}
	for _, l := range w.lines {
		known[l.key()]++
	}
	has := func(l *line) bool {
		if next && !l.live { // it may as well be a new line that reads the same
			return wanted[l.key()] == 1 && known[l.key()] == 1 && !Trivial(l.text)
		}
		return wanted[l.key()] >= known[l.key()]
	}
	lacks := func(l *line) bool { return wanted[l.key()] == 0 }
	// votes are positive for a hunk that v holds.
	votes := map[*Hunk]int{}
	for _, l := range w.lines {
		if has(l) {
			votes[l.added]++
			votes[l.removed]--
		} else if lacks(l) && l.live && !l.removed.Sure() {
			votes[l.added]--
		}
	}
	votes[unknown] = 0
	arrived := func(l *line) bool {
		return votes[l.added] > 0 || votes[l.added] == 0 && (next || l.added == unknown || l.committed)
	}
	for _, l := range w.lines {
		if lacks(l) && l.removed != unknown && arrived(l) {
			votes[l.removed]++
		}
	}
	return func(l *line) bool {
		stayed := votes[l.removed] < 0 || votes[l.removed] == 0 && (l.live || !next)
		return has(l) || !lacks(l) && arrived(l) && stayed
	}
}
