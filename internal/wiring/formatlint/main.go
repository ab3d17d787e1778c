// Package formatlint is the format-and-lint program. It selects files, plans
// their tools, takes a first look without asking git, and consults history
// only for the files about which a tool has something to say.
package formatlint

import (
	"context"
	"flag"
	"os"
	"sync/atomic"
	"time"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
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

type options struct {
	since                                                string
	staged, allFiles, check, strict, json, explain, init bool
}

// run is one invocation.
type run struct {
	cli.Program
	options
	// dir is what paths are shown relative to.
	dir string
	// event is nil on the command line.
	event   *host.Event
	started time.Time
	// framework is set when the pre-commit framework is the caller.
	framework bool

	search configdetect.Search
	trees  []*tree
	report report
	done   atomic.Int64
}

// Main runs the program and returns its exit code.
func Main(args []string) int {
	r := newRun()
	return r.Main(func(context.Context) error { return r.dispatch(args) })
}

func newRun() *run {
	r := &run{started: time.Now(), framework: os.Getenv("PRE_COMMIT") == "1"}
	r.Program.Program, r.Help, r.FaultCode = "format-and-lint", help, exitFault
	return r
}

func (r *run) dispatch(args []string) error {
	paths, err := r.Parse(args, func(flags *flag.FlagSet) {
		flags.StringVar(&r.since, "since", "", "")
		flags.BoolVar(&r.staged, "staged", false, "")
		flags.BoolVar(&r.allFiles, "all-files", false, "")
		flags.BoolVar(&r.check, "check", false, "")
		flags.BoolVar(&r.strict, "strict", false, "")
		flags.BoolVar(&r.json, "json", false, "")
		flags.BoolVar(&r.explain, "explain", false, "")
		flags.BoolVar(&r.init, "init", false, "")
	})
	if err != nil {
		return err
	}
	modes := 0
	for _, chosen := range []bool{r.since != "", r.staged, r.allFiles, r.explain, r.init} {
		if chosen {
			modes++
		}
	}
	switch {
	case modes > 1:
		return r.Usage("--staged, --since, --all-files, --explain and --init exclude each other")
	case len(paths) > 0 && (r.staged || r.allFiles || r.init):
		return r.Usage("only --since and --explain take files as well")
	case len(paths) == 0 && r.explain:
		return r.Usage("--explain needs a file")
	}
	if modes == 0 && len(paths) == 0 {
		if answered, err := r.answerStdin(); answered {
			return err
		}
		r.since, r.staged = "HEAD", os.Getenv("GIT_INDEX_FILE") != ""
	}
	if r.dir, err = files.WorkDir(); err != nil {
		return err
	}
	switch {
	case r.explain:
		return r.explainFiles(paths)
	case r.init:
		return r.optIn()
	case cli.Allowed("all"):
		return nil
	case r.staged:
		return r.commit()
	}
	return r.commandLine(paths)
}
