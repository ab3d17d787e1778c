package guard

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
)

// Recorded is what an event turned out to have done.
type Recorded struct {
	// Written has the absolute paths of the files that a call surely changed.
	Written []string
	// Shared has those of them in which the session meets another's lines for the first time.
	Shared map[string][]journal.Owner
}

// RecordEvent records what a host's event says about who lives, writes and stages.
func RecordEvent(ctx context.Context, caller Caller, event *host.Event) (r Recorded, err error) {
	if !caller.Session.Agent() {
		return r, nil
	}
	var effects shell.Effects
	tool := event.Kind == host.BeforeTool || event.Kind == host.AfterTool
	if tool && event.Opaque {
		effects = resolved(event.Effects())
	}
	isCall := tool && (len(event.Edited) > 0 || event.Opaque && !effects.ReadOnly)
	r.Shared = map[string][]journal.Owner{}
	for _, top := range workTrees(caller, event, effects, isCall) {
		debug.Log("record event", "by", caller.Session, "top", top, "call", isCall)
		repo := git.Open(top)
		record := caller.Journal(repo)
		if event.Kind == host.SessionEnd && !record.Exists() {
			continue
		}
		if err = cmp.Or(err, record.Hear(event.Kind, event.Replaces)); !isCall {
			continue
		} else if event.Kind == host.BeforeTool {
			err = cmp.Or(err, record.Begin(ctx, event, effects))
			continue
		}
		written, endErr := record.End(ctx, event, effects)
		r.Written, err = append(r.Written, repo.Paths(written)...), cmp.Or(err, endErr)
		for _, path := range written {
			mark := "shared-" + state.Key(caller.Session.Subagent, repo.Path(path))
			if !event.Heard() || state.OfSession(caller.Session.ID).Has(mark) {
				continue
			}
			others, sharersErr := record.Sharers(ctx, path)
			if debug.Dropped("looking for others in a file", sharersErr); len(others) > 0 && state.FirstTime(caller.Session.ID, mark) {
				r.Shared[repo.Path(path)] = others
			}
		}
	}
	if event.Host.SkipsGitHooks && event.Kind == host.AfterTool && strings.Contains(event.Command, "git") {
		err = cmp.Or(err, recordLine(ctx, caller, event))
	}
	return r, err
}

// resolved follows the links in the directories that a call names, as git does.
func resolved(effects shell.Effects) shell.Effects {
	for _, path := range effects.Paths {
		effects.Paths = append(effects.Paths, files.RealParent(path), files.Real(path))
	}
	for i, pattern := range effects.Patterns {
		if dir, rest := doublestar.SplitPattern(pattern); files.Real(filepath.FromSlash(dir)) != filepath.FromSlash(dir) {
			effects.Patterns[i] = filepath.ToSlash(files.Real(filepath.FromSlash(dir))) + "/" + rest
		}
	}
	slices.Sort(effects.Paths)
	effects.Paths = slices.Compact(effects.Paths)
	return effects
}

// workTrees lists the tops of those whose journals an event concerns.
func workTrees(caller Caller, event *host.Event, effects shell.Effects, isCall bool) []string {
	home := files.WorkTreeTop(files.Real(event.Dir))
	tops := []string{home}
	for _, path := range event.Edited {
		tops = append(tops, files.WorkTreeTop(filepath.Dir(files.Real(path))))
	}
	for _, path := range effects.Paths {
		// A command may name a file anywhere, so it starts no journal outside the project.
		top := files.WorkTreeTop(filepath.Dir(path))
		if _, nested := files.Below(home, top); !slices.Contains(tops, top) && top != "" && (home != "" && nested || caller.Journal(git.Open(top)).Exists()) {
			tops = append(tops, top)
		}
	}
	// A turn ends everywhere, and a command may end in another directory than it began in.
	if turn := event.Kind != host.BeforeTool && event.Kind != host.AfterTool; turn || isCall && event.Opaque && event.Kind == host.AfterTool {
		for _, top := range journal.Visited(caller.Session) {
			if files.WorkTreeTop(top) == top {
				tops = append(tops, top)
			}
		}
	}
	slices.Sort(tops)
	return slices.DeleteFunc(slices.Compact(tops), func(top string) bool { return top == "" })
}
