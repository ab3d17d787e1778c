package git

import (
	"os"
	"slices"

	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
)

// ForCommit is the work tree that the process is in, as a commit under way sees it.
func ForCommit() (*Repo, error) {
	repo, err := Current()
	if err != nil || !repo.ByPathspec() {
		return repo, err
	}
	// Its index is a copy of HEAD. If someone else's commit has landed since,
	// that would look like part of this one, which git is about to refuse anyway.
	if callers := repo.Callers(); len(callers) > 0 {
		repo = repo.Only(os.Getenv("GIT_PREFIX"), callers[0].Operands)
	}
	return repo, nil
}

// Callers returns the git commands above us that work on r, nearest first.
func (r *Repo) Callers() []shell.Git {
	return slices.DeleteFunc(session.Gits(), func(command shell.Git) bool {
		dir := session.WorkDir(command.Pid)
		return dir != "" && dir != r.Top
	})
}
