package term

import (
	"fmt"
	"strings"

	"github.com/handrail/handrail/internal/decision/shell"
	"github.com/handrail/handrail/internal/decision/text"
	"github.com/handrail/handrail/internal/edge/state"
)

// What one message may hold. The rest goes to a file.
const (
	listLines = 20
	listBytes = 4000
	hintBytes = 1200
)

// Cap returns as many of the lines as fit a message, and a last one that says how to see the rest.
func Cap(lines []string) (kept []string, more string) {
	size := 0
	for i, line := range lines {
		if size += len(text.Escape(line)); i == listLines || size > listBytes {
			more = fmt.Sprintf("… and %d more", len(lines)-i)
			var all strings.Builder
			for _, line := range lines {
				all.WriteString(text.Escape(line) + "\n")
			}
			if path, err := state.Overflow(all.String()); err == nil {
				more += "; see them all with: " + shell.Join("cat", path)
			}
			return lines[:i], more
		}
	}
	return lines, ""
}

// Pasteable is the command or, if that is too long for a message, one that runs it from a file.
func Pasteable(command string) string {
	if len(command) <= hintBytes {
		return command
	}
	path, err := state.Overflow(command + "\n")
	if err != nil {
		return "(the command is too long to show, and cannot be saved)"
	}
	return shell.Join("bash", path)
}
