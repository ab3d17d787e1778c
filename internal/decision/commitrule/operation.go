// Package commitrule decides whether a commit may be made: whether it fits the
// operation in progress, and whether its entries are the committer's.
package commitrule

import "github.com/handrail/handrail/internal/ledger"

// Situation is the state of the repository, and the commit being asked for.
type Situation struct {
	// Operation is the git verb in progress: "am", "rebase", "merge",
	// "cherry-pick", "revert" or "bisect". It is "" if there is none.
	Operation string
	// Applying is set under the backend of git am, Sequencing between the commits of a range.
	Applying, Sequencing bool
	// Invited is set where a rebase has stopped so that someone can commit.
	Invited bool
	// Rebaser is who started the rebase, if known and live.
	Rebaser *ledger.Owner
	// Marked lists the files to which the commit adds conflict markers.
	Marked []string

	// Continued is the verb that makes the commit, if it was run with --continue.
	Continued string
	// ByGit is set for a commit that the operation itself makes.
	ByGit, ByAgent, ByPathspec, Amends, Strict bool
}

// Refusal says why not, and how to go on.
type Refusal struct {
	Reason string
	Items  []string
	Hints  []string
}

// Operation returns the refusal for a commit that does not fit the operation, or nil.
func Operation(s Situation) *Refusal {
	resume := "git " + s.Operation + " --continue"
	refuse := func(reason string, hints ...string) *Refusal { return &Refusal{Reason: reason, Hints: hints} }
	inProgress := "a git " + s.Operation + " is in progress"
	othersRebase := s.Operation == "rebase" && s.ByAgent && s.Rebaser != nil && !s.Rebaser.Me
	switch {
	case len(s.Marked) > 0 && (s.ByGit || !othersRebase && !s.Strict && !s.ByPathspec):
		if s.Continued == "" && s.Operation != "rebase" {
			resume = "git commit"
		}
		return &Refusal{"conflict markers are still staged in", s.Marked, []string{"resolve and stage them, then: " + resume}}
	case s.Operation == "" || s.ByGit:
		return nil
	case s.Operation == "bisect":
		return refuse(inProgress, "end it first: git bisect reset")
	case othersRebase:
		return refuse(s.Rebaser.Name+" is in the middle of a rebase", "leave your changes unstaged, and commit when it is over; to see: git status")
	case s.Applying, s.Strict:
		return refuse(inProgress, "finish it first: "+resume)
	case s.Operation == "rebase":
		if !s.Invited {
			return refuse("a git rebase has stopped at a conflict", "stage the resolution, then let the rebase commit it: "+resume)
		}
	case s.Sequencing:
		if !s.Amends {
			return refuse(inProgress+", with commits still to apply", "finish it first: "+resume)
		}
	case s.ByPathspec:
		return refuse(inProgress+", and a commit of some paths would end it half done", "conclude it with all that is staged: git commit")
	}
	return nil
}
