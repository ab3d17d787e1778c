package guard

import (
	"cmp"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// newBranch is the branch that a checkout or a switch creates or, with forced, may also move.
func (s step) newBranch() (name string, forced bool) {
	if name = cmp.Or(s.Flags["-B"], s.Flags["-C"], s.Flags["--force-create"]); name != "" {
		return name, true
	}
	name = cmp.Or(s.Flags["-b"], s.Flags["-c"], s.Flags["--create"], s.Flags["--orphan"])
	if name == "" && s.Has("-t", "--track") {
		_, name, _ = strings.Cut(cmp.Or(s.Operands...), "/")
	}
	return name, false
}

// checkout is for git checkout, of paths or of a branch, and for git switch.
func (r *rehearsal) checkout(s step) *Threat {
	created, forced := s.newBranch()
	target, commit := cmp.Or(s.Operands...), ""
	if s.Dashes != 0 && target != "" {
		commit = r.resolve(target)
	}
	if s.Verb == "checkout" && created == "" {
		switch {
		case commit != "" && len(s.Operands) > 1:
			return r.restoring(s, commit, s.Operands[1:], !s.Has("--no-overlay"))
		case s.Dashes == 0 || len(s.Operands) > 1 || commit == "" && target != "" && !r.isRemoteBranch(target):
			return r.restoring(s, "", s.Operands, true)
		}
	}
	if s.Has("-f", "--force", "--discard-changes") {
		if threat := r.resetting(s, cmp.Or(commit, "HEAD")); threat != nil {
			return threat
		}
	}
	switch current := r.repo.BranchName(r.ctx); {
	case created != "" && created == current && forced && commit != "":
		return r.rewriting("HEAD", "^"+commit)
	case created != "" && created == current && !r.blindHead:
		return nil
	case created != "":
	case !s.Has("--detach", "-d") && (target == "" || target == current || text.Among(target, "HEAD @")):
		return nil
	case commit == "" && target != "" && !r.blindHead && !r.mayNameBranch(s, target):
		return nil
	}
	threat := r.wiping(Switches, s, nil, anyChange)
	if threat != nil {
		threat.Instead = s.inNewWorkTree(r.repo.Top)
	}
	return threat
}

// mayNameBranch is for a word that names no commit now. An earlier step may fetch or make it.
func (r *rehearsal) mayNameBranch(s step, word string) bool {
	if unknown(word) {
		return s.Verb == "switch"
	}
	return r.wrote || r.fetched || r.isRemoteBranch(word)
}

func (r *rehearsal) isRemoteBranch(name string) bool {
	if unknown(name) {
		return false
	}
	found, err := r.repo.HasRemoteBranch(r.ctx, name)
	debug.Dropped("looking for a remote branch", err)
	return found
}

// inNewWorkTree is the command that checks the same branch out beside the work tree at top.
func (s step) inNewWorkTree(top string) Command {
	created, forced := s.newBranch()
	name := strings.NewReplacer("/", "-", shell.Unknown, "BRANCH").Replace(cmp.Or(created, cmp.Or(s.Operands...), "detached"))
	args := []string{"git", "worktree", "add", top + "-" + name}
	switch {
	case s.Has("--detach", "-d", "--orphan"): // worktree add has --orphan only from git 2.42 on
		args = append(args, "--detach")
	case forced:
		args = append(args, "-B", created)
	case created != "":
		args = append(args, "-b", created)
	}
	return Command{Args: append(args, s.Operands...)}
}
