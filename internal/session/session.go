// Package session knows who is calling, and whether an earlier caller still lives.
package session

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/host"
)

// idleLimit is how long a session lasts whose process cannot be seen from here.
const idleLimit = 12 * time.Hour

// Process identifies a process beyond the reuse of its pid.
type Process struct {
	Pid   int    `json:"pid"`
	Start string `json:"start"`
	// Space names the machine and pid namespace in which Pid has a meaning.
	Space string `json:"space"`
	// Boot tells the same machine's earlier runs apart.
	Boot string `json:"boot,omitempty"`
}

// Session is an agent, or a person at one terminal or editor.
type Session struct {
	// ID is empty for a person.
	ID string `json:"id,omitempty"`
	// Host is the agent host that issued ID, if one did.
	Host string `json:"host,omitempty"`
	// Subagent is set for a helper of the agent, which shares its ID.
	Subagent string    `json:"subagent,omitempty"`
	Process  Process   `json:"process"`
	Seen     time.Time `json:"seen"`
}

// Ancestors is the chain of processes above us, nearest first.
var Ancestors = sync.OnceValue(func() (chain []Ancestor) {
	for pid := os.Getppid(); pid > 0 && len(chain) < 64; {
		p, ok := inspect(pid)
		if !ok {
			break
		}
		p.Argv = commandLine(pid)
		chain, pid = append(chain, p), p.Parent
	}
	return chain
})

// Current is the session that runs us. An event names its host and id; without
// one they come from the variables that hosts set in their shells.
func Current(hostName, id string) Session {
	program := owner(Ancestors())
	s := Session{ID: id, Host: hostName, Seen: time.Now()}
	s.Process, _ = Identify(program.Pid)
	if explicit := os.Getenv("HANDRAIL_SESSION"); explicit != "" {
		s.ID, s.Host = explicit, ""
	} else if id == "" {
		s.Host, s.ID = fromShell(strings.Join(program.Argv[:min(2, len(program.Argv))], " "))
	}
	debug.Log("session", "host", s.Host, "id", s.ID, "process", s.Process.Pid)
	return s
}

// InAgentShell is false where Current is surely a person. It costs far less.
func InAgentShell() bool {
	set := func(variable string) bool { return os.Getenv(variable) != "" }
	return set("HANDRAIL_SESSION") || slices.ContainsFunc(host.Hosts, func(h *host.Host) bool { return set(h.ShellSign) || slices.ContainsFunc(h.ShellVars, set) })
}

// Of is the session, or the subagent, that an event comes from.
func Of(event *host.Event) Session {
	s := Current(event.Host.Name, event.Session)
	if s.Agent() {
		s.Subagent = event.Agent
	}
	return s
}

// fromShell prefers the host that the program looks like, since an agent
// started by another inherits that one's variables too.
func fromShell(program string) (name, id string) {
	for _, h := range slices.SortedFunc(slices.Values(host.Hosts), func(a, b *host.Host) int { return a.ShellRank - b.ShellRank }) {
		for _, variable := range h.ShellVars {
			if value := os.Getenv(variable); value != "" && (id == "" || h.Name != name && strings.Contains(program, h.Name)) {
				name, id = h.Name, value
			}
		}
	}
	return name, id
}

// Identify describes a running process.
func Identify(pid int) (Process, bool) {
	p, running := inspect(pid)
	space, boot := here()
	return Process{pid, p.Start, space, boot}, running
}

var here = sync.OnceValues(func() (space, boot string) {
	// What a system lacks is left out, the same way on every call.
	machine, _ := os.Hostname()
	namespace, _ := os.Readlink("/proc/self/ns/pid")
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return strings.TrimSpace(machine + " " + namespace), strings.TrimSpace(string(id))
})

// Live reports whether the session's process still runs.
func (s Session) Live() bool {
	now, running := Identify(s.Process.Pid)
	if now.Space != s.Process.Space || s.Process.Pid == 0 {
		return time.Since(s.Seen) < idleLimit
	}
	return running && now == s.Process
}

// Agent is false for a person.
func (s Session) Agent() bool { return s.ID != "" }

// Key is the same for all calls of one session.
func (s Session) Key() string {
	if s.Subagent != "" {
		return "agent " + s.ID + "/" + s.Subagent
	} else if s.Agent() {
		return "agent " + s.ID
	}
	return fmt.Sprint("person ", s.Process.Pid, " ", s.Process.Start)
}

// Parent is the session itself, or the one whose subagent it is.
func (s Session) Parent() Session {
	s.Subagent = ""
	return s
}

// Succeeds reports whether s is old under a new id, as after /clear.
func (s Session) Succeeds(old Session) bool {
	return s.Host != "" && s.Host == old.Host && s.ID != old.ID && s.Process == old.Process && s.Process.Pid != 0
}

func (s Session) String() string {
	if !s.Agent() {
		return fmt.Sprintf("a person (pid %d)", s.Process.Pid)
	}
	if s.Subagent != "" {
		s.ID += ", subagent " + s.Subagent
	}
	return fmt.Sprintf("%s session %s (pid %d)", cmp.Or(s.Host, "agent"), s.ID, s.Process.Pid)
}
