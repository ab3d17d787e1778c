package project

import (
	"fmt"
	"os"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/text"
)

// Send gives a reply to the host.
func Send(reply host.Reply) error {
	fmt.Fprint(os.Stdout, reply.Stdout)
	fmt.Fprint(os.Stderr, text.EscapeLines(reply.Stderr)) // hosts show it to the person too
	return cli.Exit(reply.Code)
}
