package hosts

import (
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed/agents"
)

func TestTheCallerThatAnAgentBrokeReachesTheModelWhenItStops(t *testing.T) {
	// opencode run exits as soon as its session is idle.
	for _, h := range []agents.Host{agents.Claude, agents.Codex, agents.Gemini, agents.Copilot, agents.OMP} {
		t.Run(h.Name, func(t *testing.T) {
			repo := project(t, h)
			repo.Write("go.mod", "module example.com/m\n\ngo 1.26\n")
			repo.Write("add.go", "package m\n\nfunc Add() {}\n")
			repo.Write("caller.go", "package m\n\nvar _ = Add\n\nvar _ = neverDefined\n")
			wire(repo, h)
			repo.CommitAll()
			requests := h.Run(repo, h.Shell("sed -i s/Add/Plus/ add.go"))
			if len(requests) != 3 || strings.Contains(requests[1], "undefined: Add") {
				t.Fatalf("%d requests, want one more after the turn's end", len(requests))
			}
			if expectOnce(t, requests[2], "caller.go:3:9: undefined: Add (go)"); strings.Contains(requests[2], "neverDefined") {
				t.Error("the model got an old error")
			}
		})
	}
}
