// Command format-and-lint runs the formatter and linter that a repository configured.
package main

import (
	"os"

	"github.com/handrail/handrail/internal/cli/formatlint"
)

func main() { os.Exit(formatlint.Main(os.Args[1:])) }
