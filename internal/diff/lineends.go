package diff

import (
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// KeepLineEnds gives formatted, which has LF line ends, those of original.
// Where they are mixed, unchanged lines keep theirs and new ones follow the
// line that they replace.
func KeepLineEnds(original, formatted string) string {
	switch strings.Count(original, "\r\n") {
	case 0:
		return formatted
	case strings.Count(original, "\n"):
		return strings.ReplaceAll(formatted, "\n", "\r\n")
	}
	before, after := text.Lines(original), text.Lines(formatted)
	hunks := Diff(text.Lines(text.LF(original)), after)
	for _, hunk := range hunks {
		if strings.HasSuffix(before[min(hunk.Old.Start, len(before)-1)], "\r\n") {
			for j := hunk.New.Start; j < hunk.New.End; j++ {
				after[j] = strings.Replace(after[j], "\n", "\r\n", 1)
			}
		}
	}
	return Apply(before, after, hunks)
}
