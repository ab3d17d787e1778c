// Package deliver is the deliver-leaf program. It starts no process.
package deliver

import (
	"context"
	"fmt"
	"math"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/leaf"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/wiring/project"
)

const help = `Gives an agent the AGENTS.md that governs the directory it just touched, once.

usage: deliver-leaf            answer an agent's event on stdin
       deliver-leaf PATH...    print what a first touch of these paths would deliver

It never blocks: on any fault it prints a line on stderr and exits 0. A usage error exits 64.
`

// Main runs the program and returns its exit code.
func Main(args []string) int {
	program := &cli.Program{Help: help}
	program.Program = "deliver-leaf"
	return program.Main(func(context.Context) error {
		paths, err := program.Parse(args, nil)
		if err != nil {
			return err
		} else if len(paths) > 0 {
			return show(&program.Printer, paths)
		}
		event, err := cli.ReadEvent()
		if err != nil || cli.Allowed("all") {
			return err
		} else if event == nil {
			program.Say(term.Bad, "no event on stdin, and no path given; see deliver-leaf --help")
			return nil
		}
		return project.Send(event.Reply(Answer(&program.Printer, event, host.ReplyLimit), false))
	})
}

// show prints leaves for a person, and remembers nothing.
func show(log *term.Printer, paths []string) error {
	cwd, err := files.WorkDir()
	if err != nil {
		return err
	}
	for i, path := range paths {
		paths[i] = files.From(cwd, path)
	}
	t := openTree(log, cwd, cwd)
	leaves, _ := t.collect(paths, func(found) bool { return false })
	if blocks := leaf.Fit(leaves, t.settings.Leaf.InlineBytes, math.MaxInt); blocks != nil {
		fmt.Println(text.EscapeLines(strings.Join(blocks, "\n")))
	}
	return nil
}
