package handrail

import (
	"context"
	"errors"

	"github.com/handrail/handrail/internal/check"
	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/hook/edits"
)

// runHook answers an event for all three programs: one start-up, and one reply within the limit.
func runHook(ctx context.Context, p *cli.Program, args []string) error {
	if _, err := p.Parse(args, nil); err != nil || cli.Allowed("all") {
		return err
	}
	p.FaultCode = 0 // before a tool, any other code denies it on some host
	event, err := cli.ReadEvent()
	switch {
	case err != nil:
		return err
	case event == nil:
		return p.Usage("hook needs an agent's event on stdin")
	case hook.Repeated(event): // it may have been announced twice too
		return p.Answer(ctx, event, hook.Parts{Guard: hook.Guard})
	}
	err = p.Answer(ctx, event, hook.Parts{Guard: hook.Guard, Edits: edits.Part(check.Request{}), Leaves: hook.Leaves})
	if errors.As(err, &edits.BadInput{}) {
		p.FaultCode = exitProblem
	}
	return err
}
