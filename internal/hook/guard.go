package hook

import (
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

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

// Guard is the Part that records an event. It objects to a command whose commit
// git's hooks would have refused, had the host left them on.
func Guard(ctx context.Context, log *term.Printer, event *host.Event, room int) (Answer, error) {
	caller := callerOf(log, event)
	if event.Kind == host.BeforeTool && event.Command != "" && event.Host.SkipsGitHooks {
		verdict, err := guard.Line(ctx, caller, event, guard.Allow(os.Getenv("HANDRAIL_ALLOW")))
		view := View{Top: verdict.Top, Dir: files.Real(event.Dir)} // none of the line runs, not even its cd
		if view.Warn(log, verdict); verdict.Refusal != nil {
			return Answer{Text: "handoff-guard: refusing to commit, so none of this command was run: " + view.Refusal(verdict.Refusal).String(), Objects: true}, nil
		} else if err != nil {
			caller.Warn(err)
		}
	}
	recorded, err := guard.RecordEvent(ctx, caller, event)
	if debug.Dropped("recording an event", err); err != nil && journal.FirstFault(caller.Session, err) {
		log.Say(term.Caution, "cannot record who wrote what, which is said once: %v", err)
	}
	var lines []string
	for _, path := range slices.Sorted(maps.Keys(recorded.Shared)) {
		lines = append(lines, fmt.Sprintf("handrail: %s also holds uncommitted lines of %s", files.Show(files.Real(event.Dir), path), ownerNames(recorded.Shared[path])))
	}
	answer := Answer{Written: recorded.Written}
	if lines != nil {
		answer.Text = text.Clip(text.EscapeLines(strings.Join(lines, "\n")), room/8) + "\nhint: leave those as they are, and commit yours alone with: handrail commit -m MESSAGE"
	}
	return answer, nil
}

// Record is the Part that only records an event.
func Record(ctx context.Context, log *term.Printer, event *host.Event, _ int) (Answer, error) {
	_, err := guard.RecordEvent(ctx, callerOf(log, event), event)
	return Answer{}, err
}

// RecordEdit is the Part for a formatter that is wired alone. Where a journal is kept,
// the edit must be in it before the formatter's work, and another hook may be too late.
func RecordEdit(ctx context.Context, log *term.Printer, event *host.Event, room int) (Answer, error) {
	if event.Kind == host.AfterTool && slices.ContainsFunc(event.Edited, func(path string) bool {
		top := files.WorkTreeTop(filepath.Dir(files.Real(path)))
		return top != "" && (guard.Caller{}).Journal(git.Open(top)).Exists()
	}) {
		_, err := Record(ctx, log, event, room)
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
