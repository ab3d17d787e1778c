package hook

import (
	"context"
	"os"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/term"
)

// Guard is the Part that records an event. It objects to a command whose commit
// git's hooks would have refused, had the host left them on.
func Guard(ctx context.Context, log *term.Printer, event *host.Event, room int) (Answer, error) {
	if event.Kind != host.BeforeTool || event.Command == "" || !event.Host.SkipsGitHooks {
		return Record(ctx, log, event, room)
	}
	verdict, err := guard.Line(ctx, Caller(log, event.Host.Name, event.Session), event, guard.Allow(os.Getenv("HANDRAIL_ALLOW")))
	view := View{Top: verdict.Top, Dir: files.Real(event.Dir)} // none of the line runs, not even its cd
	if view.Warn(log, verdict); verdict.Refusal == nil {
		return Answer{}, err
	}
	return Answer{"handoff-guard: refusing to commit, so none of this command was run: " + view.Refusal(verdict.Refusal).String(), true}, nil
}

// Record is the Part that only records an event.
func Record(ctx context.Context, log *term.Printer, event *host.Event, _ int) (Answer, error) {
	if !guard.Records(event) {
		return Answer{}, nil
	}
	return Answer{}, guard.RecordEvent(ctx, Caller(log, event.Host.Name, event.Session), event)
}

// Caller is the session that runs us. Without an event, its host and id are "".
func Caller(log *term.Printer, hostName, id string) guard.Caller {
	return guard.Caller{Session: session.Current(hostName, id), Warn: func(err error) { log.Say(term.Caution, "%v", err) }}
}
