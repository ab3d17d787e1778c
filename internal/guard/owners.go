package guard

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/ledger"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
)

// Ledger is all that the guard needs of a work tree's record of owners, as one session sees it.
type Ledger interface {
	// Exists reports whether any hook feeds it.
	Exists() bool
	Evidence(change git.Change) ledger.Evidence
	Rebaser(from string) (owner ledger.Owner, known bool)
	Adopt(changes []git.Change) error
	// RecordEvent takes a session's start or end, or the paths that a tool writes.
	RecordEvent(ctx context.Context, kind host.Kind, paths []string) error
	// RecordGit takes a command that has written the index, run in the directory prefix.
	RecordGit(ctx context.Context, command shell.Git, prefix string) error
	RecordRebase(from string) error
}

// Caller is the session that asks.
type Caller struct {
	Session session.Session
	// Warn hears of the parts of a ledger that had to be passed over.
	Warn func(error)
}

func (c Caller) ledger(repo *git.Repo) Ledger { return ledger.Of(repo, c.Session, c.Warn) }

// Recognize finds the session of a host whose shell has no id, from that host's earlier events.
func (c Caller) Recognize(repo *git.Repo, hostName string) session.Session {
	known := ledger.Open(repo.Dir, c.Session, c.Warn)
	known.Recognize(hostName)
	return known.Me
}

// Status lists the uncommitted changes with their owners.
func Status(ctx context.Context, repo *git.Repo, caller Caller) (entries []Entry, err error) {
	changes, err := repo.Status(ctx)
	owners := caller.ledger(repo)
	for _, c := range changes {
		entries = append(entries, Entry{Path: c.Path, Evidence: owners.Evidence(c)})
	}
	return entries, err
}

// Adopt makes the changes within the pathspecs, read from dir, the caller's alone, and counts them.
func Adopt(ctx context.Context, repo *git.Repo, caller Caller, dir string, specs []string) (int, error) {
	prefix, _ := files.Below(repo.Top, dir)
	changes, err := repo.In(prefix).Status(ctx, specs...)
	if err != nil || len(changes) == 0 {
		return 0, err
	}
	debug.Log("adopt", "by", caller.Session, "paths", len(changes))
	return len(changes), caller.ledger(repo).Adopt(changes)
}

// IndexWriter picks, of the git commands above post-index-change, the one to
// record, if any: the hook also fires for git status and for every refresh.
func IndexWriter(gits []shell.Git) (command shell.Git, found bool) {
	if len(gits) > 1 && gits[0].Verb == "apply" && gits[1].Stages() { // git add --patch
		command = gits[1]
	} else if len(gits) > 0 {
		command = gits[0]
	}
	return command, command.Stages() || command.Reverts() || command.Verb == "commit"
}

// RecordGit records a command, run in the directory prefix, that has written the index.
func RecordGit(ctx context.Context, repo *git.Repo, caller Caller, command shell.Git, prefix string) error {
	debug.Log("record git", "by", caller.Session, "verb", command.Verb)
	return caller.ledger(repo).RecordGit(ctx, command, prefix)
}

// RecordRebase records that the caller starts to rebase a branch.
func RecordRebase(ctx context.Context, repo *git.Repo, caller Caller, branch string) error {
	from, err := repo.Commit(ctx, branch)
	if err != nil {
		return err
	}
	debug.Log("record rebase", "by", caller.Session, "from", from)
	return caller.ledger(repo).RecordRebase(from)
}

// Records reports whether RecordEvent has any use for the event. Most need not even have their session found.
func Records(event *host.Event) bool {
	return len(event.Edited) > 0 || event.Kind == host.SessionStart || event.Kind == host.SessionEnd || ranUnhookedGit(event)
}

func ranUnhookedGit(event *host.Event) bool {
	return event.Host.SkipsGitHooks && event.Kind == host.AfterTool && strings.Contains(event.Command, "git")
}

// RecordEvent records what a host's event says about who lives, writes and stages.
func RecordEvent(ctx context.Context, caller Caller, event *host.Event) error {
	byTop := map[string][]string{}
	switch {
	case ranUnhookedGit(event):
		return recordLine(ctx, caller, event)
	case event.Kind == host.SessionStart || event.Kind == host.SessionEnd:
		byTop[files.WorkTreeTop(files.Real(event.Dir))] = nil
	case caller.Session.Agent() && (event.Kind == host.BeforeTool || event.Kind == host.AfterTool):
		for _, path := range event.Edited {
			path = files.Real(path)
			top := files.WorkTreeTop(filepath.Dir(path))
			rel, _ := files.Below(top, path)
			byTop[top] = append(byTop[top], rel)
		}
	}
	delete(byTop, "") // outside any work tree
	for top, paths := range byTop {
		debug.Log("record event", "by", caller.Session, "top", top, "paths", paths)
		if err := caller.ledger(git.Open(top)).RecordEvent(ctx, event.Kind, paths); err != nil {
			return err
		}
	}
	return nil
}
