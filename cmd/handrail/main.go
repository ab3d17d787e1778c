// Command handrail wires the hooks into git and the agent hosts.
package main

import (
	"os"

	"github.com/handrail/handrail/internal/wiring/setup"
)

func main() { os.Exit(setup.Main(os.Args[1:])) }
