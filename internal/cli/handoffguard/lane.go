package handoffguard

import (
	"context"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/cli/owners"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/handoff"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

func findLane(p *cli.Program, verb string, operands []string) (*handoff.Lane, error) {
	if len(operands) != 1 {
		return nil, p.Usage("%s needs one lane", verb)
	} else if !handoff.ValidName(operands[0]) {
		return nil, p.Usage("the lane %q is not one path element", operands[0])
	}
	c, err := owners.Locate(p)
	if err != nil {
		return nil, err
	}
	config, warnings, err := settings.Load(c.Repo.Top)
	for _, warning := range warnings {
		p.Say(term.Caution, "%s", warning)
	}
	return handoff.NewLane(c.Repo, config, operands[0], c.Caller.Session), err
}

func handoffPath(ctx context.Context, p *cli.Program, args []string) error {
	var create bool
	operands, err := p.Parse(args, func(flags *flag.FlagSet) { flags.BoolVar(&create, "create", false, "") })
	if err != nil {
		return err
	}
	lane, err := findLane(p, "handoff-path", operands)
	if err != nil {
		return err
	}
	if create {
		refreshed, err := lane.Refresh(ctx)
		if refreshed.Kept != "" {
			p.Say(term.Caution, "%s has a newer handoff; your unpublished one is kept: %s", lane.Target, gitIn(lane, "show", refreshed.Kept+":"+lane.Path))
		} else if refreshed.Stale != nil {
			p.Say(term.Caution, "the handoff may not be current: %v", refreshed.Stale)
		}
		if errors.Is(refreshed.Stale, handoff.ErrOtherCommits) {
			p.Hint("%s", publishYourself(lane))
		}
		if err != nil {
			return explain(p, lane, err)
		}
	}
	fmt.Println(term.Path(lane.File()))
	return nil
}

func writeHandoff(ctx context.Context, p *cli.Program, args []string) error {
	update, operands, err := readUpdate(p, args)
	if err != nil {
		return refuseIfTooLarge(p, err)
	}
	lane, err := findLane(p, "write-handoff", operands)
	if err != nil {
		return err
	}
	digest, err := lane.Write(ctx, update)
	if err = explain(p, lane, err); digest != "" {
		fmt.Printf("%s\t%s\n", term.Path(lane.File()), digest)
	}
	return err
}

func readUpdate(p *cli.Program, args []string) (u handoff.Update, operands []string, err error) {
	var whole, prepend, subjectFile string
	operands, err = p.Parse(args, func(flags *flag.FlagSet) {
		flags.StringVar(&whole, "whole", "", "")
		flags.StringVar(&prepend, "prepend", "", "")
		flags.StringVar(&u.Digest, "expect-digest", "", "")
		flags.StringVar(&u.Subject, "subject", "", "")
		flags.StringVar(&subjectFile, "subject-file", "", "")
		flags.BoolVar(&u.NoPush, "no-push", false, "")
	})
	u.Digest, u.Prepend, u.Allow = strings.ToLower(strings.TrimSpace(u.Digest)), prepend != "", os.Getenv("HANDRAIL_ALLOW")
	switch {
	case err != nil:
	case (whole == "") == (prepend == ""):
		err = p.Usage("write-handoff needs either --whole FILE or --prepend FILE")
	case (u.Subject == "") == (subjectFile == ""):
		err = p.Usage("write-handoff needs either --subject TEXT or --subject-file FILE")
	case len(u.Digest) != 2*sha256.Size || strings.Trim(u.Digest, "0123456789abcdef") != "":
		err = p.Usage("--expect-digest needs the handoff's SHA-256, 64 hex digits")
	case subjectFile != "":
		var content []byte
		content, err = readInput(p, subjectFile)
		u.Subject = strings.TrimRight(string(text.Decode(content)), "\r\n")
	}
	if err != nil {
		return u, nil, err
	} else if strings.ContainsFunc(u.Subject, unicode.IsControl) || strings.TrimSpace(u.Subject) == "" {
		return u, nil, p.Usage("the subject must be one line of text, with no control character")
	}
	u.Text, err = readInput(p, whole+prepend)
	return u, operands, err
}

// readInput takes a pipe too, and "-" for stdin.
func readInput(p *cli.Program, name string) (content []byte, err error) {
	input := os.Stdin
	if name != "-" {
		if input, err = os.Open(name); err != nil {
			return nil, p.Usage("%v", err)
		}
		defer input.Close()
	}
	return files.ReadAll(input, name, files.Limit)
}

func refuseIfTooLarge(p *cli.Program, err error) error {
	if errors.Is(err, files.ErrTooLarge) {
		return fail(p, exitRefused, "nothing written: "+err.Error())
	}
	return err
}

// explain says how far a handoff got, and what to do next.
func explain(p *cli.Program, lane *handoff.Lane, err error) error {
	e, ok := errors.AsType[*handoff.Error](err)
	if !ok {
		return refuseIfTooLarge(p, refuseIfHeld(p, err))
	}
	const again = "then call again with the digest that was printed"
	top, refresh := lane.Repo.Top, shell.Join("handoff-guard", "handoff-path", "--create", "--", lane.Name)
	switch e.Problem {
	case handoff.NotCloned:
		return fail(p, exitNotPushed, "nothing written: cannot clone handoff.repo: "+e.Cause.Error())
	case handoff.InProgress:
		return fail(p, exitRefused, "nothing written: a git "+e.Operation+" is in progress in "+top, term.Hint{Text: "finish it, then call again"})
	case handoff.Detached:
		return fail(p, exitRefused, "nothing written: HEAD is detached in "+top, term.Hint{Text: "switch to a branch, then call again"})
	case handoff.DigestMoved:
		where := "just now,"
		if e.Digest != "" {
			where = "(it is now " + e.Digest + ")"
		} else if errors.Is(e.Cause, handoff.ErrOvertaken) {
			where = "on " + lane.Target.String()
		}
		return fail(p, exitDigestMoved, "nothing written: the handoff has changed "+where+" since its digest was taken",
			term.Hint{Text: "read it again, and call with its new digest", Command: refresh})
	case handoff.OthersStaged:
		return p.Fail(exitRefused, term.Message{
			Text:  "written, but not committed: " + text.Count(len(e.Paths), "other staged file") + " in " + top,
			Items: e.Paths, Hints: []term.Hint{{Text: "have them committed or unstaged, " + again}},
		})
	case handoff.NotCommitted:
		return fail(p, exitRefused, "written, but not committed: "+e.Cause.Error(), term.Hint{Text: "mend that, " + again})
	case handoff.NotPushed:
		hints := []term.Hint{{Text: "once that is mended, the next write-handoff publishes this commit too; to look", Command: gitIn(lane, "status")}}
		if errors.Is(e.Cause, handoff.ErrOtherCommits) {
			hints = []term.Hint{publishYourself(lane)}
		} else if errors.Is(e.Cause, handoff.ErrOvertaken) {
			hints = []term.Hint{
				{Text: "to see your text", Command: gitIn(lane, "show", e.Commit+":"+lane.Path)},
				{Text: "take theirs, which keeps your commit, then write again", Command: refresh},
			}
		}
		return fail(p, exitNotPushed, "committed as "+e.Commit+", but not pushed: "+e.Cause.Error(), hints...)
	case handoff.Unconfirmed:
		return fail(p, exitUnconfirmed, "pushed "+e.Commit+", but could not confirm it: "+e.Cause.Error())
	}
	return err
}

func publishYourself(lane *handoff.Lane) term.Hint {
	remote, branch := lane.Target.Remote, lane.Target.Branch
	return term.Hint{
		Text:    "if they may be published, do that yourself",
		Command: gitIn(lane, "pull", "--no-rebase", "--no-edit", remote, branch) + " && " + gitIn(lane, "push", remote, "HEAD:"+branch),
	}
}

// gitIn is a command for the lane's repository that can be pasted anywhere.
func gitIn(lane *handoff.Lane, args ...string) string {
	return shell.Join(append([]string{"git", "-C", lane.Repo.Top}, args...)...)
}
