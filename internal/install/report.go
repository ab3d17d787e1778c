package install

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool"
)

// Report is what a verb changed, declined and found, in order.
type Report struct {
	Entries []Entry
	// Tools and Uncovered are Doctor's: what the repository asks for that we run, and that we do not.
	Tools     []Tool
	Uncovered []tool.Uncovered

	top string
}

// Entry is one of those things.
type Entry struct {
	Kind Kind
	Text string
	// Fixes are what the user can do about a Problem, or about what was Declined.
	Fixes []Fix
}

// Fix is a step to take, and the shell line that it is about, if there is one.
type Fix struct{ Text, Command string }

// Kind is how much an entry matters.
type Kind string

// The kinds. Changed and Declined are those of Install and Uninstall; OK and Problem are Doctor's.
const (
	Changed  Kind = "changed"
	Declined Kind = "declined"
	OK       Kind = "ok"
	Problem  Kind = "problem"
	Note     Kind = "note"
	Warning  Kind = "warning"
)

// Has reports whether there is an entry of that kind.
func (r *Report) Has(kind Kind) bool {
	return slices.ContainsFunc(r.Entries, func(e Entry) bool { return e.Kind == kind })
}

func (r *Report) addWith(fixes []Fix, kind Kind, format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	subject, _, _ := strings.Cut(text, ": ") // a cause may quote a file's content
	debug.Log("install", "kind", kind, "subject", subject)
	r.Entries = append(r.Entries, Entry{kind, text, fixes})
}

func (r *Report) add(kind Kind, format string, args ...any) { r.addWith(nil, kind, format, args...) }

func (r *Report) problem(fix, format string, args ...any) {
	r.addWith([]Fix{{Text: fix}}, Problem, format, args...)
}

// show is a path from the top of the work tree, if it lies there.
func (r *Report) show(path string) string { return files.Show(r.top, path) }
