package project

import (
	"os"
	"slices"

	"github.com/handrail/handrail/internal/decision/lineage"
	"github.com/handrail/handrail/internal/edge/git"
	"github.com/handrail/handrail/internal/edge/session"
)

// Repo is the work tree that the process is in, as a commit under way sees it.
func Repo() (*git.Repo, error) {
	repo, err := git.Current()
	if err != nil || !repo.ByPathspec() {
		return repo, err
	}
	// Its index is a copy of HEAD. If someone else's commit has landed since,
	// that would look like part of this one, which git is about to refuse anyway.
	if callers := GitCallers(repo); len(callers) > 0 {
		repo = repo.Only(os.Getenv("GIT_PREFIX"), callers[0].Operands)
	}
	return repo, nil
}

// GitCallers returns the git commands above us that work on repo, nearest first.
func GitCallers(repo *git.Repo) []lineage.Git {
	return slices.DeleteFunc(lineage.Gits(session.Ancestors()), func(command lineage.Git) bool {
		dir := session.WorkDir(command.Pid)
		return dir != "" && dir != repo.Top
	})
}
