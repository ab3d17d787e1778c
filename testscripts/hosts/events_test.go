package hosts

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/testbed"
	"github.com/handrail/handrail/internal/testbed/agents"
)

// received is an event as we read it.
type received struct {
	host.Event
	Host, Reply string
	Heard       bool
	Named       []string
}

// listen stands in for handrail hook: it logs each event, denies one command, and answers all else with a word of its own.
func listen() int {
	payload, _ := io.ReadAll(os.Stdin)
	event, err := host.Parse(payload, "/")
	if err != nil {
		return 0
	}
	got := received{event, event.Host.Name, fmt.Sprintf("REPLY-%d-", os.Getpid()), event.Heard(), event.Effects().Paths}
	reply := event.Reply(got.Reply, false)
	if event.Kind == host.BeforeTool && strings.Contains(event.Command, "forbidden") {
		got.Heard, reply = true, event.Reply(got.Reply, true)
	} else if event.Host.Name == "opencode" && !got.Heard {
		reply = host.Reply{} // at a turn's end, it would wait for the next prompt
	}
	log, err := os.OpenFile(filepath.Join(os.Getenv("HOME"), "events"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o600)
	if err != nil || json.NewEncoder(log).Encode(got) != nil {
		return 1
	}
	fmt.Print(reply.Stdout)
	fmt.Fprint(os.Stderr, reply.Stderr)
	return reply.Code
}

// listening wires the host to listen, and returns how to read the log.
func listening(t *testing.T, repo *testbed.Repo, h agents.Host) (agents.Host, func() []received) {
	wire(repo, h)
	self, _ := os.Executable()
	h.Bin = t.TempDir()
	repo.Must("ln", "-s", self, filepath.Join(h.Bin, "handrail"))
	return h, func() (events []received) {
		for line := range strings.Lines(repo.Read(filepath.Join(repo.Home, "events"))) {
			var event received
			if err := json.Unmarshal([]byte(line), &event); err != nil || event.Host != h.Name {
				t.Fatalf("%s: %v", line, err)
			}
			if events = append(events, event); event.Session != events[0].Session || event.Session == "" {
				t.Errorf("another session: %s", line)
			}
			t.Log(strings.TrimSpace(line))
		}
		return events
	}
}

// story tells what happened to each file that a call named, in order.
func story(events []received) map[string]string {
	stories, calls := map[string]string{}, map[string]string{}
	for _, e := range events {
		for _, path := range e.Named {
			name, step := filepath.Base(path), map[bool]string{true: "before", false: "after"}[e.Kind == host.BeforeTool]
			if e.Opaque {
				step += "-opaque"
			}
			if e.Failed {
				step += "-failed"
			}
			if e.Agent != "" {
				step += "-subagent"
			}
			if first, seen := calls[name]; e.Call == "" || seen && first != e.Call {
				step += "-unpaired"
			}
			stories[name], calls[name] = strings.TrimSpace(stories[name]+" "+step), e.Call
		}
	}
	return stories
}

func count(events []received, kind host.Kind, agent string) int {
	return len(slices.DeleteFunc(slices.Clone(events), func(e received) bool { return e.Kind != kind || e.Agent != agent }))
}

func TestTheEventsArrive(t *testing.T) {
	for _, h := range agents.All {
		t.Run(h.Name, func(t *testing.T) {
			repo := project(t, h)
			h, put := h.WithMCP(repo)
			h, log := listening(t, repo, h)
			requests := h.Run(repo, h.Write(repo.Path("written"), "x\n"), h.Shell("echo x > shelled; exit 3"),
				h.Shell("touch forbidden"), h.Write(repo.Path("a/x.txt/impossible"), "x\n"), put(repo.Path("served"), "x\n"))
			events := log()
			want := map[string]string{
				"written": "before after", "shelled": "before-opaque after-opaque", "served": "before-opaque after-opaque", "forbidden": "before-opaque",
				"impossible": "before after-failed",
			}
			switch h.Name {
			case "claude":
				want["impossible"] = "" // it fails the check of its input, which comes before the hooks
			case "codex":
				want["impossible"] = "before"
			case "opencode":
				want["forbidden"] += " after-opaque"
			}
			for name, steps := range want {
				if got := story(events)[name]; got != steps {
					t.Errorf("%s: got %q, want %q", name, got, steps)
				}
			}
			if repo.Run("test", "-e", "forbidden").Code == 0 || repo.Read("served") != "x\n" {
				t.Error("the denied command ran, or the MCP tool did not")
			}
			for _, kind := range []host.Kind{host.Prompt, host.TurnEnd, host.SessionEnd} {
				if n := count(events, kind, ""); n != 1 {
					t.Errorf("%d events of kind %d", n, kind)
				}
			}
			for _, e := range events {
				if e.Heard != strings.Contains(requests[len(requests)-1], e.Reply) {
					t.Errorf("the reply to %s is said to be heard: %v, wrongly", e.Name, e.Heard)
				}
			}
		})
	}
}

func TestASubagentsEventsArrive(t *testing.T) {
	for _, h := range agents.All {
		if h.Launch == nil {
			continue
		}
		t.Run(h.Name, func(t *testing.T) {
			repo := project(t, h)
			h, log := listening(t, repo, h)
			h.Subagents = map[string][]agents.Call{"Do-the-errand": {h.Write(repo.Path("written"), "x\n"), h.Shell(noteSession(h, "id"))}}
			ended := fmt.Sprintf(`grep -q '"Kind":%d,' ~/events`, host.SubagentEnd)
			h.Run(repo, h.Launch("Do-the-errand"), h.Shell(await(ended)))
			events := log()
			at := slices.IndexFunc(events, func(e received) bool { return len(e.Edited) > 0 })
			if got := story(events)["written"]; got != "before-subagent after-subagent" || count(events, host.SubagentEnd, events[at].Agent) == 0 {
				t.Fatalf("its write: %q; or it did not end", got)
			}
			for _, e := range events {
				if e.Opaque && e.Command == "" {
					t.Errorf("launching it counts as a call: %+v", e)
				}
			}
			if got := repo.Read("../id"); got != events[0].Session+"\n" && h.Name != "copilot" {
				t.Errorf("its shell has the id %q, want %q", got, events[0].Session)
			}
		})
	}
}

// noteSession is a line that writes the session's id to a file beside the repository.
func noteSession(h agents.Host, name string) string {
	known := host.Hosts[slices.IndexFunc(host.Hosts, func(known *host.Host) bool { return known.Name == h.Name })]
	return "printenv " + known.ShellVars[0] + " > ../" + name
}

// await is a line that only reads, and ends when the condition holds or a minute has passed.
func await(condition string) string {
	return "for i in $(seq 300); do if " + condition + "; then break; fi; sleep 0.2; done"
}
