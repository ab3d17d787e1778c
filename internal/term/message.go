package term

import (
	"fmt"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/text"
)

// What one message may hold. The rest goes to a file.
const (
	listLines = 20
	listBytes = 4000
	hintBytes = 1200
)

// Message is one line, the list that it is about, and the next steps.
type Message struct {
	Text  string
	Items []string
	Hints []Hint
}

// Hint is a next step, and the command that takes it, if there is one.
type Hint struct{ Text, Command string }

func (h Hint) String() string {
	command := h.Command
	if len(command) > hintBytes {
		command = fromFile("bash", command+"\n")
	}
	if command == "" {
		return h.Text
	}
	return h.Text + ": " + command
}

// String is the message as an agent gets it: escaped, and within the caps.
func (m Message) String() string {
	out := text.Escape(text.Clip(m.Text, listBytes))
	for _, item := range Cap(m.Items) {
		out += "\n  " + text.Escape(item)
	}
	for _, hint := range m.Hints {
		out += "\nhint: " + text.Escape(hint.String())
	}
	return out
}

// Cap returns as many of the lines as fit a message, and then one that says how to see the rest.
func Cap(lines []string) []string {
	size := 0
	for i, line := range lines {
		if size += len(text.Escape(line)); i < listLines && size <= listBytes {
			continue
		}
		var all strings.Builder
		for _, line := range lines {
			all.WriteString(text.Escape(line) + "\n")
		}
		rest := Hint{fmt.Sprintf("… and %d more; see them all with", len(lines)-i), fromFile("cat", all.String())}
		return append(lines[:i:i], rest.String())
	}
	return lines
}

// fromFile saves content in the cache, and returns the command that gives it to program.
func fromFile(program, content string) string {
	path, err := state.Overflow(content)
	if debug.Dropped("saving the rest of a message", err); err != nil {
		return "(too long to show, and the cache cannot be written)"
	}
	return shell.Join(program, path)
}
