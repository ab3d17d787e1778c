package formatlint

import (
	"encoding/json"
	"fmt"
	"iter"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// print shows the report on the command line, and returns the exit code.
func (r *run) print() error {
	report := r.finish()
	if r.json {
		if err := json.NewEncoder(os.Stdout).Encode(report); err != nil {
			return err
		}
		return r.exitFor(report)
	}
	for f := range capped(r, report.Formatted, r.describe) {
		r.Say(term.Good, "%s", r.describe(f))
	}
	for n := range capped(r, report.Notices, notice.String) {
		style := term.Caution
		if n.fails() {
			style = term.Bad
		}
		r.Say(style, "%s", n)
	}
	for f := range capped(r, report.Findings, findings.Finding.String) {
		place := fmt.Sprintf("%s:%d:%d:", f.Path, f.Line, f.Column)
		r.Line(term.Neutral, place, strings.TrimPrefix(f.String(), place))
	}
	watched := term.IsTerminal(os.Stderr) && os.Getenv("GIT_INDEX_FILE") == "" && !r.framework
	if watched || len(report.Findings) > 0 || len(report.Formatted) > 1 {
		r.summarize(report)
	}
	return r.exitFor(report)
}

func (n notice) fails() bool { return n.Kind == fault || n.Kind == badInput }

func (r *run) summarize(report *report) {
	verb, style := "formatted", term.Good
	if r.check {
		verb = "to format"
	}
	summary := fmt.Sprintf("%s checked, %d %s, %s", text.Count(report.Files, "file"), len(report.Formatted), verb, text.Count(len(report.Findings), "finding"))
	if slices.ContainsFunc(report.Notices, func(n notice) bool { return n.Kind != remark }) {
		summary += "; some checks did not run"
	}
	if r.exitFor(report) != nil {
		style = term.Bad
	}
	r.Say(style, "%s", summary)
}

func (r *run) exitFor(report *report) error {
	switch {
	case slices.ContainsFunc(report.Notices, notice.fails):
		return cli.Exit(exitFault)
	case slices.ContainsFunc(report.Findings, func(f findings.Finding) bool { return !f.Advisory || r.strict }),
		len(report.Formatted) > 0 && (r.check || r.framework):
		return cli.Exit(exitFindings)
	}
	return nil
}

// capped yields all the items to someone who asked for them, and in a git hook as many as fit a message.
func capped[T any](r *run, items []T, word func(T) string) iter.Seq[T] {
	return func(yield func(T) bool) {
		var lines []string
		for _, item := range items {
			lines = append(lines, word(item))
		}
		more := ""
		if os.Getenv("GIT_INDEX_FILE") != "" {
			if capped := term.Cap(lines); !slices.Equal(capped, lines) {
				lines, more = capped[:len(capped)-1], capped[len(capped)-1]
			}
		}
		for _, item := range items[:len(lines)] {
			if !yield(item) {
				return
			}
		}
		if more != "" {
			r.Line(term.Neutral, "", more)
		}
	}
}
