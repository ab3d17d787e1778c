package guard

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/text"
)

// Outcome is what an event turned out to have done, or why its command may not run.
type Outcome struct {
	// Written has the absolute paths of the files that a call surely changed.
	Written []string
	// Verdict is on a commit that git's hooks will not see.
	Verdict Verdict
	Threat  *Threat

	News
}

// News is what a session has yet to be told.
type News struct {
	// Shared has the files in which it meets another's lines for the first time.
	Shared map[string][]journal.Owner
	// Wipes has, for each work tree, the work that it removed of others' or that others removed of its own.
	Wipes map[string][]journal.Wipe
	// Switched is set if someone else changed the branch. "" is none.
	Switched   bool
	From, Onto string
}

// Event is a host's event to record.
type Event struct {
	*host.Event
	Caller Caller
	// Answers is set if the caller can refuse a command and tell the news.
	Answers bool
	Allow   Allow
}

// Record records what the event says about who lives, writes and stages, and judges a command that is about to run.
func (e Event) Record(ctx context.Context) (out Outcome, err error) {
	if !e.Caller.Session.Agent() {
		return out, nil
	}
	var effects shell.Effects
	var steps []step
	before, after := e.Kind == host.BeforeTool, e.Kind == host.AfterTool
	if (before || after) && e.Opaque {
		effects = resolved(e.Effects())
	}
	isCall := (before || after) && (len(e.Edited) > 0 || e.Opaque && !effects.ReadOnly)
	if isCall && e.Command != "" {
		steps = stepsOf(ctx, e.Commands(e.Dir), e.Allow, 0)
		// An alias hides from the parser that it is git which moves the lines.
		effects.ByGit = effects.ByGit || slices.ContainsFunc(steps, func(s step) bool { return s.Reverts() || s.Replays() || text.Among(s.Verb, "stash clean") })
		effects.RemovesUnnamed = slices.ContainsFunc(steps, step.destroysUnnamed)
	}
	out.Shared, out.Wipes = map[string][]journal.Owner{}, map[string][]journal.Wipe{}
	records, started := map[string]*journal.Journal{}, time.Now()
	for _, top := range workTrees(e.Caller, e.Event, effects, steps, isCall) {
		debug.Log("record event", "by", e.Caller.Session, "top", top, "call", isCall)
		repo := git.Open(top)
		record := e.Caller.Journal(repo)
		if e.Kind == host.SessionEnd && !record.Exists() {
			continue
		}
		records[top], err = record, cmp.Or(err, record.Hear(e.Kind, e.Replaces))
		if isCall && before {
			err = cmp.Or(err, record.Begin(ctx, e.Event, effects, slices.ContainsFunc(steps, step.destroys)))
			if slices.ContainsFunc(steps, step.pushesStash) {
				if present, err := repo.Stashes(ctx); err == nil {
					record.ForgetStashes(present)
				}
			}
		} else if isCall {
			ended, endErr := record.End(ctx, e.Event, effects)
			if out.Written, err = append(out.Written, repo.Paths(ended.Written)...), cmp.Or(err, endErr); !ended.Started.IsZero() && ended.Started.Before(started) {
				started = ended.Started
			}
			e.findSharers(ctx, record, repo, ended.Written, &out.News)
		}
	}
	if after && steps != nil {
		if err = cmp.Or(err, recordMade(ctx, e.Caller, steps, started, e.Host.SkipsGitHooks)); e.Host.SkipsGitHooks && strings.Contains(e.Command, "git") {
			err = cmp.Or(err, recordUnhooked(ctx, e.Caller, e.Event, steps))
		}
	}
	if !e.Answers {
		return out, err
	}
	if before {
		if out.Threat = checkLine(ctx, e.Caller, steps); out.Threat == nil && e.Host.SkipsGitHooks {
			var checkErr error
			out.Verdict, checkErr = checkUnhooked(ctx, e.Caller, steps)
			err = cmp.Or(err, checkErr)
		}
	}
	for top, record := range records {
		if out.Threat != nil || out.Verdict.Refusal != nil {
			record.Cancel(e.Event)
		} else {
			err = cmp.Or(err, e.findNews(ctx, record, top, after && effects.ByGit, &out.News))
		}
	}
	return out, err
}

func (e Event) findSharers(ctx context.Context, record *journal.Journal, repo *git.Repo, written []string, news *News) {
	id := e.Caller.Session.ID
	for _, path := range written {
		mark := "shared-" + state.Key(e.Caller.Session.Subagent, repo.Path(path))
		if !e.Answers || !e.Heard() || state.OfSession(id).Has(mark) {
			continue
		}
		others, err := record.Sharers(ctx, path)
		if debug.Dropped("looking for others in a file", err); len(others) > 0 && state.FirstTime(id, mark) {
			news.Shared[repo.Path(path)] = others
		}
	}
}

// findNews holds back what the model would not get. Lost work is worth prolonging a turn for.
func (e Event) findNews(ctx context.Context, record *journal.Journal, top string, ranGit bool, news *News) error {
	// A session that starts or resumes looks for itself.
	if own := ranGit || e.Kind == host.SessionStart; (own || e.Heard()) && top == files.WorkTreeTop(files.Real(e.Dir)) {
		from, onto, switched := record.NewBranch(ctx)
		news.From, news.Onto, news.Switched = from, onto, switched && !own
	}
	if !e.Heard() && (e.Kind != host.TurnEnd || e.Continued) {
		return nil
	}
	wipes, err := record.News(ctx)
	if wipes != nil {
		news.Wipes[top] = wipes
	}
	return err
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
func workTrees(caller Caller, event *host.Event, effects shell.Effects, steps []step, isCall bool) []string {
	home := files.WorkTreeTop(files.Real(event.Dir))
	tops := []string{home}
	for _, path := range event.Edited {
		tops = append(tops, files.WorkTreeTop(filepath.Dir(files.Real(path))))
	}
	var named []string
	for _, path := range effects.Paths {
		named = append(named, files.WorkTreeTop(filepath.Dir(path)))
	}
	for _, pattern := range effects.Patterns {
		dir, _ := doublestar.SplitPattern(pattern)
		named = append(named, files.WorkTreeTop(filepath.FromSlash(dir)))
	}
	for _, s := range steps {
		if s.Verb != "" && !s.OnlyReads() {
			named = append(named, s.top)
		}
	}
	for _, top := range named {
		// A command may name a file anywhere, so it starts no journal outside the project.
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
