package git

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
)

// WorkTrees lists all those of the repository, this one first. It starts no process.
func (r *Repo) WorkTrees() []*Repo {
	all, common := []*Repo{r}, r.CommonDir()
	tops := []string{filepath.Dir(common)}
	linked, _ := os.ReadDir(filepath.Join(common, "worktrees")) // there may be none
	for _, entry := range linked {
		dir := filepath.Join(common, "worktrees", entry.Name())
		if link := (&Repo{Dir: dir}).own("gitdir"); link != "" {
			tops = append(tops, filepath.Dir(files.From(dir, link)))
		}
	}
	for _, top := range tops {
		if top = files.Real(top); top != r.Top && files.WorkTreeTop(top) == top && files.Real(Open(top).CommonDir()) == files.Real(common) {
			all = append(all, Open(top))
		}
	}
	return all
}

// BranchName is the branch that is checked out or being rebased, else "". It seldom starts a process.
func (r *Repo) BranchName(ctx context.Context) string {
	ref := cmp.Or(r.own("rebase-merge/head-name"), r.own("rebase-apply/head-name"), strings.TrimPrefix(r.own("HEAD"), "ref: "))
	if ref == "refs/heads/.invalid" { // under reftable
		var err error
		ref, err = r.optional(ctx, "symbolic-ref", "--quiet", "HEAD")
		debug.Dropped("reading the branch", err)
	}
	if branch, attached := strings.CutPrefix(ref, "refs/heads/"); attached {
		return branch
	}
	return ""
}

// HasRemoteBranch reports whether checking out the name would make a branch of a remote's.
func (r *Repo) HasRemoteBranch(ctx context.Context, name string) (bool, error) {
	out, err := r.run(ctx, "for-each-ref", "--count=1", "refs/remotes/*/"+name)
	return out != "", err
}

// Stashes lists the stash's entries, the latest first.
func (r *Repo) Stashes(ctx context.Context) ([]Commit, error) {
	if top, err := r.Commit(ctx, "refs/stash"); top == "" {
		return nil, err
	}
	return r.Log(ctx, "--walk-reflogs", "refs/stash", "--")
}

// Cleanable lists the untracked files within the pathspecs that no pattern excludes, and whole untracked directories with a final slash.
func (r *Repo) Cleanable(ctx context.Context, excludes, specs []string) ([]string, error) {
	args := []string{"--others", "--exclude-standard", "--full-name"}
	for _, pattern := range excludes {
		args = append(args, "--exclude="+pattern)
	}
	found, err := r.listFiles(ctx, slices.Concat(args, []string{"--"}, specs)...)
	dirs, dirsErr := r.listFiles(ctx, slices.Concat(args, []string{"--directory", "--"}, specs)...)
	return append(found, slices.DeleteFunc(dirs, func(path string) bool { return !strings.HasSuffix(path, "/") })...), cmp.Or(err, dirsErr)
}
