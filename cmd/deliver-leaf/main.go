// Command deliver-leaf gives an agent the AGENTS.md of the directory that it just touched.
package main

import (
	"os"

	"github.com/handrail/handrail/internal/cli/deliverleaf"
)

func main() { os.Exit(deliverleaf.Main(os.Args[1:])) }
