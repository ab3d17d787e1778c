// Package formatlint is the command line of format-and-lint.
package formatlint

import (
	"context"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/check"
	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/hook/edits"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/text"
)

const help = `Runs the formatter and linter that the repository itself configured.

usage: format-and-lint [flags]                 an agent's event on stdin, else --staged in a
                                               git hook, else --since HEAD
       format-and-lint [flags] --staged        what is about to be committed
       format-and-lint [flags] FILE...         these files or directories, whole
       format-and-lint [flags] --all-files     every tracked file, whole
       format-and-lint [flags] --since REV [FILE...]
                                               what changed since the merge base with REV
       format-and-lint --explain FILE...       which tools would run, and why
       format-and-lint --init                  opt in to formatting for the languages present

flags: --check    write nothing; exit 1 if a file would be formatted
       --project  with --since or --staged: also run the type checkers and compilers
       --strict   fail on warnings, and when a configured tool could not run
       --json     print the result on stdout, for programs
       --version

exit:  0 clean or formatted, 1 findings, 2 a tool failed or bad input, 64 usage
`

const (
	exitFindings   = 1
	exitFault      = 2
	exitEventFault = 1 // to a host, 2 means findings
)

// Main runs the program and returns its exit code.
func Main(args []string) int {
	p := &cli.Program{Help: help, FaultCode: exitFault}
	p.Program = "format-and-lint"
	return p.Main(func(ctx context.Context) error { return run(ctx, p, args) })
}

func run(ctx context.Context, p *cli.Program, args []string) (err error) {
	var req check.Request
	var allFiles, init bool
	var out output
	req.Paths, err = p.Parse(args, func(flags *flag.FlagSet) {
		flags.StringVar(&req.Since, "since", "", "")
		flags.BoolVar(&req.Staged, "staged", false, "")
		flags.BoolVar(&allFiles, "all-files", false, "")
		flags.BoolVar(&req.DryRun, "check", false, "")
		flags.BoolVar(&req.Project, "project", false, "")
		flags.BoolVar(&req.Strict, "strict", false, "")
		flags.BoolVar(&req.Explain, "explain", false, "")
		flags.BoolVar(&init, "init", false, "")
		out.define(flags)
	})
	modes := len(slices.DeleteFunc([]bool{req.Since != "", req.Staged, allFiles, req.Explain, init}, func(chosen bool) bool { return !chosen }))
	switch {
	case err != nil:
		return err
	case modes > 1:
		return p.Usage("--staged, --since, --all-files, --explain and --init exclude each other")
	case len(req.Paths) > 0 && (req.Staged || allFiles || init):
		return p.Usage("only --since and --explain take files as well")
	case req.Project && (len(req.Paths) > 0 || allFiles || req.Explain || init):
		return p.Usage("--project goes with --since or --staged, and takes no files")
	case len(req.Paths) == 0 && req.Explain:
		return p.Usage("--explain needs a file")
	case len(req.Paths) == 0 && modes == 0 && !req.Project:
		if event, err := cli.ReadEvent(); event != nil || err != nil {
			if p.FaultCode = exitEventFault; err != nil {
				return err
			}
			return p.Answer(ctx, event, hook.Parts{Guard: hook.RecordEdit, Edits: edits.Part(req)})
		}
		req.Staged = inGitHook()
	}
	if req.Dir, err = files.WorkDir(); err != nil {
		return err
	} else if init {
		return optIn(ctx, p, req, out)
	} else if cli.Allowed("all") && !req.Explain {
		return nil
	}
	if setScope(&req, allFiles); inGitHook() && (req.Staged || req.Framework != nil && req.Since == "" && !allFiles) {
		req.Committer = committer()
		req.Project = req.Project || req.Committer != ""
	}
	req.Progress = new(check.Progress)
	stop := p.Progress(func() string {
		return fmt.Sprintf("%d of %s", req.Progress.Done.Load(), text.Count(int(req.Progress.Total.Load()), "file"))
	})
	result, err := check.Run(ctx, req)
	if stop(); err != nil {
		return err
	}
	for _, plan := range result.Plans {
		printPlan(plan, req.Dir)
	}
	if req.Explain && len(result.Notices) == 0 {
		return nil
	}
	return out.print(p, req, result)
}

// committer is the id of the agent whose commit is under way, or "" for a person's.
func committer() string {
	if !session.InAgentShell() {
		return ""
	}
	repo, err := git.ForCommit()
	if err != nil {
		return ""
	}
	record := journal.Open(repo, session.Current("", ""), nil)
	record.Recognize()
	return record.Me.ID
}

func inGitHook() bool { return os.Getenv("GIT_INDEX_FILE") != "" }

// setScope reads what the pre-commit framework says of its run, if that is the caller.
func setScope(req *check.Request, allFiles bool) {
	framework := os.Getenv("PRE_COMMIT") == "1"
	if req.Named = !framework; framework {
		skipped := strings.Split(strings.ReplaceAll(os.Getenv("SKIP"), " ", ""), ",")
		req.Framework = func(id string) bool { return !slices.Contains(skipped, id) }
	}
	switch {
	case allFiles || req.Explain:
		req.Scope = check.Whole
	case req.Since != "" || len(req.Paths) == 0:
	case !framework:
		req.Scope = check.Whole
	default:
		if req.Since = os.Getenv("PRE_COMMIT_FROM_REF"); req.Since == "" && !inGitHook() {
			req.Scope = check.ChangeElseWhole
		}
	}
}
