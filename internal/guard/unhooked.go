package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/shell"
)

// checkUnhooked stands in for the commit hooks on a host that switches git's hooks off. It
// plays a shell line's staging on a copy of the index, and checks its first commit.
func checkUnhooked(ctx context.Context, caller Caller, steps []step) (Verdict, error) {
	steps = foreseen(steps)
	at := slices.IndexFunc(steps, step.commits)
	if debug.Log("shell line", "gitCommands", len(steps), "commits", at >= 0); at < 0 {
		return Verdict{}, nil
	}
	commit := steps[at]
	if commit.Has("-o", "--only") && commit.Operands == nil {
		commit.Operands = []string{noPath}
	}
	trial, cleanUp, err := git.Open(commit.top).WithCopyOfIndex()
	if err != nil {
		return Verdict{}, err
	}
	defer cleanUp()
	for _, s := range steps[:at] {
		if s.top == commit.top {
			trial.In(s.prefix).Rehearse(ctx, s.Git)
		}
	}
	if commit.Has("-a", "--all") || len(commit.Operands) > 0 {
		trial.In(commit.prefix).Rehearse(ctx, shell.Git{Verb: "add", Flags: map[string]string{"-u": ""}, Operands: commit.Operands})
	}
	if len(commit.Operands) > 0 && !commit.Has("-i", "--include") {
		trial = trial.Only(commit.prefix, commit.Operands)
	}
	return Commit(ctx, Request{Repo: trial, Caller: caller, Gits: []shell.Git{commit.Git}, Allow: commit.allow})
}

// recordUnhooked stands in for post-index-change on such a host.
func recordUnhooked(ctx context.Context, caller Caller, event *host.Event, steps []step) error {
	steps = slices.DeleteFunc(foreseen(steps), func(s step) bool { return !s.Stages() })
	if top := files.WorkTreeTop(files.Real(event.Dir)); top != "" {
		// The part of the line that could not be followed may have put files back.
		steps = append(steps, step{Git: shell.Git{Verb: "restore"}, top: top})
	}
	for _, s := range steps {
		if err := RecordGit(ctx, git.Open(s.top), caller, s.Git, s.prefix); err != nil {
			return err
		}
	}
	return nil
}

// foreseen lists a line's git commands, up to the first whose effect on the index cannot be foreseen.
func foreseen(all []step) (steps []step) {
	for _, s := range all {
		if s.isOurs("adopt commit") || s.Verb != "" && (s.top == "" || !foreseeable(s.Git, s.dir)) {
			break
		} else if s.Verb == "" {
			continue
		}
		if slices.ContainsFunc(s.Operands, unknown) {
			s.Operands = append(slices.DeleteFunc(slices.Clone(s.Operands), unknown), noPath)
		}
		steps = append(steps, s)
	}
	return steps
}

// noPath is a pathspec that matches nothing, where none at all would match everything.
const noPath = ":(literal)\x01"

func unknown(word string) bool { return strings.Contains(word, shell.Unknown) }

// foreseeable is false for a command that may take entries out of the index in a way that a rehearsal would miss.
func foreseeable(command shell.Git, dir string) bool {
	switch command.Verb {
	case "reset", "restore":
		return !slices.ContainsFunc(command.Operands, func(word string) bool { return word != "HEAD" && !files.Exists(files.From(dir, word)) })
	case "checkout", "switch":
		return command.Has("-b", "-c")
	case "stash":
		return slices.Contains(command.Operands, "list") || slices.Contains(command.Operands, "show")
	}
	return !command.Replays() && command.Verb != "init"
}
