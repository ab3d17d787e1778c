// Command deliver-leaf gives an agent the AGENTS.md of the directory that it just touched.
package main

import (
	"os"

	"github.com/handrail/handrail/internal/wiring/deliver"
)

func main() { os.Exit(deliver.Main(os.Args[1:])) }
