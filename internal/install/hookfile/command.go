package hookfile

import (
	"slices"
	"strings"
)

// Missing is what someone without the binaries is told, where there is room.
const Missing = "handrail is not installed, so its hooks are off. To install it, run this in a checkout of handrail: go install ./cmd/..."

const hookCall = "handrail hook"

// What the hosts run. Each stays under 80 characters, since Claude Code quotes it beside
// every finding, and ends in the call, since Cursor appends its event as a here-document.
const (
	// eventCommand is silent without the binary, and exits 0: Copilot denies a tool on any other code.
	eventCommand = "! command -v handrail >/dev/null || exec " + hookCall
	// startCommand exits 1 without it, which a host shows to the person and which blocks nothing.
	startCommand = "hash handrail 2>&- || ! echo handrail is not installed>&2 && exec " + hookCall
)

// ourCommands are how the commands of this and all earlier releases begin.
var ourCommands = []string{
	eventCommand, startCommand,
	"command -v handrail >/dev/null && exec handrail hook; echo 'handrail is not installed",
}

func commandFor(event string) string {
	if strings.EqualFold(event, "SessionStart") {
		return startCommand
	}
	return eventCommand
}

// isOurCommand tells a command that install wrote from one that a user wired by hand.
func isOurCommand(command string) bool {
	return slices.ContainsFunc(ourCommands, func(start string) bool { return strings.HasPrefix(command, start) })
}

func callsUs(command string) bool { return strings.Contains(command, hookCall) }
