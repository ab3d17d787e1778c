package setup

import (
	"context"
	"errors"

	"github.com/handrail/handrail/internal/check"
	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/hook/edits"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/wiring/guard"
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
	if hook.Repeated(event) {
		return nil
	}
	err = s.Answer(context.Background(), event, hook.Parts{Edits: edits.Part(check.Request{}), Leaves: hook.Leaves,
		Guard: func(_ context.Context, _ *term.Printer, event *host.Event, _ int) (hook.Answer, error) {
			refusal := guard.Answer(event)
			return hook.Answer{Text: refusal, Objects: refusal != ""}, nil
		}})
	if errors.As(err, &edits.BadInput{}) {
		s.FaultCode = 1
	}
	return err
}
