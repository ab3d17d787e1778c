package diff

import (
	"slices"
	"sort"
)

// These bound the work by counting it, so that no result depends on the clock.
const (
	maxDepth = 16  // of anchors between anchors
	maxCost  = 512 // changes that one search for the shortest diff looks ahead
)

// match is a line that both texts have, by its place in each.
type match struct{ old, new int }

// aligner collects, in order, the matches of two texts whose lines are numbers.
type aligner struct {
	a, b    []int
	matches []match
	guessed bool
}

// align pairs the lines that stayed. It is a patience diff, which follows the
// lines that occur once, as a reader does.
func align(before, after []string) (matches []match, sure bool) {
	numbers := make(map[string]int, len(before))
	encode := func(lines []string) []int {
		encoded := make([]int, len(lines))
		for i, line := range lines {
			number, known := numbers[line]
			if !known {
				number = len(numbers)
				numbers[line] = number
			}
			encoded[i] = number
		}
		return encoded
	}
	best := aligner{a: encode(before), b: encode(after)}
	plain := best
	whole := Hunk{Span{0, len(before)}, Span{0, len(after)}}
	best.region(whole, maxDepth)

	shared, unused := 0, make([]int, len(numbers))
	for _, line := range best.a {
		unused[line]++
	}
	for _, line := range best.b {
		if unused[line]--; unused[line] >= 0 {
			shared++
		}
	}
	// Patience is misled by a rare line that moved across many common ones.
	if missed := shared - len(best.matches); missed > 0 {
		plain.region(whole, 0)
		if 2*(shared-len(plain.matches)) < missed {
			best = plain
		}
	}
	return best.matches, !best.guessed || len(best.matches) == shared
}

// region matches equal ends, then the anchors, then what lies between them.
func (s *aligner) region(r Hunk, depth int) {
	open := func() bool { return !r.Old.empty() && !r.New.empty() }
	for ; open() && s.a[r.Old.Start] == s.b[r.New.Start]; r.Old.Start, r.New.Start = r.Old.Start+1, r.New.Start+1 {
		s.matches = append(s.matches, match{r.Old.Start, r.New.Start})
	}
	tail := 0
	for ; open() && s.a[r.Old.End-1] == s.b[r.New.End-1]; tail++ {
		r.Old.End, r.New.End = r.Old.End-1, r.New.End-1
	}
	if open() {
		s.middle(r, depth)
	}
	for n := range tail {
		s.matches = append(s.matches, match{r.Old.End + n, r.New.End + n})
	}
}

func (s *aligner) middle(r Hunk, depth int) {
	type tally struct{ inOld, inNew, lastNew int }
	tallies := map[int]tally{}
	for _, line := range s.a[r.Old.Start:r.Old.End] {
		tallies[line] = tally{inOld: tallies[line].inOld + 1}
	}
	var olds, news []int // the places of the lines that both sides have
	for j := r.New.Start; j < r.New.End; j++ {
		if t, shared := tallies[s.b[j]]; shared {
			tallies[s.b[j]], news = tally{t.inOld, t.inNew + 1, j}, append(news, j)
		}
	}
	var unique []match
	for i := r.Old.Start; i < r.Old.End; i++ {
		t := tallies[s.a[i]]
		if t.inNew > 0 {
			olds = append(olds, i)
		}
		if t.inOld == 1 && t.inNew == 1 {
			unique = append(unique, match{i, t.lastNew})
		}
	}
	if len(unique) == 0 || depth == 0 {
		for len(olds) > 0 && len(news) > 0 {
			olds, news = s.shortest(olds, news)
		}
		return
	}
	for _, anchor := range longestRising(unique) {
		s.region(Hunk{Span{r.Old.Start, anchor.old}, Span{r.New.Start, anchor.new}}, depth-1)
		s.matches = append(s.matches, anchor)
		r.Old.Start, r.New.Start = anchor.old+1, anchor.new+1
	}
	s.region(r, depth-1)
}

// longestRising picks the most matches that are in order on the new side too.
func longestRising(matches []match) []match {
	var ends []int // per length, the run that ends lowest
	previous := make([]int, len(matches))
	for i, m := range matches {
		n := sort.Search(len(ends), func(n int) bool { return matches[ends[n]].new > m.new })
		if n > 0 {
			previous[i] = ends[n-1]
		}
		if n == len(ends) {
			ends = append(ends, i)
		}
		ends[n] = i
	}
	run := make([]match, len(ends))
	for n, i := len(ends)-1, ends[len(ends)-1]; n >= 0; n, i = n-1, previous[i] {
		run[n] = matches[i]
	}
	return run
}

// shortest matches the lines at olds and news by Myers's search. Past maxCost
// it settles for the path that got farthest, and returns the places still open.
func (s *aligner) shortest(olds, news []int) (restOld, restNew []int) {
	// reached[cost][n] is how many old lines a path gets through by dropping n of
	// them and adding cost-n new ones; -1 if there is no such path.
	var reached [][]int
	newAt := func(cost, n, x int) int { return x + cost - 2*n }
	// step is where that path stood after its last change, and its n before that.
	step := func(cost, n int) (x, from int) {
		if cost == 0 {
			return 0, 0
		}
		x, last := -1, reached[cost-1]
		if n > 0 && last[n-1] >= 0 && last[n-1] < len(olds) {
			x, from = last[n-1]+1, n-1
		}
		if n < cost && last[n] >= x && newAt(cost, n, last[n]) <= len(news) {
			x, from = last[n], n
		}
		return x, from
	}
	var end match
	endCost, endN := 0, 0
	for cost := 0; cost <= maxCost && end != (match{len(olds), len(news)}); cost++ {
		row := make([]int, cost+1)
		for n := range row {
			x, _ := step(cost, n)
			y := newAt(cost, n, x)
			for x >= 0 && x < len(olds) && y < len(news) && s.a[olds[x]] == s.b[news[y]] {
				x, y = x+1, y+1
			}
			if row[n] = x; x >= 0 && x+y > end.old+end.new {
				end, endCost, endN = match{x, y}, cost, n
			}
		}
		reached = append(reached, row)
	}
	first := len(s.matches)
	for cost, n := endCost, endN; cost >= 0; cost-- {
		start, from := step(cost, n)
		for x := reached[cost][n] - 1; x >= start; x-- {
			s.matches = append(s.matches, match{olds[x], news[newAt(cost, n, x)]})
		}
		n = from
	}
	slices.Reverse(s.matches[first:])
	s.guessed = s.guessed || end != match{len(olds), len(news)}
	return olds[end.old:], news[end.new:]
}
