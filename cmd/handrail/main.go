// Command handrail wires the hooks into git and the agent hosts.
package main

import (
	"os"

	"github.com/handrail/handrail/internal/cli/handrail"
)

func main() { os.Exit(handrail.Main(os.Args[1:])) }
