// Package handrail is the command line of handrail: one file for each verb.
package handrail

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/cli/owners"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/install"
	"github.com/handrail/handrail/internal/term"
)

const help = `Wires format-and-lint, handoff-guard and deliver-leaf into this repository,
and knows who wrote each uncommitted line.

usage: handrail status [--json]
           list the changed files by owner, with line ranges for shared ones
       handrail diff [--session ID] [PATH...]
           print your changes as a patch against HEAD
       handrail commit [-m MESSAGE] [git's other message and signing flags] [--session ID] [-- PATH...]
           commit exactly your changes, through the repository's hooks
       handrail discard [--session ID] [PATH...]
           undo exactly your uncommitted changes, saving them first
       handrail restore [--session ID] [PATH...] | --id ID | --list
           undo the latest wipe of your lines or, in the paths named, of anyone's
       handrail without-mine [--session ID] -- COMMAND...
           run a command in a copy of the work tree that lacks your changes, and exit as it does
       handrail adopt PATH...
           take changes over

       handrail install [HOST...] [--hooks-path DIR] [--dry-run]
           wire git's hooks, and the hosts named: by default those that have
           settings here or a program on PATH. --hooks-path writes git's hooks
           to a directory that can be committed, and sets core.hooksPath
       handrail uninstall [HOST...] [--dry-run]
           remove what install added in this clone, or our hooks from the hosts named
       handrail doctor [--json]
           show what is wired, try each tool on a file, and give each problem's fix;
           then name what the repository enforces and handrail does not run
       handrail hook
           what a host runs: answers the event on stdin for all three programs

HOST:  %s; or git, for git's hooks alone

Yours is what your session wrote; for a person, what no live agent wrote.

exit:  0 done, 1 something was declined or is broken,
       2 your changes cannot be parted from another's, or a restore has a conflict, 64 usage
`

const exitProblem = 1

// Main runs the program and returns its exit code.
func Main(args []string) int {
	p := &cli.Program{Printer: term.Printer{Program: "handrail"}, Help: fmt.Sprintf(help, strings.Join(hostNames(), ", ")), FaultCode: exitProblem}
	verbs := map[string]func(context.Context, *cli.Program, []string) error{
		"install": runInstall, "uninstall": runUninstall, "doctor": runDoctor, "hook": runHook,
		"status": owners.Status, "adopt": owners.Adopt, "diff": runDiff, "commit": runCommit,
		"discard": runDiscard, "restore": runRestore,
		"without-mine": runWithoutMine,
	}
	return p.Main(func(ctx context.Context) error {
		if len(args) > 0 && verbs[args[0]] != nil {
			return verbs[args[0]](ctx, p, args[1:])
		}
		if _, err := p.Parse(args, nil); err != nil {
			return err
		}
		return p.Usage("name a command: status, diff, commit, discard, restore, without-mine, adopt, install, uninstall or doctor")
	})
}

func hostNames() (names []string) {
	for _, h := range host.ByName() {
		names = append(names, h.Name)
	}
	return names
}

// parse reads the flags and the hosts into the request, and finds the repository.
func parse(p *cli.Program, args []string, request *install.Request, define func(*flag.FlagSet)) error {
	names, err := p.Parse(args, define)
	if err != nil {
		return err
	}
	known := append(hostNames(), install.Git)
	slices.Sort(known)
	for _, given := range names {
		name := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(given), "-code"), "-cli")
		if !slices.Contains(known, name) {
			return p.Usage("unknown host %q; the hosts are %s", given, strings.Join(known, ", "))
		}
		request.Hosts = append(request.Hosts, name)
	}
	request.Repo, err = git.Current()
	return err
}
