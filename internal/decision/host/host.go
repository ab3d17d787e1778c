// Package host reads the events of coding-agent hosts and words the replies
// that reach their models. A host is one file.
package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"

	"github.com/handrail/handrail/internal/decision/text"
)

// ReplyLimit is the most bytes that every host passes on whole.
const ReplyLimit = 9000

// Kind is what an event announces.
type Kind int

// The kinds of event.
const (
	Other Kind = iota
	BeforeTool
	AfterTool
	TurnEnd
	SessionStart
	SessionEnd
	Compacted
	InstructionsLoaded
)

// Event is a host's event in our terms.
type Event struct {
	Host *Host
	// Name is the host's own word for Kind.
	Name string
	Kind Kind
	// Agent is set for a subagent, which shares its parent's Session.
	Session, Agent string
	// Dir is the agent's directory.
	Dir string
	// Edited holds the absolute paths that the tool writes, and Seen those it reads or lists.
	Edited, Seen []string
	// Command is a shell tool's command line.
	Command string
	// Continued marks the end of a turn that a hook has prolonged already.
	Continued bool
}

// Host is one agent program.
type Host struct {
	Name string
	// claims tells this host's payloads from those of the hosts after it.
	claims func(payload object) bool
	read   func(payload object, event *Event)
	// inform adds text to what the model sees next; object does so for a problem that it must fix.
	inform, object func(event Event, message string) Reply
}

// Hosts are in the order in which they are asked to claim a payload.
var Hosts = []*Host{&claude}

// Reply is a hook's answer.
type Reply struct {
	Stdout, Stderr string
	Code           int
}

// Parse reads an event. Relative paths are read from its directory, else from cwd.
func Parse(data []byte, cwd string) (event Event, err error) {
	var payload object
	if err := json.Unmarshal(text.Decode(data), &payload); err != nil || payload == nil {
		if malformed, ok := errors.AsType[*json.SyntaxError](err); ok {
			return event, fmt.Errorf("the event on stdin is not valid JSON: %w at byte %d", err, malformed.Offset)
		}
		return event, errors.New("the event on stdin is not a JSON object")
	}
	for _, host := range Hosts {
		if host.claims(payload) {
			event.Host = host
			break
		}
	}
	event.Host.read(payload, &event)
	if event.Name == "" && len(event.Edited)+len(event.Seen) == 0 && event.Command == "" {
		return event, errors.New("the event on stdin has neither a hook_event_name nor a path in tool_input.file_path")
	}
	event.Dir = absolute(cwd, event.Dir)
	for _, paths := range [][]string{event.Edited, event.Seen} {
		for i, path := range paths {
			paths[i] = absolute(event.Dir, path)
		}
	}
	return event, nil
}

func absolute(dir, path string) string {
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(dir, path)
}

// Inform is the reply that shows message beside the tool's result.
func (e Event) Inform(message string) Reply { return e.Host.inform(e, message) }

// Object is the reply that has the model deal with message before it goes on.
func (e Event) Object(message string) Reply { return e.Host.object(e, message) }
