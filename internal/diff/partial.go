package diff

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// layouts is a text before and after formatting.
type layouts struct{ before, after []string }

func (l layouts) same(h Hunk) bool { return slices.Equal(h.Old.of(l.before), h.New.of(l.after)) }

// Covers reports whether the whole way from content to formatted belongs to the edit.
func (e Edit) Covers(content, formatted string) bool {
	l := layouts{text.Lines(content), text.Lines(formatted)}
	return !slices.ContainsFunc(pieces(l.before, l.after), func(h Hunk) bool {
		return !l.same(h) && (!e.owns(l, h) || !e.reaches(h.Old))
	})
}

func (e Edit) owns(l layouts, h Hunk) bool {
	return e.touches(h.Old, h.Old.empty() || blank(h.Old.of(l.before)...) && blank(h.New.of(l.after)...))
}

// FormatEdited returns the content of the named file with only the edit's share
// of the way to formatted. The proof that a share stands alone is that format
// takes it to formatted too. It tries at most two; without a proof, content
// comes back as it is.
func FormatEdited(name, content, formatted string, edit Edit, format func(string) (string, error)) (string, error) {
	l := layouts{text.Lines(content), text.Lines(formatted)}
	all := pieces(l.before, l.after)
	indentationIsSyntax := strings.HasPrefix(filepath.Ext(name), ".py")
	finest := all
	if indentationIsSyntax {
		finest = l.joined(all, l.reindents)
	}
	own := edit.share(l, finest)
	if len(own) == 0 {
		return content, nil
	}
	withNeighbours := edit.share(l, l.joined(all, func(Hunk) bool { return true }))
	tried := content
	for _, share := range [][]Hunk{own, withNeighbours} {
		after := l.after
		if !indentationIsSyntax {
			after = l.indentedLikeNeighbours(all, share)
		}
		candidate := Apply(l.before, after, share)
		if candidate == formatted || candidate == content {
			return candidate, nil
		}
		if candidate == tried || l.duplicates(text.Lines(candidate)) {
			continue
		}
		tried = candidate
		if again, err := format(candidate); err != nil || again == formatted {
			return candidate, err
		}
	}
	return content, nil
}

// share picks the changed pieces that belong to the edit. One that gains or
// loses weight is half of something: a move, a pair of brackets. It goes only
// with all the pieces up to the one that makes up for it.
func (e Edit) share(l layouts, all []Hunk) (share []Hunk) {
	type half struct {
		at    int
		start uint64 // the gain before it
	}
	all = slices.DeleteFunc(slices.Clone(all), l.same)
	var open []half
	picked := make([]bool, len(all))
	// The gain so far is back at an earlier value when what opened there is closed.
	depthOf, gain, lastFar := map[uint64]int{}, uint64(0), -1
	for at, h := range all {
		if !e.reaches(h.Old) {
			lastFar = at
		}
		depthOf[gain], open = len(open), append(open, half{at, gain})
		gain += l.gain(h)
		depth, closes := depthOf[gain]
		if !closes {
			continue
		}
		first, owned := open[depth].at, false
		for _, part := range open[depth:] {
			owned = owned || e.owns(l, all[part.at])
			delete(depthOf, part.start)
		}
		if open = open[:depth]; owned && first > lastFar {
			for i := first; i <= at; i++ {
				picked[i] = true
			}
		}
	}
	for at, h := range all {
		if picked[at] {
			share = append(share, h)
		}
	}
	return share
}

func (l layouts) gain(h Hunk) uint64 { return weight(h.New.of(l.after)) - weight(h.Old.of(l.before)) }

// duplicates reports whether lines repeat one more often than either layout.
// Weights miss that in one case: a formatter drops a spare "a.b", and moves "b.a" to its place.
func (l layouts) duplicates(lines []string) bool {
	if weight(l.before) == weight(l.after) {
		return false
	}
	count := func(lines []string) map[string]int {
		counts := map[string]int{}
		for _, line := range lines {
			counts[strings.Join(words(line), " ")]++
		}
		return counts
	}
	before, after := count(l.before), count(l.after)
	for line, n := range count(lines) {
		if line != "" && n > max(before[line], after[line]) {
			return true
		}
	}
	return false
}

func (l layouts) reindents(h Hunk) bool {
	return !h.Old.empty() && !h.New.empty() && indent(l.before[h.Old.Start]) != indent(l.after[h.New.Start])
}

// joined returns the changed pieces, with each that clings made part of the one just above it.
func (l layouts) joined(all []Hunk, clings func(Hunk) bool) (joined []Hunk) {
	for _, h := range all {
		switch last := len(joined) - 1; {
		case l.same(h):
		case last >= 0 && joined[last].Old.End == h.Old.Start && clings(h):
			joined[last] = joined[last].through(h)
		default:
			joined = append(joined, h)
		}
	}
	return joined
}
