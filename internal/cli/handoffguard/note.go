package handoffguard

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/handoff"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

func parseIssue(p *cli.Program, verb string, args []string, define func(*flag.FlagSet)) (issue, base string, err error) {
	operands, err := p.Parse(args, func(flags *flag.FlagSet) { flags.StringVar(&base, "base", "", ""); define(flags) })
	if len(operands) == 1 {
		issue = strings.TrimPrefix(operands[0], "#")
	}
	if err == nil && (!handoff.ValidName(issue) || text.Escape(issue) != issue) {
		err = p.Usage("%s needs one issue, such as 146", verb)
	}
	return issue, base, err
}

func explainNote(p *cli.Program, base string, err error) error {
	if errors.Is(err, handoff.ErrBadBase) {
		return p.Usage("--base %q is not a commit", base)
	} else if errors.Is(err, handoff.ErrNoCommit) {
		return fail(p, exitRefused, err.Error())
	}
	return err
}

func note(ctx context.Context, p *cli.Program, args []string) error {
	var reason string
	issue, base, err := parseIssue(p, "note", args, func(flags *flag.FlagSet) { flags.StringVar(&reason, "reason", "", "") })
	if err != nil {
		return err
	} else if reason = strings.ToLower(reason); !slices.Contains(handoff.Reasons, reason) {
		return p.Usage("--reason must be one of %s", strings.Join(handoff.Reasons, ", "))
	}
	c, err := locate(p)
	if err != nil {
		return err
	}
	made, err := handoff.NewNote(ctx, c.repo, issue, base, reason)
	if err == nil {
		fmt.Print(made)
	}
	return explainNote(p, base, err)
}

// noteReport is the output of verify-note --json.
type noteReport struct {
	Valid    bool            `json:"valid"`
	Path     string          `json:"path"`
	Problem  handoff.Problem `json:"problem,omitempty"`
	Message  string          `json:"message"`
	Named    string          `json:"last_work_commit,omitempty"`
	Expected string          `json:"expected,omitempty"`
	Warnings []string        `json:"warnings"`
}

func verifyNote(ctx context.Context, p *cli.Program, args []string) error {
	var asJSON bool
	issue, base, err := parseIssue(p, "verify-note", args, func(flags *flag.FlagSet) { flags.BoolVar(&asJSON, "json", false, "") })
	if err != nil {
		return err
	}
	c, err := locate(p)
	if err != nil {
		return err
	}
	v, err := handoff.Verify(ctx, c.repo, issue, base)
	if err != nil {
		return explainNote(p, base, err)
	}
	valid, path := v.Problem == "", c.view.Path(v.Path)
	message, hint := describe(v, issue, shell.Join(path))
	if asJSON {
		err = json.NewEncoder(os.Stdout).Encode(noteReport{valid, v.Path, v.Problem, message, v.Note.LastWork, v.Expected, warningsOf(v)})
	} else {
		p.Say(map[bool]term.Style{true: term.Good, false: term.Bad}[valid], "%s %s", path, message)
		for _, warning := range warningsOf(v) {
			p.Say(term.Caution, "warning: %s", warning)
		}
		if !valid {
			p.Hint("%s", hint)
		}
	}
	if !valid {
		return cli.Exit(exitRefused)
	}
	return err
}

func describe(v handoff.Verdict, issue, quotedPath string) (message, hint string) {
	printOne := "to print a correct one: " + shell.Join("handoff-guard", "note", issue, "--reason", "turn_limit")
	switch v.Problem {
	case handoff.Missing:
		return "is missing", printOne
	case handoff.Uncommitted:
		return "is not committed", "commit it alone: git add " + quotedPath + " && git commit -- " + quotedPath
	case handoff.Inherited:
		return "was not written on this branch: no commit above the base touches it", printOne
	case handoff.Malformed:
		return "is malformed: " + v.Cause.Error(), printOne
	case handoff.Stale:
		return "names " + v.Note.LastWork + ", but the last work commit is " + v.Expected, "the correct line is: " + handoff.CommitLine(v.Expected)
	}
	return "is valid", ""
}

func warningsOf(v handoff.Verdict) []string {
	warnings := []string{} // in JSON, not null
	if v.Modified {
		warnings = append(warnings, "it has uncommitted changes; the committed note was checked")
	}
	if v.Undated {
		warnings = append(warnings, fmt.Sprintf("started_at %q is not a time such as 2026-10-13T10:19:46Z", v.Note.StartedAt))
	}
	if v.Followed {
		warnings = append(warnings, "there are commits above the note, which it does not describe")
	}
	return warnings
}
