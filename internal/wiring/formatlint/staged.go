package formatlint

import (
	"context"
	"maps"
	"slices"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/tool"
)

// entry is a file's version in the index.
type entry struct {
	git.Change
	// parents are its blobs in the commit's parents.
	parents []string
	// job, if set, formats it from before to after.
	job           *tool.Job
	before, after string
}

// commit judges the staged content. Nothing is stashed.
func (r *run) commit() error {
	repo, err := git.ForCommit()
	if err != nil {
		return err
	}
	t := r.treeAt(repo.Top)
	t.repo = repo
	changes, err := repo.StagedSince(context.TODO(), "HEAD")
	if err != nil {
		return err
	}
	entries, err := ownEntries(repo, changes)
	if err != nil {
		return err
	}
	for _, e := range entries {
		f := t.file(repo.Path(e.Path))
		f.staged = e
		r.admit(f)
	}
	r.judge()
	undone := 0
	for _, e := range entries {
		if e.Blob == e.OldBlob && e.Mode == e.OldMode && e.Path == e.OldPath {
			undone++
		}
	}
	if err := r.print(); err != nil || undone == 0 || undone < len(changes) || mayBeEmpty(repo) {
		return err
	}
	r.Say(term.Bad, "nothing is left to commit: formatting undid every staged change")
	return cli.Exit(exitFindings)
}

func mayBeEmpty(repo *git.Repo) bool {
	callers := repo.Callers()
	return len(repo.Parents()) > 1 || len(callers) > 0 && (callers[0].Amends() || callers[0].Has("--allow-empty"))
}

// ownEntries keeps the files whose content differs from that of every commit being built on or brought in.
func ownEntries(repo *git.Repo, changes []git.Change) (entries []*entry, err error) {
	for _, c := range changes {
		entries = append(entries, &entry{Change: c})
	}
	for i, parent := range repo.Sources(context.TODO()) {
		if i > 0 {
			if changes, err = repo.StagedSince(context.TODO(), parent); err != nil {
				return nil, err
			}
		}
		byPath := make(map[string]git.Change, len(changes))
		for _, c := range changes {
			byPath[c.Path] = c
		}
		entries = slices.DeleteFunc(entries, func(e *entry) bool {
			c := byPath[e.Path]
			if git.IsFile(c.OldMode) {
				e.parents = append(e.parents, c.OldBlob)
			}
			return !git.IsFile(c.Mode) || c.Blob == c.OldBlob
		})
	}
	return entries, nil
}

// partlyStaged picks the files whose work-tree copy is not what is being committed.
func (t *tree) partlyStaged(all []*file) map[string]bool {
	blobs := map[string]string{}
	for _, f := range all {
		if f.staged != nil {
			blobs[f.rel] = f.staged.Blob
		}
	}
	if len(blobs) == 0 {
		return nil
	}
	differing, err := t.repo.Differing(context.TODO(), blobs)
	if err != nil {
		differing = map[string]bool{}
		for rel := range blobs {
			differing[rel] = true
		}
	}
	return differing
}

// unstagedFor names a file in the job's project whose work-tree copy is not what is being committed.
func (t *tree) unstagedFor(job *tool.Job) string {
	changes, _ := t.repo.Status(context.TODO())
	blobs := map[string]string{}
	for _, c := range changes {
		if _, inProject := files.Below(job.Dir, t.repo.Path(c.Path)); inProject && job.Tool.Handles(c.Path, "") {
			blobs[c.Path] = c.Blob
		}
	}
	differing, _ := t.repo.Differing(context.TODO(), blobs)
	for _, rel := range slices.Sorted(maps.Keys(differing)) {
		if differing[rel] {
			return rel
		}
	}
	return ""
}
