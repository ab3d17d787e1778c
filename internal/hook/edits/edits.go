// Package edits is format-and-lint's part of the answer to an event. It is apart
// from package hook so that the other binaries need not start the catalogue of tools.
package edits

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/check"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/hook"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/mine"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

// What one reply may hold.
const (
	mostFindings  = 20
	mostDiffLines = 40
	lineBytes     = 600
)

// BadInput is a broken config or file that left nothing to tell the model.
type BadInput struct{ error }

// Part checks the files that an event edited. Of req it takes the flags.
func Part(req check.Request) hook.Part {
	return func(ctx context.Context, _ *term.Printer, event *host.Event, turn hook.Turn) (hook.Answer, error) {
		stopping := event.Kind == host.TurnEnd
		if !stopping && (event.Kind != host.AfterTool || len(event.Edited) == 0) {
			return hook.Answer{}, nil
		}
		caller := func() session.Session {
			turn() // the edit must be in the journal before that is read or written
			return session.Of(event)
		}
		req.Dir, req.Paths = files.Real(event.Dir), event.Edited
		req.Agent = &check.Agent{Session: event.Session, Caller: caller, Stopping: stopping, Again: stopping && event.Continued,
			Without: func(ctx context.Context, repo *git.Repo) ([]weave.File, bool) { return without(ctx, repo, caller()) }}
		result, err := check.Run(ctx, req)
		result.Notices = slices.DeleteFunc(result.Notices, func(n report.Notice) bool {
			return n.Standing && event.Session != "" && !state.FirstTime(event.Session, "told-"+state.Key(n.String()))
		})
		forModel := slices.ContainsFunc(result.Notices, func(n report.Notice) bool { return n.Kind != report.BadInput })
		if !forModel && len(result.Findings)+len(result.Formatted) == 0 && len(result.Notices) > 0 {
			var causes []string
			for _, n := range result.Notices {
				causes = append(causes, n.String())
			}
			return hook.Answer{}, BadInput{errors.New(strings.Join(term.Cap(causes), "; "))}
		}
		return hook.Answer{Text: word(result, req, turn()), Objects: len(result.Findings) > 0}, err
	}
}

// without is not known where no journal is kept, or the session's lines cannot be parted from another's.
func without(ctx context.Context, repo *git.Repo, me session.Session) ([]weave.File, bool) {
	record := journal.Open(repo, me, nil)
	if !record.Exists() {
		return nil, false
	}
	undone, err := mine.Without(ctx, mine.Request{Repo: repo, Journal: record})
	debug.Dropped("taking a session's changes out", err)
	return undone, err == nil
}

// word fits the report into room bytes. Findings are given room first, though they are shown last.
func word(result report.Report, req check.Request, room int) string {
	room -= lineBytes // for the lines that say what was left out
	fit := func(lines []string) (kept []string) {
		for _, line := range lines {
			if line = text.Clip(text.Escape(line), lineBytes); len(line) >= room {
				break
			}
			kept, room = append(kept, line), room-len(line)-1
		}
		return kept
	}
	var found, notices, paths []string
	for _, f := range result.Findings {
		found, paths = append(found, f.String()), append(paths, shell.Path(f.Path))
	}
	for _, n := range result.Notices {
		notices = append(notices, "format-and-lint: "+n.String())
	}
	found, notices = fit(found[:min(len(found), mostFindings)]), fit(notices)
	unsaid := len(result.Notices) - len(notices)
	for _, f := range result.Formatted {
		// The agent's next edit will quote the file, so it needs the change.
		header, change := "format-and-lint: "+f.Describe(req.DryRun), diff.Describe(f.Before, f.After)
		lines := append([]string{header + ":"}, change...)
		if len(change) == 0 || len(change) > mostDiffLines || len(strings.Join(change, "\n")) > room-lineBytes {
			lines = []string{header + "; read it again before your next edit"}
		}
		if lines = fit(lines); lines == nil {
			unsaid++
		}
		notices = append(notices, lines...)
	}
	if unsaid > 0 {
		notices = append(notices, fmt.Sprintf("format-and-lint: %d more files were formatted or have notices; read files again before you edit them", unsaid))
	}
	if rest := len(result.Findings) - len(found); rest > 0 {
		which, command := "all", "format-and-lint --check --since HEAD"
		slices.Sort(paths)
		if operands := shell.Join(slices.Compact(paths)...); req.Agent.Stopping {
			which, command = "all, and any other session's,", command+" --project"
		} else if len(operands) < lineBytes/2 {
			command += " " + operands
		}
		found = append(found, fmt.Sprintf("… and %d more; see them %s with: %s", rest, which, command))
	}
	return strings.Join(append(notices, found...), "\n")
}
