// Package owners has the verbs that handrail and handoff-guard share: status and adopt.
package owners

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/mine"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// Call is who runs us, and where.
type Call struct {
	Repo   *git.Repo
	Caller guard.Caller
	View   hook.View
}

// Locate finds the work tree, and the session that the shell belongs to.
func Locate(p *cli.Program) (c Call, err error) {
	if c.Repo, err = git.ForCommit(); err != nil {
		return c, err
	}
	c.Caller = hook.Caller(&p.Printer)
	record := c.Caller.Journal(c.Repo)
	record.Recognize()
	c.Caller.Session = record.Me
	dir, err := files.WorkDir()
	if dir == c.Repo.Top && c.Repo.Index != "" { // git runs its hooks at the top
		dir = c.Repo.Path(os.Getenv("GIT_PREFIX"))
	}
	c.View = hook.View{Top: c.Repo.Top, Dir: dir}
	return c, err
}

// Request locates the caller, and asks about their changes within the pathspecs or, if id is set, that session's.
func Request(p *cli.Program, specs []string, id string) (c Call, req mine.Request, err error) {
	if c, err = Locate(p); err != nil {
		return c, req, err
	}
	req = mine.Request{Repo: c.Repo, Journal: c.Caller.Journal(c.Repo), Specs: specs}
	req.Prefix, _ = files.Below(c.Repo.Top, c.View.Dir)
	if id != "" && !req.Journal.Become(id) {
		return c, req, p.Usage("no session %q has worked here; handrail status names those that have", id)
	}
	return c, req, nil
}

// Explain says why a verb could not write, if the cause is a sandbox.
func Explain(err error) error {
	if journal.Unwritable(err) {
		return fmt.Errorf("nothing was changed: the git directory is read-only here, as in an agent's sandbox; ask to run this outside it (%w)", err)
	}
	return err
}

// Adopt is the verb.
func Adopt(ctx context.Context, p *cli.Program, args []string) error {
	specs, err := p.Parse(args, nil)
	if err != nil {
		return err
	} else if len(specs) == 0 {
		return p.Usage("adopt needs a path")
	}
	_, req, err := Request(p, specs, "")
	if err != nil {
		return err
	}
	count, err := mine.Adopt(ctx, req)
	if err != nil {
		return Explain(err)
	} else if count == 0 {
		return p.Usage("nothing to adopt: no uncommitted change matches %s", strings.Join(specs, " "))
	}
	p.Say(term.Good, "adopted %s", text.Count(count, "path"))
	return nil
}
