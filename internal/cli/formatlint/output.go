package formatlint

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/check"
	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// output is the form in which a report is printed.
type output struct{ json bool }

func (o *output) define(flags *flag.FlagSet) { flags.BoolVar(&o.json, "json", false, "") }

// print shows the report, and returns the exit code.
func (o output) print(p *cli.Program, req check.Request, result report.Report) error {
	code := exitCode(req, result)
	if o.json {
		if err := printJSON(result); err != nil {
			return err
		}
	} else {
		printText(p, req, result, code)
	}
	if result.Emptied && code == 0 {
		return p.Fail(exitFindings, term.Message{Text: "nothing is left to commit: formatting undid every staged change"})
	}
	return cli.Exit(code)
}

func exitCode(req check.Request, result report.Report) int {
	switch {
	case slices.ContainsFunc(result.Notices, report.Notice.Fails):
		return exitFault
	case slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return !f.Advisory || req.Strict }),
		len(result.Formatted) > 0 && (req.DryRun || req.Framework != nil):
		return exitFindings
	}
	return 0
}

func printJSON(result report.Report) error {
	return json.NewEncoder(os.Stdout).Encode(struct {
		Version   int                `json:"version"`
		Files     int                `json:"files"`
		Findings  []report.Finding   `json:"findings"`
		Formatted []report.Formatted `json:"formatted"`
		Notices   []report.Notice    `json:"notices"`
	}{1, result.Files, orEmpty(result.Findings), orEmpty(result.Formatted), orEmpty(result.Notices)})
}

func orEmpty[T any](list []T) []T { return append([]T{}, list...) }

func printText(p *cli.Program, req check.Request, result report.Report, code int) {
	printList(p, result.Formatted, func(f report.Formatted) string { return f.Describe(req.DryRun) }, func(_ report.Formatted, line string) {
		p.Say(term.Good, "%s", line)
	})
	printList(p, result.Notices, report.Notice.String, func(n report.Notice, line string) {
		p.Say(map[bool]term.Style{true: term.Bad, false: term.Caution}[n.Fails()], "%s", line)
	})
	printList(p, result.Findings, report.Finding.String, func(f report.Finding, line string) {
		place := fmt.Sprintf("%s:%d:%d:", f.Path, f.Line, f.Column)
		p.Line(term.Neutral, place, strings.TrimPrefix(line, place))
	})
	if watched := term.IsTerminal(os.Stderr) && !inGitHook() && req.Framework == nil; !watched && len(result.Findings) == 0 && len(result.Formatted) < 2 {
		return
	}
	verb := map[bool]string{true: "to format", false: "formatted"}[req.DryRun]
	summary := fmt.Sprintf("%s checked, %d %s, %s", text.Count(result.Files, "file"), len(result.Formatted), verb, text.Count(len(result.Findings), "finding"))
	if slices.ContainsFunc(result.Notices, func(n report.Notice) bool { return n.Kind != report.Remark }) {
		summary += "; some checks did not run"
	}
	p.Say(map[bool]term.Style{true: term.Good, false: term.Bad}[code == 0], "%s", summary)
}

// printList shows all the items to someone who asked for them, and in a git hook as many as fit a message.
func printList[T any](p *cli.Program, items []T, word func(T) string, show func(item T, line string)) {
	var lines []string
	for _, item := range items {
		lines = append(lines, word(item))
	}
	shown := lines
	if inGitHook() {
		shown = term.Cap(lines)
	}
	for i, line := range shown {
		if line == lines[i] {
			show(items[i], line)
		} else {
			p.Line(term.Neutral, "", line)
		}
	}
}
