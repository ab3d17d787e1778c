package setup

import (
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/leaf"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/wiring/formatlint"
	"github.com/handrail/handrail/internal/wiring/guard"
	"github.com/handrail/handrail/internal/wiring/project"
)

// hook answers an event for all three programs: one start-up, and one reply within the limit.
func (s *setup) hook(args []string) error {
	if _, err := s.Parse(args, nil); err != nil || cli.Allowed("all") {
		return err
	}
	s.FaultCode = 0 // before a tool, any other code denies it on some host
	event, err := cli.ReadEvent()
	if err != nil {
		return err
	} else if event == nil {
		return s.Usage("hook needs an agent's event on stdin")
	}
	if event.Kind == host.AfterTool && len(event.Edited) > 0 && event.ID != "" {
		if first, err := state.OfSession(event.Session).Once("event-" + state.Key(event.ID)); !first && err == nil {
			return nil
		}
		state.Sessions().Prune()
	}
	var refusal, report string
	var objects bool
	var badInput error
	parallel.Do(
		func() { refusal = guard.Answer(event) },
		func() { report, objects, badInput = formatlint.Answer(event) })
	if refusal != "" {
		return project.Send(event.Reply(refusal, true))
	}
	leaves := hook.Deliver(&s.Printer, leaf.Due(event), host.ReplyLimit-len(report)-2)
	if report+leaves == "" {
		return badInput
	}
	return project.Send(event.Reply(strings.TrimSpace(report+"\n\n"+leaves), objects))
}
