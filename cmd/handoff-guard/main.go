// Command handoff-guard refuses unsafe commits, writes and verifies handoff notes, and holds run locks.
package main

import (
	"os"

	"github.com/handrail/handrail/internal/wiring/guard"
)

func main() { os.Exit(guard.Main(os.Args[1:])) }
