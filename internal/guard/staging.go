package guard

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// Caller is the session that asks.
type Caller struct {
	Session session.Session
	// Warn hears of the parts of a journal that had to be passed over.
	Warn func(error)
}

// Journal is a work tree's journal as the caller sees it.
func (c Caller) Journal(repo *git.Repo) *journal.Journal {
	return journal.Open(repo, c.Session, c.Warn)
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
	record := caller.Journal(repo)
	switch {
	case command.Verb == "commit":
		return record.Start()
	case !repo.OwnIndex():
		return nil
	case command.Reverts():
		return record.DropUnstaged(ctx)
	}
	specs := command.Operands
	if list, fromFile := command.Flags["--pathspec-from-file"]; fromFile {
		content, err := files.Read(files.From(repo.Path(prefix), list))
		debug.Dropped("reading --pathspec-from-file", err)
		if specs = strings.FieldsFunc(text.LF(string(content)), func(r rune) bool { return r == '\n' || r == 0 }); len(specs) == 0 {
			return nil
		}
	}
	changes, err := repo.Only(prefix, specs).Staged(ctx)
	if err != nil {
		return err
	}
	named := map[string]bool{}
	for _, spec := range specs {
		rel, _ := files.Below(repo.Top, files.From(repo.Path(prefix), strings.TrimPrefix(spec, ":(literal)")))
		named[path.Clean(rel)] = true
	}
	return record.Stage(ctx, slices.DeleteFunc(changes, func(c git.Change) bool { return c.Status == 'U' }), named)
}

// RecordRebase records that the caller starts to rebase a branch.
func RecordRebase(ctx context.Context, repo *git.Repo, caller Caller, branch string) error {
	from, err := repo.Commit(ctx, branch)
	if err != nil {
		return err
	}
	debug.Log("record rebase", "by", caller.Session, "from", from)
	return caller.Journal(repo).RecordRebase(from)
}
