// Command handoff-guard refuses unsafe commits, writes and verifies handoff notes, and holds run locks.
package main

import (
	"os"

	"github.com/handrail/handrail/internal/cli/handoffguard"
)

func main() { os.Exit(handoffguard.Main(os.Args[1:])) }
