package handrail

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/cli/owners"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/install/githooks"
	"github.com/handrail/handrail/internal/mine"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

const exitRefused = 2

func runDiff(ctx context.Context, p *cli.Program, args []string) error {
	var id string
	specs, err := p.Parse(args, func(flags *flag.FlagSet) { flags.StringVar(&id, "session", "", "") })
	if err != nil {
		return err
	}
	c, req, err := owners.Request(p, specs, id)
	if err != nil {
		return err
	}
	patch, knotted, err := mine.Diff(ctx, req)
	if fmt.Print(patch); knotted != nil {
		p.Print(term.Caution, term.Message{Text: "the patch is not exact: " + knotted.Error(), Items: knots(c, knotted)})
	}
	return owners.Explain(err)
}

func runCommit(ctx context.Context, p *cli.Program, args []string) error {
	command, _ := shell.ParseGit(append([]string{"git", "commit"}, args...))
	id := command.Flags["--session"]
	var options []string
	for _, option := range command.Options {
		switch {
		case shell.DescribesCommit(option):
			options = append(options, option)
		case text.Among(option, "-h --help --version"):
			_, err := p.Parse([]string{option}, nil)
			return err
		case !strings.HasPrefix(option, "--session="):
			return p.Usage("commit does not take %s: it picks your changes itself, and takes only git's message and signing flags", option)
		}
	}
	c, req, err := owners.Request(p, command.Operands, id)
	if err != nil {
		return err
	}
	given, cleanUp, err := withMessageSaved(c.Repo, options)
	if err != nil {
		return owners.Explain(err)
	}
	defer cleanUp()
	result, err := mine.Commit{Request: req, Options: given, Hides: githooks.HidesWork(ctx, c.Repo)}.Run(ctx)
	if result.Restored != nil {
		p.Print(term.Caution, term.Message{Text: "put back the unstaged work that a hook runner did not return", Items: shown(c, result.Restored)})
	}
	left := leftOver(c, result.Left, "handrail commit -m MESSAGE -- PATH")
	knotted, tangled := errors.AsType[*mine.Knotted](err)
	operation, busy := errors.AsType[mine.InProgress](err)
	switch {
	case tangled:
		return p.Fail(exitRefused, term.Message{Text: "nothing was committed: " + err.Error(), Items: knots(c, knotted), Hints: untangle(c, knotted, options)})
	case busy:
		return p.Fail(exitRefused, term.Message{Text: "nothing was committed: " + operation.Error(), Hints: []term.Hint{{Text: "finish it first; to see", Command: "git status"}}})
	case errors.Is(err, mine.ErrNothing):
		if left.Text = "nothing to commit: " + err.Error(); req.Specs != nil {
			left.Text = "nothing to commit in " + strings.Join(req.Specs, " ") + ": no uncommitted change there is yours"
		}
		return p.Fail(exitProblem, left)
	case errors.Is(err, git.ErrDeclined):
		return cli.Exit(exitProblem)
	case err == nil && left.Items != nil:
		p.Print(term.Caution, left)
	}
	return owners.Explain(err)
}

// leftOver lists what a verb has left, and how to name a file to it.
func leftOver(c owners.Call, left []mine.File, naming string) term.Message {
	m := term.Message{Text: "left uncommitted", Items: c.List(left, true)}
	if slices.ContainsFunc(left, mine.File.LikelyMine) {
		m.Hints = []term.Hint{{Text: "what is likely yours changed while a command of yours ran; if it is yours, name it", Command: naming}}
	}
	return m
}

// withMessageSaved reads a message on stdin into a file, since a commit may have to be made again.
func withMessageSaved(repo *git.Repo, options []string) (given []string, cleanUp func(), err error) {
	given = slices.Clone(options)
	if at := slices.IndexFunc(given, func(option string) bool { return option == "-F-" || option == "--file=-" }); at >= 0 {
		message, readErr := files.ReadAll(os.Stdin, "the message on stdin", files.Limit)
		dir, cleanUp, err := state.TempDir(repo.Dir)
		if err = cmp.Or(err, readErr); err == nil {
			given[at], err = "--file="+filepath.Join(dir, "message"), os.WriteFile(filepath.Join(dir, "message"), message, 0o600)
		}
		return given, cleanUp, err
	}
	// An empty value cannot be attached to a short flag.
	if at := slices.Index(given, "-m"); at >= 0 {
		given[at] = "--message="
	}
	return given, func() {}, nil
}

func shown(c owners.Call, paths []string) (lines []string) {
	for _, path := range paths {
		lines = append(lines, c.View.Path(path))
	}
	return lines
}

func knots(c owners.Call, knotted *mine.Knotted) (lines []string) {
	for _, knot := range knotted.Knots {
		place := "the file as a whole"
		if knot.Lines != nil {
			place = owners.Lines(knot.Lines)
		}
		lines = append(lines, fmt.Sprintf("%s: %s, with %s", c.View.Path(knot.Path), place, owners.Name(knot.With)))
	}
	return lines
}

// untangle offers plain git only if no live agent has a line in those files.
func untangle(c owners.Call, knotted *mine.Knotted, options []string) (hints []term.Hint) {
	paths := knotted.Paths()
	command := func(program string, paths []string) guard.Command {
		return guard.Command{Args: append([]string{program, "commit"}, options...), Paths: paths}
	}
	if !knotted.WithAgents {
		all := slices.Concat(paths, knotted.Alone)
		return []term.Hint{{Text: "no live agent wrote the other lines; to commit them too", Command: c.View.Line(guard.Command{Args: []string{"git", "add"}, Paths: all}, command("git", all))}}
	}
	if knotted.Free != nil {
		hints = append(hints, term.Hint{Text: "commit your other files", Command: c.View.Line(command("handrail", knotted.Free))})
	}
	lead := "or take those files over"
	if c.Caller.Session.Agent() {
		lead = hook.OnlyIfTold + ", take those files over"
	}
	return append(hints, term.Hint{Text: lead, Command: c.View.Line(guard.Command{Args: []string{"handrail", "adopt"}, Paths: paths})})
}
