package handrail

import (
	"context"
	"errors"
	"flag"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/cli/owners"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/mine"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/shadow"
	"github.com/handrail/handrail/internal/term"
)

func runWithoutMine(ctx context.Context, p *cli.Program, args []string) error {
	var id string
	var command []string
	if at := slices.Index(args, "--"); at >= 0 {
		args, command = args[:at], args[at+1:]
	}
	if extra, err := p.Parse(args, func(flags *flag.FlagSet) { flags.StringVar(&id, "session", "", "") }); err != nil {
		return err
	} else if len(extra) > 0 || len(command) == 0 {
		return p.Usage("without-mine needs a command after --")
	}
	c, req, err := owners.Request(p, nil, id)
	if err != nil {
		return err
	}
	outermost := c.Repo.Outermost()
	s, err := shadow.Open(outermost, req.Journal.Me.Key())
	if err != nil {
		return err
	}
	defer s.Close()
	shadow.Trim()
	synced, err := s.Sync(ctx, func(repo *git.Repo) ([]weave.File, error) { return without(ctx, p, c, repo, id) })
	if err != nil {
		return err
	}
	dir := s.Map(c.View.Dir)
	if !files.IsDir(dir) {
		return errors.New("nothing was run: without your changes this directory does not exist; run the command from one above it")
	} else if _, copied := files.Below(s.Top, files.Real(dir)); !copied {
		p.Say(term.Caution, "this directory is linked and not copied, so the command runs in the real work tree")
	}
	if synced.Overridden == 0 {
		p.Say(term.Caution, "%v, so the command sees what is in the work tree", mine.ErrNothing)
	}
	warn(p, c, synced.Warnings)
	for i, arg := range command {
		if command[i] = s.Map(arg); command[i] == arg && mentions(arg, outermost.Top) {
			p.Say(term.Caution, "argument %d names the real work tree, which has your changes; use a relative path", i)
		}
	}
	code, err := proc.RunAttachedIn(dir, synced.Env, command, term.IsTerminal(os.Stdin))
	if err != nil {
		p.Say(term.Bad, "%v", err)
	}
	return cli.Exit(code)
}

// without asks one work tree's own journal.
func without(ctx context.Context, p *cli.Program, c owners.Call, repo *git.Repo, id string) ([]weave.File, error) {
	req := mine.Request{Repo: repo, Journal: c.Caller.Journal(repo)}
	if id != "" && !req.Journal.Become(id) {
		return nil, nil
	}
	undone, err := mine.Without(ctx, req)
	if knotted, tangled := errors.AsType[*mine.Knotted](err); tangled {
		c.View.Top = repo.Top
		return nil, p.Fail(exitRefused, term.Message{Text: "nothing was run: " + err.Error(), Items: knots(c, knotted)})
	}
	return undone, err
}

// mentions reports whether text has the path, and not merely a longer name that starts like it.
func mentions(text, path string) bool {
	return slices.ContainsFunc(strings.Split(text, path)[1:], func(rest string) bool {
		return rest == "" || strings.ContainsAny(rest[:1], "/\\ \t\n'\"`:;,&|)")
	})
}

// warn prints one line for each cause.
func warn(p *cli.Program, c owners.Call, warnings []shadow.Warning) {
	const most = 3
	for cause, words := range []string{
		shadow.Linked:     "ignored and too large to copy, so the command reads and writes the real one",
		shadow.Built:      "ignored and newer than your changes, so it may hold them unless the command builds it again",
		shadow.Configured: "configured for the real work tree, so the command must run cmake afresh",
		shadow.Editable:   "an editable install that cannot be redirected, so Python imports your changes",
		shadow.Importable: "new, but an editable install lets Python import it from the real work tree",
		shadow.Dependent:  "loads a workspace package from the real work tree, with your changes",
		shadow.Unreadable: "cannot be read, so the command does not have it",
		shadow.NoGit:      "its git directory could not be copied, so git may fail in the command",
	} {
		var paths []string
		for _, w := range warnings {
			if w.Cause == shadow.Cause(cause) {
				paths = append(paths, files.Show(c.View.Dir, w.Path))
			}
		}
		if len(paths) > most {
			p.Say(term.Caution, "%s and %d more: %s", strings.Join(paths[:most], ", "), len(paths)-most, words)
		} else if paths != nil {
			p.Say(term.Caution, "%s: %s", strings.Join(paths, ", "), words)
		}
	}
}
