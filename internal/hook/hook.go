// Package hook answers a host's event: it asks each program's part, and words one reply.
package hook

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
)

// Answer is what one part has to tell the model.
type Answer struct {
	Text string
	// Objects is set for a problem to deal with: it denies a tool call, or prolongs a turn.
	Objects bool
	// Written has the files that the call turned out to have changed.
	Written []string
}

// Part answers an event for one program. What is for the person goes to log.
type Part func(ctx context.Context, log *term.Printer, event *host.Event, turn Turn) (Answer, error)

// Turn waits until the earlier parts are done, and returns the bytes that they leave of the reply.
type Turn func() (room int)

// Parts are the programs that a binary answers for. Any may be nil.
type Parts struct{ Guard, Edits, Leaves Part }

// Reply answers the event within limits.event_time. A part's error is returned
// only if no other part has anything to say.
func (p Parts) Reply(ctx context.Context, log *term.Printer, event *host.Event) (host.Reply, error) {
	debug.Log("event", "host", event.Host.Name, "name", event.Name, "session", event.Session, "edited", event.Edited)
	var guard, edits, leaves Answer
	var guardErr, editsErr, leavesErr error
	if p.Guard != nil || p.Edits != nil { // leaves start no process, and need no limit
		var cancel func()
		ctx, cancel = withEventTime(ctx, event)
		defer cancel()
	}
	recorded, edit := func() {}, *event
	record := func() {
		guard, guardErr = p.Guard(ctx, log, event, func() int { return host.ReplyLimit })
		guard.Text = strings.TrimSpace(guard.Text + "\n" + unchecked(ctx, event))
	}
	switch {
	case p.Guard == nil:
	case event.Kind == host.AfterTool && !event.Opaque: // its files are known, so the tools need not wait
		recorded = parallel.Start(record)
	default:
		if record(); guard.Objects && event.Kind == host.BeforeTool {
			return event.Reply(guard.Text, true), nil
		}
		edit.Edited = slices.Concat(event.Edited, guard.Written)
	}
	if p.Edits != nil && !event.Failed {
		edits, editsErr = p.Edits(ctx, log, &edit, func() int {
			recorded()
			return host.ReplyLimit - len(guard.Text) - 2
		})
	}
	recorded()
	message := strings.TrimSpace(edits.Text + "\n\n" + guard.Text)
	if p.Leaves != nil {
		leaves, leavesErr = p.Leaves(ctx, log, event, func() int { return host.ReplyLimit - len(message) - 2 })
	}
	message, err := strings.TrimSpace(message+"\n\n"+leaves.Text), cmp.Or(editsErr, guardErr, leavesErr)
	debug.Log("reply", "bytes", len(message), "objects", edits.Objects)
	if message == "" {
		return host.Reply{}, err
	} else if err != nil {
		log.Say(term.Bad, "%v", err)
	}
	return event.Reply(message, edits.Objects || guard.Objects), nil
}

// withEventTime takes the limit from the work tree that the event is about.
func withEventTime(ctx context.Context, event *host.Event) (context.Context, context.CancelFunc) {
	dir := event.Dir
	if len(event.Edited) > 0 {
		dir = filepath.Dir(event.Edited[0])
	}
	s, _, _ := settings.Load(files.WorkTreeTop(dir)) // the parts say what is wrong with them
	limit := s.Limits.EventTime.Duration
	if event.Kind == host.TurnEnd {
		limit = s.StopTime()
	}
	if most := event.Host.Patience; most > 0 && most < limit {
		return context.WithTimeoutCause(ctx, most, fmt.Errorf("timed out after %s (%s waits no longer)", most, event.Host.Name))
	}
	return context.WithTimeoutCause(ctx, limit, fmt.Errorf("timed out after %s (limits.event_time)", limit))
}

// Repeated reports whether this edit has been answered before: some hosts deliver an event twice.
func Repeated(event *host.Event) bool {
	if event.Kind != host.AfterTool || len(event.Edited) == 0 || event.ID == "" {
		return false
	}
	return !state.FirstTime(event.Session, "event-"+state.Key(event.ID))
}
