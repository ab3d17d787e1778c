package weave

import (
	"errors"
	"strconv"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// Encode appends the weave in the form that docs/journal.md describes.
func (w *Weave) Encode(out []byte) []byte {
	record := func(kind byte, numbers ...int64) {
		out = append(out, kind)
		for _, n := range numbers {
			out = strconv.AppendInt(append(out, ' '), n, 10)
		}
	}
	record('w', int64(w.lastID), int64(w.settled))
	out = append(out, '\n')
	for _, h := range w.Hunks() {
		record('h', int64(h.ID), h.Time, bits(h.Likely, h.Git, h.Formatter, h.Layout, h.Moved))
		out = append(strconv.AppendQuote(append(out, ' '), h.Call+" "+h.Session), '\n')
	}
	for i := 0; i < len(w.lines); {
		first, size, end := w.lines[i], 0, i
		for open := true; open && end < len(w.lines) && first.alike(w.lines[end]); end++ {
			size, open = size+len(w.lines[end].text), strings.HasSuffix(w.lines[end].text, "\n")
		}
		record('l', int64(first.added.ID), int64(first.removed.ID), int64(first.flipped.ID), bits(first.live, first.committed, first.held), int64(size))
		for out = append(out, '\n'); i < end; i++ {
			out = append(out, w.lines[i].text...)
		}
	}
	return out
}

func (l *line) alike(other *line) bool {
	return l.added == other.added && l.removed == other.removed && l.flipped == other.flipped && l.live == other.live && l.committed == other.committed && l.held == other.held
}

func bits(flags ...bool) (n int64) {
	for i, set := range flags {
		if set {
			n |= 1 << i
		}
	}
	return n
}

var errMalformed = errors.New("a malformed record")

// Decode reads what Encode wrote.
func Decode(data string) (*Weave, error) {
	w, hunks := &Weave{}, map[int64]*Hunk{0: unknown}
	for data != "" {
		var record string
		record, data, _ = strings.Cut(data, "\n")
		kind, rest, _ := strings.Cut(record, " ")
		var n [5]int64
		for i := range map[string]int{"w": 2, "h": 3, "l": 5}[kind] {
			var word string
			var err error
			word, rest, _ = strings.Cut(rest, " ")
			if n[i], err = strconv.ParseInt(word, 10, 64); err != nil || n[i] < 0 {
				return nil, errMalformed
			}
		}
		switch author, err := strconv.Unquote(rest); {
		case kind == "w":
			w.lastID, w.settled = int(n[0]), int(n[1])
		case kind == "h" && err == nil && n[0] > 0:
			h := &Hunk{ID: int(n[0]), Time: n[1], Layout: n[2]&8 != 0, Moved: n[2]&16 != 0}
			h.Author = Author{Likely: n[2]&1 != 0, Git: n[2]&2 != 0, Formatter: n[2]&4 != 0}
			h.Call, h.Session, _ = strings.Cut(author, " ")
			hunks[n[0]], w.lastID = h, max(w.lastID, h.ID)
		case kind == "l" && hunks[n[0]] != nil && hunks[n[1]] != nil && hunks[n[2]] != nil && n[4] <= int64(len(data)):
			for _, text := range text.Lines(data[:n[4]]) {
				w.lines = append(w.lines, &line{text: text, added: hunks[n[0]], removed: hunks[n[1]], flipped: hunks[n[2]], live: n[3]&1 != 0, committed: n[3]&2 != 0, held: n[3]&4 != 0})
			}
			data = data[n[4]:]
		default:
			return nil, errMalformed
		}
	}
	return w, nil
}
