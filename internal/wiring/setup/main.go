// Package setup is the handrail program: one file for each verb.
package setup

import (
	"context"
	"flag"
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/text"
)

const help = `Wires format-and-lint, handoff-guard and deliver-leaf into this repository.

usage: handrail install [HOST...] [--hooks-path DIR] [--dry-run]
           wire git's hooks, and the hosts named: by default those that have
           settings here or a program on PATH. --hooks-path writes git's hooks
           to a directory that can be committed, and sets core.hooksPath
       handrail uninstall [HOST...] [--dry-run]
           remove what install added in this clone, or our hooks from the hosts named
       handrail doctor
           show what is wired and which tools are found, and each problem with its fix
       handrail hook
           what a host runs: answers the event on stdin for all three programs

HOST:  claude, codex, copilot, cursor, gemini, omp, opencode; or git, for git's hooks alone

exit:  0 done, 1 something was declined or is broken, 64 usage
`

const exitProblem = 1

// gitAlone is the name under which git's hooks stand among the hosts.
const gitAlone = "git"

type setup struct {
	cli.Program
	repo   *git.Repo
	dryRun bool
	// problems counts what was declined or found broken.
	problems int
}

// Main runs the program and returns its exit code.
func Main(args []string) int {
	s := &setup{}
	s.Program.Program, s.Help, s.FaultCode = "handrail", help, exitProblem
	return s.Main(func(context.Context) error {
		verbs := map[string]func([]string) error{"install": s.install, "uninstall": s.uninstall, "doctor": s.doctor, "hook": s.hook}
		if len(args) == 0 || verbs[args[0]] == nil {
			if _, err := s.Parse(args, nil); err != nil {
				return err
			}
			return s.Usage("name a command: install, uninstall or doctor")
		}
		if err := verbs[args[0]](args[1:]); err != nil || s.problems == 0 {
			return err
		}
		return cli.Exit(exitProblem)
	})
}

// begin reads the hosts that a verb names, and finds the repository.
func (s *setup) begin(args []string, define func(*flag.FlagSet)) (names []string, err error) {
	if names, err = s.Parse(args, define); err != nil {
		return nil, err
	}
	known := []string{gitAlone}
	for _, h := range host.Hosts {
		known = append(known, h.Name)
	}
	for i, name := range names {
		if names[i] = strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), "-code"), "-cli"); !slices.Contains(known, names[i]) {
			return nil, s.Usage("unknown host %q; the hosts are %s", name, strings.Join(slices.Sorted(slices.Values(known)), ", "))
		}
	}
	s.repo, err = git.Current()
	return names, err
}

func hostsByName() []*host.Host {
	return slices.SortedFunc(slices.Values(host.Hosts), func(a, b *host.Host) int { return strings.Compare(a.Name, b.Name) })
}

func (s *setup) show(path string) string {
	if rel, inside := files.Below(s.repo.Top, path); inside {
		return rel
	}
	return path
}

func say(format string, args ...any) { fmt.Println(text.Escape(fmt.Sprintf(format, args...))) }

func read(path string) string {
	content, _ := files.Read(path)
	return string(content)
}
