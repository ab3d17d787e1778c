// Package guard decides whether a commit may go ahead, and feeds the journal
// that the decision rests on. Commit is the way in; its rules are in rules.go.
package guard

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
)

// Request is a commit that someone is about to make of what Repo has staged.
type Request struct {
	Repo   *git.Repo
	Caller Caller
	// Gits are the git commands that make it, innermost first, if they can be seen.
	Gits []shell.Git
	// Own, if not nil, replaces guard.own of the settings.
	Own    settings.Globs
	Allow  Allow
	Strict bool
	// SecondHook is set for prepare-commit-msg, which checks again after pre-commit.
	SecondHook bool
	// Stashed is set while a hook framework keeps unstaged changes out of the work tree.
	Stashed bool
}

// Verdict is the answer. The commit may go ahead if Refusal is nil.
type Verdict struct {
	Refusal *Refusal
	// Top is the work tree that the paths start from.
	Top string
	// Mixed has the agents' entries, if a person commits those of several at once.
	Mixed []Entry
	// NoJournal is set, once in a clone, if there was nothing to know the owners from.
	NoJournal bool
	// BadSettings is why the default settings had to serve.
	BadSettings      error
	SettingsWarnings []string
}

// Commit checks that a commit fits the operation in progress, and then that its entries are the caller's.
func Commit(ctx context.Context, req Request) (v Verdict, err error) {
	v.Top = req.Repo.Top
	defer func() {
		if v.Refusal != nil {
			v.Refusal.ToAgent = req.Caller.Session.Agent()
		}
	}()
	var op git.Operation
	var staged []git.Change
	var opErr error
	parallel.Do(func() { op, opErr = req.Repo.Operation(ctx) }, func() { staged, err = req.Repo.Staged(ctx) })
	if err := cmp.Or(opErr, err); err != nil {
		return v, err
	}
	debug.Log("commit", "by", req.Caller.Session, "staged", len(staged), "operation", op.Verb, "byGit", req.byGit(), "allow", req.Allow)
	owners := req.Caller.Journal(req.Repo)
	defer func() {
		if err == nil && v.Refusal == nil && req.Repo.Index != "" && owners.Exists() {
			debug.Dropped("recording a commit", recordCommit(ctx, req, owners, op, staged))
		}
	}()

	if !req.Allow.Lifts("operation") {
		s, err := readSituation(ctx, req, owners, op, staged)
		if err != nil {
			return v, err
		}
		if v.Refusal = checkOperation(s); v.Refusal != nil {
			return v, nil
		}
	}
	if req.Allow.Lifts("foreign") || len(staged) == 0 {
		return v, nil
	}

	var config settings.Settings
	if config, v.SettingsWarnings, err = settings.Load(req.Repo.Top); err != nil && req.Strict {
		return v, err
	}
	v.BadSettings = err
	c := committer{Own: req.Own, Agent: req.Caller.Session.Agent(), Gathers: req.byGit() || len(op.Merging) > 0 || op.Unnamed || op.Unborn}
	if c.Own == nil {
		c.Own = config.Guard.Own
	}
	entries, err := readEntries(ctx, req, owners, op, staged)
	if err != nil {
		return v, err
	}
	if checkEntries(c, entries) != nil { // only then is it worth asking git
		entries = withoutUncommitted(ctx, req.Repo, entries)
	}
	if v.Refusal = checkEntries(c, entries); v.Refusal != nil {
		v.Refusal.Remedies = foreignRemedies(ctx, req, op, staged, entries, v.Refusal.Entries)
		return v, nil
	}

	if !c.Agent && (!req.SecondHook || req.command().Has("-n", "--no-verify")) {
		v.Mixed = mixed(entries)
	}
	if len(c.Own) == 0 && !owners.Exists() {
		v.NoJournal, err = state.InGit(req.Repo.CommonDir()).Once("told-no-ledger")
		debug.Dropped("remembering that there is no journal", err)
	}
	debug.Log("commit allowed", "entries", len(entries), "mixed", len(v.Mixed))
	return v, nil
}

// recordCommit notes who is making a commit and, once nothing of ours can stop it, that its lines are committed.
func recordCommit(ctx context.Context, req Request, owners *journal.Journal, op git.Operation, staged []git.Change) (err error) {
	if req.SecondHook {
		err = owners.Committing(ctx, staged)
	}
	if slices.ContainsFunc(req.Gits, func(c shell.Git) bool { return c.Verb == "rebase" || c.Verb == "pull" && op.Verb == "rebase" }) {
		return err // a replayed commit stays its maker's
	}
	if req.command().Amends() && req.Caller.Session.Agent() {
		if op.Head, _ = req.Repo.Commit(ctx, "HEAD^"); op.Head == "" { // a first commit is left without a maker
			return err
		}
		var stagedErr error
		if staged, stagedErr = req.Repo.StagedOn(ctx, op.Head); stagedErr != nil {
			return stagedErr
		}
	}
	return cmp.Or(err, owners.Make(journal.CommitKey(op.Head, staged)))
}

