package hook

import (
	"context"
	"os"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/guard"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// Guard is the Part that records an event and tells the news. It objects to a command that would cost
// another agent their work, or whose commit git's hooks would have refused had the host left them on.
func Guard(ctx context.Context, log *term.Printer, event *host.Event, turn Turn) (Answer, error) {
	caller, dir := callerOf(log, event), files.Real(event.Dir) // none of a refused line runs, not even its cd
	// Hosts show stderr to no one, so trouble with the journal goes in the reply.
	var notices string
	caller.Warn = func(err error) { notices += term.Message{Text: "handrail: " + err.Error()}.String() + "\n" }
	out, err := guard.Event{Event: event, Caller: caller, Answers: true, Allow: guard.Allow(os.Getenv("HANDRAIL_ALLOW"))}.Record(ctx)
	if debug.Dropped("recording an event", err); err != nil {
		if notice := journal.Notice(caller.Session, err); notice != nil {
			caller.Warn(notice)
		}
	}
	view := View{Top: out.Verdict.Top, Dir: dir}
	switch view.Warn(log, out.Verdict); {
	case out.Threat != nil:
		return Answer{Text: notices + "handrail: none of this command was run: " + threat(out.Threat, dir).String(), Objects: true}, nil
	case out.Verdict.Refusal != nil:
		return Answer{Text: notices + "handoff-guard: refusing to commit, so none of this command was run: " + view.Refusal(out.Verdict.Refusal).String(), Objects: true}, nil
	}
	return Answer{Text: text.Clip(notices+news(out.News, dir), turn()/2), Written: out.Written, Objects: event.Kind == host.TurnEnd && len(out.Wipes) > 0}, nil
}

// Record is the Part that only records an event.
func Record(ctx context.Context, log *term.Printer, event *host.Event, _ Turn) (Answer, error) {
	_, err := guard.Event{Event: event, Caller: callerOf(log, event)}.Record(ctx)
	return Answer{}, err
}

// RecordEdit is the Part for a formatter that is wired alone. Where a journal is kept,
// the edit must be in it before the formatter's work, and another hook may be too late.
func RecordEdit(ctx context.Context, log *term.Printer, event *host.Event, turn Turn) (Answer, error) {
	if event.Kind == host.AfterTool && slices.ContainsFunc(event.Edited, func(path string) bool {
		top := files.WorkTreeTop(filepath.Dir(files.Real(path)))
		return top != "" && (guard.Caller{}).Journal(git.Open(top)).Exists()
	}) {
		_, err := Record(ctx, log, event, turn)
		debug.Dropped("recording an edit", err)
	}
	return Answer{}, nil
}

// Caller is the session that runs us from a shell.
func Caller(log *term.Printer) guard.Caller { return callerAs(log, session.Current("", "")) }

func callerOf(log *term.Printer, event *host.Event) guard.Caller {
	return callerAs(log, session.Of(event))
}

func callerAs(log *term.Printer, s session.Session) guard.Caller {
	return guard.Caller{Session: s, Warn: func(err error) { log.Say(term.Caution, "%v", err) }}
}
