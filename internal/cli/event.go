package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

const eventLimit = 64 << 20

// ReadEvent returns the host's event on stdin, or nil if there is none. It never reads a terminal.
func ReadEvent() (*host.Event, error) {
	if term.IsTerminal(os.Stdin) {
		return nil, nil
	}
	data, err := files.ReadAll(os.Stdin, "the event on stdin", eventLimit)
	if err != nil || len(bytes.Trim(data, " \t\r\n\x00")) == 0 {
		return nil, err
	}
	cwd, _ := os.Getwd() // the agent may have deleted our directory; the event names its own
	event, err := host.Parse(data, cwd)
	return &event, err
}

// Answer has the parts answer the event, and gives the reply to the host.
func (p *Program) Answer(ctx context.Context, event *host.Event, parts hook.Parts) error {
	if Allowed("all") {
		return nil
	}
	reply, err := parts.Reply(ctx, &p.Printer, event)
	if err != nil {
		return err
	}
	fmt.Fprint(os.Stdout, reply.Stdout)
	fmt.Fprint(os.Stderr, text.EscapeLines(reply.Stderr)) // hosts show it to the person too
	return Exit(reply.Code)
}
