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
	"github.com/handrail/handrail/internal/cli/owners"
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
	c, err := owners.Locate(p)
	if err != nil {
		return err
	}
	made, err := handoff.NewNote(ctx, c.Repo, issue, base, reason)
	if err == nil {
		fmt.Print(made)
	}
	return explainNote(p, base, err)
}

func verifyNote(ctx context.Context, p *cli.Program, args []string) error {
	var asJSON bool
	issue, base, err := parseIssue(p, "verify-note", args, func(flags *flag.FlagSet) { flags.BoolVar(&asJSON, "json", false, "") })
	if err != nil {
		return err
	}
	c, err := owners.Locate(p)
	if err != nil {
		return err
	}
	v, err := handoff.Verify(ctx, c.Repo, issue, base)
	if err != nil {
		return explainNote(p, base, err)
	}
	if asJSON {
		err = json.NewEncoder(os.Stdout).Encode(v)
	} else {
		printVerdict(p, v, issue, c.View.Path(v.Path))
	}
	if !v.Valid {
		return cli.Exit(exitRefused)
	}
	return err
}

func printVerdict(p *cli.Program, v handoff.Verdict, issue, path string) {
	p.Say(map[bool]term.Style{true: term.Good, false: term.Bad}[v.Valid], "%s %s", path, v.Message)
	for _, warning := range v.Warnings {
		p.Say(term.Caution, "warning: %s", warning)
	}
	switch v.Problem {
	case handoff.Uncommitted:
		p.Hint("commit it alone: git add %s && git commit -- %[1]s", shell.Join(path))
	case handoff.Stale:
		p.Hint("the correct line is: %s", handoff.CommitLine(v.Expected))
	case handoff.Missing, handoff.Inherited, handoff.Malformed:
		p.Hint("to print a correct one: %s", shell.Join("handoff-guard", "note", issue, "--reason", "turn_limit"))
	}
}
