package project

import (
	"slices"

	"github.com/handrail/handrail/internal/decision/lineage"
	"github.com/handrail/handrail/internal/edge/git"
	"github.com/handrail/handrail/internal/edge/session"
)

// GitCallers returns the git commands above us that work on repo, nearest first.
func GitCallers(repo *git.Repo) []lineage.Git {
	return slices.DeleteFunc(lineage.Gits(session.Ancestors()), func(command lineage.Git) bool {
		dir := session.WorkDir(command.Pid)
		return dir != "" && dir != repo.Top
	})
}
