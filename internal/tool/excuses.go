package tool

import (
	"context"
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/report"
)

// NeedsMending reports whether the linter would mend content, if it were at path.
func (j *Job) NeedsMending(ctx context.Context, path, content string) (bool, error) {
	result, err := j.run(ctx, append(slices.Clone(j.Command.Mend), path), content, nil)
	// Some versions garble what is not ASCII, so it is the order of the words that tells.
	words := func(text string) []string {
		return strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
	}
	return !slices.Equal(words(content), words(result.Stdout)), err
}

// Untolerated drops a rule's errors if the file at path has no more of them than it may.
func (j *Job) Untolerated(path string, found []report.Finding) []report.Finding {
	counts := map[string]int{}
	for _, f := range found {
		if !f.Advisory {
			counts[f.Rule]++
		}
	}
	return slices.DeleteFunc(found, func(f report.Finding) bool {
		return j.Tolerates != nil && !f.Advisory && counts[f.Rule] <= j.Tolerates(path, f.Rule)
	})
}
