// Package deliverleaf is the command line of deliver-leaf.
package deliverleaf

import (
	"context"
	"fmt"
	"math"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/leaf"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

const help = `Gives an agent the AGENTS.md that governs the directory it just touched, once.

usage: deliver-leaf            answer an agent's event on stdin
       deliver-leaf PATH...    print what a first touch of these paths would deliver

It never blocks: on any fault it prints a line on stderr and exits 0. A usage error exits 64.
`

// Main runs the program and returns its exit code.
func Main(args []string) int {
	p := &cli.Program{Printer: term.Printer{Program: "deliver-leaf"}, Help: help}
	return p.Main(func(ctx context.Context) error {
		paths, err := p.Parse(args, nil)
		if err != nil {
			return err
		} else if len(paths) > 0 {
			return preview(&p.Printer, paths)
		}
		event, err := cli.ReadEvent()
		if err != nil || cli.Allowed("all") {
			return err
		} else if event == nil {
			return p.Fail(0, term.Message{Text: "no event on stdin, and no path given; see deliver-leaf --help"})
		}
		return p.Answer(ctx, event, hook.Parts{Leaves: hook.Leaves})
	})
}

func preview(log *term.Printer, paths []string) error {
	cwd, err := files.WorkDir()
	if err != nil {
		return err
	}
	for i, path := range paths {
		paths[i] = files.From(cwd, path)
	}
	if blocks := hook.Deliver(log, leaf.Preview(cwd, paths), math.MaxInt); blocks != "" {
		fmt.Println(text.EscapeLines(blocks))
	}
	return nil
}
