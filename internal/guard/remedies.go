package guard

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/shell"
)

// Remedy is a way past a refusal that loses nothing. Each command runs if the one before it succeeds.
type Remedy struct {
	Action   Action
	Commands []Command
}

// Action is what a remedy does.
type Action int

// The actions.
const (
	// Proceed goes on with the operation in progress, as git means it to be done.
	Proceed Action = iota
	Override
	CommitOwn
	Unstage
	// UnstageAndDropAll is for git commit -a, which would stage the files again.
	UnstageAndDropAll
	// Refresh brings a stale index up to HEAD.
	Refresh
	TakeOver
)

// Command is a command line, and the paths that follow it after "--".
type Command struct{ Args, Paths []string }

func gitOn(paths []string, args ...string) Command {
	return Command{append([]string{"git"}, args...), paths}
}

// override is the refused command again, with the rules on operations lifted.
func override(refused shell.Git, continued string) Remedy {
	again := commitArgs(refused)
	if continued != "" {
		again = []string{continued, "--continue"}
	} else if refused.Verb == "commit" && len(refused.Operands) > 0 {
		again = slices.Concat(again, []string{"--"}, refused.Operands)
	}
	return Remedy{Override, []Command{{Args: append([]string{"HANDRAIL_ALLOW=operation", "git"}, again...)}}}
}

// commitArgs are the refused command's, without its paths and without the flags named.
func commitArgs(refused shell.Git, without ...string) []string {
	args := []string{"commit"}
	for _, option := range refused.Options {
		if refused.Verb != "commit" || slices.Contains(without, option) || unknown(option) || strings.HasPrefix(option, "--pathspec-") {
			continue
		}
		args = append(args, spell(option)...)
	}
	return args
}

// spell writes an option as people do.
func spell(option string) []string {
	if message, attached := strings.CutPrefix(option, "-m"); attached {
		return []string{"-m", message}
	}
	return []string{option}
}

// foreignRemedies offers handrail commit where the journal knows the committer's part. Otherwise it offers to commit or
// unstage only files that are staged as the work tree has them: for any other, that would take or lose a change.
func foreignRemedies(ctx context.Context, req Request, op git.Operation, staged []git.Change, entries, foreign []Entry) (remedies []Remedy) {
	offer := func(action Action, paths []string, commands ...Command) {
		if req.Stashed { // we cannot see what is unstaged, so the command has to look
			commands = slices.Insert(commands, 0, gitOn(paths, "diff", "--quiet"))
		}
		remedies = append(remedies, Remedy{action, commands})
	}
	var theirs, stale []string
	for _, e := range foreign {
		if theirs = append(theirs, e.Path); e.Breaks == StaleIndex && e.Writers == nil {
			stale = append(stale, e.Path)
		}
	}
	if len(stale) == len(theirs) {
		return []Remedy{{Refresh, []Command{gitOn(stale, "restore", "--staged")}}}
	}
	adopt := Remedy{TakeOver, []Command{{[]string{"handrail", "adopt"}, theirs}}}
	if commit, possible := ownCommit(req, entries, foreign); possible && op.Verb == "" {
		return []Remedy{{CommitOwn, []Command{commit}}, adopt}
	}
	// The commit may be of another index than the one that the remedies act on.
	lasting, err := req.Repo.WithIndex("").Only("", nil).Staged(ctx)
	debug.Dropped("reading the index for a remedy", err)

	if mine := otherPaths(ctx, req.Repo, setOf(theirs)); len(mine) > 0 && op.Verb == "" && len(asStaged(ctx, req.Repo, staged, mine)) == len(mine) {
		commit := gitOn(mine, commitArgs(req.command(), "-a", "--all", "-i", "--include")...)
		if fresh := unknownTo(lasting, staged, mine); fresh != nil {
			offer(CommitOwn, mine, gitOn(fresh, "add"), commit)
		} else {
			offer(CommitOwn, mine, commit)
		}
	} else if safe := asStaged(ctx, req.Repo, lasting, theirs); len(safe) > 0 && !req.Repo.ByPathspec() {
		action, unstage := Unstage, gitOn(safe, "restore", "--staged")
		if op.Unborn {
			unstage = gitOn(safe, "rm", "--cached", "--quiet")
		}
		if req.command().Has("-a", "--all") {
			action = UnstageAndDropAll
		}
		offer(action, safe, unstage)
	}
	return append(remedies, adopt)
}

// ownCommit is the refused command as a handrail commit, if that has something of an agent's to commit.
func ownCommit(req Request, entries, foreign []Entry) (commit Command, possible bool) {
	barred := map[string]bool{}
	for _, e := range foreign {
		if e.Breaks != OthersChange && e.Breaks != StaleIndex {
			barred[e.Path] = true
		}
	}
	commit.Args = []string{"handrail", "commit"}
	for _, option := range req.command().Options {
		if req.command().Verb == "commit" && shell.DescribesCommit(option) && !unknown(option) {
			commit.Args = append(commit.Args, spell(option)...)
		}
	}
	for _, e := range entries {
		if mine := e.Mine() && (e.Writers != nil || e.Named) && !barred[e.Path]; mine && (len(barred) > 0 || req.Repo.ByPathspec()) {
			commit.Paths, possible = append(commit.Paths, e.Path), true
		} else if mine {
			possible = true
		}
	}
	return commit, possible && req.Caller.Session.Agent() && !req.command().Amends()
}

// otherPaths lists what is staged besides theirs, less any path that is half of a rename with one.
func otherPaths(ctx context.Context, repo *git.Repo, theirs map[string]bool) (paths []string) {
	changes, err := repo.StagedSince(ctx, "HEAD")
	debug.Dropped("finding renames for a remedy", err)
	for _, c := range changes {
		if !theirs[c.Path] && !theirs[c.OldPath] {
			paths = append(paths, c.OldPath, c.Path)
		}
	}
	slices.Sort(paths)
	return slices.Compact(paths)
}

// asStaged picks the paths that are staged just as the work tree has them.
func asStaged(ctx context.Context, repo *git.Repo, staged []git.Change, paths []string) []string {
	wanted, blobs := setOf(paths), map[string]string{}
	for _, c := range staged {
		if wanted[c.Path] {
			blobs[c.Path] = c.Blob
		}
	}
	differing, err := repo.Differing(ctx, blobs)
	debug.Dropped("comparing files for a remedy", err)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(blobs)), func(path string) bool { return err != nil || differing[path] })
}

// unknownTo picks the paths that the commit adds, but that the lasting index does not have yet.
func unknownTo(lasting, staged []git.Change, paths []string) (fresh []string) {
	wanted := setOf(paths)
	for _, c := range lasting {
		delete(wanted, c.Path)
	}
	for _, c := range staged {
		if wanted[c.Path] && c.Status == 'A' {
			fresh = append(fresh, c.Path)
		}
	}
	return fresh
}
