package project

import (
	"fmt"
	"os"

	"github.com/handrail/handrail/internal/decision/host"
	"github.com/handrail/handrail/internal/decision/shell"
	"github.com/handrail/handrail/internal/decision/text"
	"github.com/handrail/handrail/internal/edge/cli"
	"github.com/handrail/handrail/internal/edge/files"
)

// Event returns the host's event on stdin, or nil if there is none.
func Event() (*host.Event, error) {
	data, err := cli.ReadEvent()
	if data == nil || err != nil {
		return nil, err
	}
	// The agent may have deleted our directory; the event names its own.
	cwd, _ := os.Getwd()
	event, err := host.Parse(data, cwd)
	return &event, err
}

// Send gives a reply to the host.
func Send(reply host.Reply) error {
	fmt.Fprint(os.Stdout, reply.Stdout)
	fmt.Fprint(os.Stderr, text.EscapeLines(reply.Stderr)) // hosts show it to the person too
	return cli.Exit(reply.Code)
}

// Commands reads an event's shell line as if it started in dir.
func Commands(event *host.Event, dir string) []shell.Command {
	home, _ := os.UserHomeDir()
	return shell.Parse(event.Command, dir, home, files.IsDir)
}
