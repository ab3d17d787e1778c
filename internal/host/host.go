// Package host reads the events of coding-agent hosts and words the replies
// that reach their models. A host is one file.
package host

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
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
	// Prompt starts a turn.
	Prompt
	SubagentEnd
)

// Event is a host's event in our terms.
type Event struct {
	Host *Host
	// Name is the host's own word for Kind.
	Name string
	Kind Kind
	// Agent is set for a subagent alone, which shares its parent's Session.
	Session, Agent string
	// ID is the same each time that one tool call's event is delivered, if the host gives a way to tell.
	ID string
	// Dir is the agent's directory, and Project the one it was started in, if the event says.
	Dir, Project string
	// Edited holds the absolute paths that the tool writes, Seen those it reads or
	// searches, and Hits the files that a search found.
	Edited, Seen, Hits []string
	// Loaded holds the instruction files that the host says it has given the model.
	Loaded []string
	// Reads is set for the tool on which a host may load a directory's instructions itself.
	Reads bool
	// Command is a shell tool's command line.
	Command string
	// Call is the same in a tool's before- and after-event, and differs between calls that may overlap.
	Call string
	// Opaque is set for a tool that may write any file: a shell, or one that we do not know.
	Opaque bool
	// Texts holds the strings in a tool's input, such as the text that an edit replaces and the text that it writes.
	Texts []string
	// Original is the one edited file as it was before, if the host says. It is empty for a new file,
	// and may have LF where the file has CRLF.
	Original *string
	// Failed is set after a file tool that reports having written nothing.
	Failed bool
	// Replaces is set at the start of a session that takes the place of the last one in its process.
	Replaces bool
	// Continued marks the end of a turn that a hook has prolonged already.
	Continued bool
}

// Host is one agent program.
type Host struct {
	Name string
	// LoadsOnRead is set if, after our hook, it gives the model the nested AGENTS.md of a file that was read.
	LoadsOnRead bool
	// OwnLeaf is a name that it loads instead, in a project whose root has one.
	OwnLeaf string
	// SessionVar, if it sets one for its hooks, shows that the caller is the host itself.
	SessionVar string
	// ShellVars may hold the session's id in its shell. Where several hosts' are set
	// and the processes do not tell which is calling, the lowest ShellRank wins.
	ShellVars []string
	ShellRank int
	// ShellSign is a variable that marks its shell, if that has no id.
	ShellSign string
	// RenamesSubagents is set if a subagent's shell has an id that no event carries.
	RenamesSubagents bool
	// SkipsGitHooks is set if git runs no hooks in its shell.
	SkipsGitHooks bool
	// Patience, if set, is the most that we may take over an event: the host gives up soon after, whatever it is told.
	Patience time.Duration
	Setup    Setup

	// heardAt names the events at which the model gets a reply that does not object.
	heardAt string
	// claims tells this host's payloads from those of the hosts after it.
	claims func(payload object) bool
	read   func(payload object, event *Event)
	reply  func(event Event, message string, objects bool) Reply
}

// Hosts are in the order in which they are asked to claim a payload.
var Hosts = []*Host{&cursor, &omp, &openCode, &gemini, &copilot, &codex, &claude}

// ByName returns the hosts in the order in which people see them.
func ByName() []*Host {
	return slices.SortedFunc(slices.Values(Hosts), func(a, b *Host) int { return strings.Compare(a.Name, b.Name) })
}

// Setup is how to have the host call us.
type Setup struct {
	// File, from the top of the work tree, holds the hooks.
	File string
	// Adapter is that file's whole content, for a host that runs hooks in its own process.
	Adapter string
	// Otherwise the file is JSON with Version, if not 0, and with Entry under "hooks" for each event.
	// A new event goes last, where renewing an older file puts it.
	Version int
	Events  []string
	Entry   func(event, command string, timeoutSeconds int) any
	// Stop is the event that ends a turn. TimeoutKey, unless it has none, names a hook's time-out, in TimeoutUnits.
	Stop, TimeoutKey string
	TimeoutUnit      time.Duration
	// Signs are files or directories that show a repository to use the host.
	Signs []string
	// Program is its command, if not the host's name.
	Program string
	// Trust is the step without which the host ignores the hooks. Trusted tells whether it
	// has been taken for a work tree, from TrustFile in the host's directory: $HomeVar, else ~/.NAME.
	Trust, HomeVar, TrustFile string
	Trusted                   func(config []byte, top string) (bool, error)
	// TrustLapses is set if the step must be taken again whenever a hook changes.
	TrustLapses bool
	// Caveat is said on installing.
	Caveat string

	stopTime, eventTime time.Duration
}

// Reply is a hook's answer.
type Reply struct {
	Stdout, Stderr string
	Code           int
}

// Parse reads an event. Relative paths are read from its directory, else from cwd.
func Parse(data []byte, cwd string) (event Event, err error) {
	data = text.Decode(data)
	if err := input.CheckJSON(data); err != nil {
		return event, fmt.Errorf("the event on stdin: %w", err)
	}
	var payload object
	if err := json.Unmarshal(data, &payload); err != nil || payload == nil {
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
	if event.Agent == event.Session {
		event.Agent = ""
	}
	if event.Kind == SubagentEnd && event.Agent == "" {
		event.Kind = Other // the host does not say which
	}
	if event.Kind != BeforeTool && event.Kind != AfterTool {
		event.Opaque = false
	}
	event.Failed = event.Failed && !event.Opaque && len(event.Edited) > 0
	if event.Failed || event.Opaque || len(event.Edited) != 1 {
		event.Original = nil
	}
	event.Dir = files.From(cwd, event.Dir)
	for _, paths := range [][]string{event.Edited, event.Seen, event.Hits, event.Loaded} {
		for i, path := range paths {
			paths[i] = files.From(event.Dir, path)
		}
	}
	return event, nil
}

// Reply words a message so that it reaches the model. One that objects names
// a problem to deal with: it denies a tool call, or prolongs a turn.
func (e Event) Reply(message string, objects bool) Reply {
	if message == "" {
		return Reply{}
	}
	return e.Host.reply(e, message, objects)
}

// HearsStart reports whether a reply to a session's start reaches the model.
func (h *Host) HearsStart() bool { return text.Among("sessionstart", strings.ToLower(h.heardAt)) }

// Heard reports whether a reply that does not object reaches the model.
func (e Event) Heard() bool { return e.Name == "" || text.Among(e.Name, e.Host.heardAt) }
