package handoffguard

import (
	"cmp"
	"context"
	"flag"
	"os"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/cli/owners"
	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/session"
)

func check(ctx context.Context, p *cli.Program, args []string) error {
	req := guard.Request{Allow: guard.Allow(os.Getenv("HANDRAIL_ALLOW")), Stashed: os.Getenv("PRE_COMMIT") == "1"}
	hookArgs, err := p.Parse(args, func(flags *flag.FlagSet) {
		flags.BoolVar(&req.Strict, "strict", false, "")
		flags.Func("own", "", func(glob string) error { req.Own = append(req.Own, glob); return req.Own.Validate() })
	})
	if err != nil || cli.Allowed("all") {
		return err
	}
	failOpen(p, req.Strict)
	c, err := owners.Locate(p)
	if err != nil {
		return err
	}
	req.Repo, req.Caller, req.Gits = c.Repo, c.Caller, c.Repo.Callers()
	req.SecondHook = len(hookArgs) > 0 || os.Getenv("PRE_COMMIT_COMMIT_MSG_SOURCE") != ""
	restoreAtCommit(p, c.Repo, req.SecondHook)
	verdict, err := guard.Commit(ctx, req)
	if c.View.Warn(&p.Printer, verdict); verdict.Refusal == nil {
		return err
	}
	message := c.View.Refusal(verdict.Refusal)
	message.Text = "refusing to commit: " + message.Text
	return p.Fail(exitRefused, message)
}

// failOpen keeps a fault of ours from standing in the way of a hook's caller.
func failOpen(p *cli.Program, strict bool) {
	if !strict {
		p.FaultCode = 0
	}
}

// record tells its callers apart by their arguments: a host gives none,
// post-index-change two of 0 or 1, and pre-rebase an upstream and perhaps a branch.
func record(ctx context.Context, p *cli.Program, args []string) error {
	var strict, root bool
	hookArgs, err := p.Parse(args, func(flags *flag.FlagSet) {
		flags.BoolVar(&strict, "strict", false, "")
		flags.BoolVar(&root, "root", false, "") // pre-rebase gets this in place of an upstream
	})
	if err != nil || cli.Allowed("all") {
		return err
	}
	failOpen(p, strict)
	if root {
		hookArgs = append([]string{"--root"}, hookArgs...)
	} else if len(hookArgs) == 0 {
		return recordEvent(ctx, p)
	}
	restoreHooks()
	indexChanged := len(hookArgs) == 2 && strings.Trim(hookArgs[0]+hookArgs[1], "01") == ""
	command, found := guard.IndexWriter(session.Gits())
	if indexChanged && !found {
		return nil
	}
	c, err := owners.Locate(p)
	if err != nil {
		return err
	} else if indexChanged {
		return guard.RecordGit(ctx, c.Repo, c.Caller, command, os.Getenv("GIT_PREFIX"))
	}
	return guard.RecordRebase(ctx, c.Repo, c.Caller, cmp.Or(cmp.Or(hookArgs[1:]...), "HEAD"))
}

func recordEvent(ctx context.Context, p *cli.Program) error {
	event, err := cli.ReadEvent()
	if err != nil {
		return err
	} else if event == nil {
		return p.Usage("record needs an agent's event on stdin, or the arguments of git's post-index-change or pre-rebase hook")
	}
	return p.Answer(ctx, event, hook.Parts{Guard: hook.Record})
}