// command is the innermost git command, or the zero one.
func (r Request) command() shell.Git {
	if len(r.Gits) == 0 {
		return shell.Git{}
	}
	return r.Gits[0]
}

// byGit reports whether a rebase, merge, cherry-pick or revert makes the commit.
// Where git cannot be seen, prepare-commit-msg may be serving one of those.
func (r Request) byGit() bool {
	return slices.ContainsFunc(r.Gits, shell.Git.Replays) || len(r.Gits) == 0 && r.Repo.Index != "" && r.SecondHook
}

func readSituation(ctx context.Context, req Request, owners *journal.Journal, op git.Operation, staged []git.Change) (s situation, err error) {
	s = situation{
		Operation: op, Command: req.command(), Empty: len(staged) == 0,
		ByGit: req.byGit(), ByPathspec: req.Repo.ByPathspec(), Strict: req.Strict,
	}
	if at := slices.IndexFunc(req.Gits, func(c shell.Git) bool { return c.Replays() && c.Continues() }); at >= 0 {
		s.Continued = req.Gits[at].Verb
	}
	if op.RebasedFrom != "" && req.Caller.Session.Agent() {
		if rebaser, known := owners.Rebaser(op.RebasedFrom); known && rebaser.Foreign {
			s.OtherRebaser = &rebaser
		}
	}
	// Only a commit that follows a stop can hold markers that someone staged.
	if incoming := slices.Concat(op.Merging, op.Picking, req.Repo.Sources(ctx)[1:]); len(incoming) > 0 && (!s.ByGit || s.Continued != "") {
		s.Marked, err = withNewMarkers(ctx, req.Repo, incoming)
	}
	return s, err
}

// withNewMarkers lists the staged files that have more conflict markers than
// HEAD or any incoming commit gives them.
func withNewMarkers(ctx context.Context, repo *git.Repo, incoming []string) (marked []Entry, err error) {
	changes, err := repo.StagedMatching(ctx, "^(<<<<<<<+|>>>>>>>+) ")
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return c.Blob == "" || strings.Contains(c.Path, "\n") })
	if err != nil || len(changes) == 0 {
		return nil, err
	}
	sources := slices.Clone(incoming)
	if len(repo.Parents()) == 1 {
		for _, commit := range incoming {
			sources = append(sources, commit+"^") // what a revert brings back
		}
	}
	var names []string
	for _, c := range changes {
		names = append(names, c.Blob, c.OldBlob)
		for _, commit := range sources {
			names = append(names, commit+":"+c.Path)
		}
	}
	contents, err := repo.RawContents(ctx, names)
	for i, versions := range slices.Collect(slices.Chunk(contents, 2+len(sources))) {
		if addsMarkers(versions[0], versions[1:]) {
			marked = append(marked, Entry{Path: changes[i].Path})
		}
	}
	return marked, err
}

// readEntries gives the staged changes their owners, and leaves out those that git's operation brought.
func readEntries(ctx context.Context, req Request, owners *journal.Journal, op git.Operation, staged []git.Change) (entries []Entry, err error) {
	var paths []string
	if len(op.Merging)+len(op.Picking) > 0 {
		if paths, err = req.Repo.Brought(ctx, op); err != nil {
			return nil, err
		}
	}
	brought, byGit := setOf(paths), req.byGit()
	views, err := owners.Views(ctx, slices.DeleteFunc(slices.Clone(staged), func(c git.Change) bool { return brought[c.Path] }), journal.Index)
	for _, v := range views {
		// Where git names no source, all that nobody is known to have staged is its own.
		if v.Stager != nil || !byGit && (!op.Unnamed || v.Writers != nil) {
			entries = append(entries, Entry{Path: v.Path, Deleted: v.Status == 'D', Evidence: v.Evidence})
		}
	}
	return entries, err
}

// withoutUncommitted leaves out the entries that git reset took back out of
// commits. They have been committed once, and so are no one's unfinished work.
func withoutUncommitted(ctx context.Context, repo *git.Repo, entries []Entry) []Entry {
	undone, err := repo.Contains(ctx, "ORIG_HEAD", "HEAD")
	if debug.Dropped("looking for a reset", err); !undone {
		return entries
	}
	since, err := repo.StagedSince(ctx, "ORIG_HEAD")
	if debug.Dropped("comparing with ORIG_HEAD", err); err != nil {
		return entries
	}
	differs := map[string]bool{}
	for _, c := range since {
		differs[c.Path], differs[c.OldPath] = true, true
	}
	return slices.DeleteFunc(entries, func(e Entry) bool { return !differs[e.Path] })
}

func setOf(paths []string) map[string]bool {
	set := map[string]bool{}
	for _, path := range paths {
		set[path] = true
	}
	return set
}
