package git

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
)

// Operation is what git is in the middle of.
type Operation struct {
	// Verb is "am", "rebase", "merge", "cherry-pick", "revert", "bisect" or "".
	Verb string
	// Applying is set under the backend of git am, Sequencing between the commits of a range.
	Applying, Sequencing bool
	// Paused is set where a rebase stopped because its script said so.
	Paused bool
	// RebasedFrom is the commit that a rebase started on.
	RebasedFrom string
	// Merging and Picking are the commits whose changes are being brought in.
	Merging, Picking []string
	// Unnamed is set if changes came from commits that git kept no name of,
	// as by merge --squash or cherry-pick --no-commit.
	Unnamed bool
	// Unborn is set before the first commit, and Head after it.
	Unborn bool
	Head   string
}

// own is the text of one of git's own files, most of which exist only at times.
func (r *Repo) own(name string) string {
	content, err := files.ReadOptional(filepath.Join(r.Dir, name))
	debug.Dropped("reading a file of git's", err)
	return strings.TrimSpace(string(content))
}

func (r *Repo) has(name string) bool { return files.Exists(filepath.Join(r.Dir, name)) }

// Operation finds out what is in progress.
func (r *Repo) Operation(ctx context.Context) (op Operation, err error) {
	// Under reftable these refs are no files.
	out, err := r.feed(ctx, "HEAD\nCHERRY_PICK_HEAD\nREVERT_HEAD\nREBASE_HEAD\n", "cat-file", "--batch-check=%(objectname)")
	if err != nil {
		return op, err
	}
	refs := strings.Split(out, "\n")
	for i := range refs {
		if strings.Contains(refs[i], " ") {
			refs[i] = ""
		}
	}
	picked, reverted, rebased := refs[1], refs[2], ""
	op.Head, op.Unborn, op.Merging = refs[0], refs[0] == "", r.Parents()[1:]
	switch {
	case r.has("rebase-apply/applying"):
		op.Verb, op.Applying = "am", true
	case r.has("rebase-apply"):
		op.Verb, op.Applying, rebased = "rebase", true, refs[3]
	case r.has("rebase-merge"):
		op.Verb, op.Paused, op.RebasedFrom, rebased = "rebase", r.rebasePaused(), r.own("rebase-merge/orig-head"), refs[3]
	case len(op.Merging) > 0:
		op.Verb = "merge"
	case picked != "":
		op.Verb = "cherry-pick"
	case reverted != "":
		op.Verb = "revert"
	case strings.Contains(r.own("sequencer/opts"), "no-commit = true"): // it leaves committing to the user
	case strings.HasPrefix(r.own("sequencer/todo"), "revert"):
		op.Verb, op.Sequencing = "revert", true
	case r.has("sequencer"):
		op.Verb, op.Sequencing = "cherry-pick", true
	case r.has("BISECT_START"):
		op.Verb = "bisect"
	}
	op.Picking = slices.DeleteFunc([]string{picked, reverted, rebased}, func(ref string) bool { return ref == "" })
	op.Unnamed = r.has("SQUASH_MSG") || r.has("MERGE_MSG") && len(op.Merging) == 0 && picked+rebased == ""
	return op, nil
}

// Sources lists the commits whose content the next commit may take over: its
// parents, and what is being picked, reverted to or squashed.
func (r *Repo) Sources(ctx context.Context) []string {
	sources := r.Parents()
	if _, squashed, ok := strings.Cut(r.own("SQUASH_MSG"), "\ncommit "); ok {
		return r.existing(ctx, sources, strings.Fields(squashed + " .")[0])
	} else if r.has("MERGE_MSG") && len(sources) == 1 {
		return r.existing(ctx, sources, "CHERRY_PICK_HEAD", "REVERT_HEAD^")
	}
	return sources
}

func (r *Repo) existing(ctx context.Context, commits []string, revs ...string) []string {
	if r.has("rebase-merge") || r.has("rebase-apply") {
		revs = append(revs, "REBASE_HEAD")
	}
	for _, rev := range revs {
		commit, err := r.Commit(ctx, rev)
		if debug.Dropped("resolving a source of the commit", err); commit != "" {
			commits = append(commits, commit)
		}
	}
	return commits
}

func (r *Repo) rebasePaused() bool {
	done := r.own("rebase-merge/done")
	command, _, _ := strings.Cut(done[strings.LastIndex(done, "\n")+1:], " ")
	switch command {
	case "break", "b", "exec", "x":
		return true
	case "edit", "e", "reword", "r":
		// Without this file, the commit did not apply.
		return r.has("rebase-merge/amend")
	}
	return false
}

// Brought lists the paths that the operation's commits change.
func (r *Repo) Brought(ctx context.Context, op Operation) (paths []string, err error) {
	for _, commit := range op.Picking {
		out, err := r.run(ctx, "diff-tree", "-r", "-m", "--root", "--no-commit-id", "--name-only", "-z", commit, "--")
		if err != nil {
			return nil, err
		}
		paths = append(paths, fields(out)...)
	}
	for _, commit := range op.Merging {
		from, err := r.optional(ctx, "merge-base", "HEAD", commit)
		if err != nil {
			return nil, err
		}
		out, err := r.run(ctx, "diff-tree", "-r", "--name-only", "-z", cmp.Or(from, "HEAD"), commit, "--")
		if err != nil {
			return nil, err
		}
		paths = append(paths, fields(out)...)
	}
	// A change follows a file that was renamed on our side; this tree is git's own result.
	out, err := r.run(ctx, "diff-tree", "-r", "--name-only", "-z", "HEAD", "AUTO_MERGE", "--")
	debug.Dropped("reading AUTO_MERGE, which not every operation leaves", err)
	return append(paths, fields(out)...), nil
}
