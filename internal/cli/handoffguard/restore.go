package handoffguard

import (
	"slices"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/install/githooks"
	"github.com/handrail/handrail/internal/term"
)

// restoreHooks runs from post-index-change, which runners leave alone and which comes before nearly every commit.
func restoreHooks() {
	if repo, err := git.Current(); err == nil { // the caller reports the error, if it needs the repository
		githooks.Restore(repo)
	}
}

// restoreAtCommit is for the commit that it did not come before.
func restoreAtCommit(p *cli.Program, repo *git.Repo, afterPreCommit bool) {
	if lost := githooks.Restore(repo); afterPreCommit && slices.Contains(lost, "pre-commit") {
		p.Say(term.Caution, "this commit is not formatted or linted: a hook runner had taken our line out of pre-commit. It is back for the next")
	}
}
