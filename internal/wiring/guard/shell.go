package guard

import (
	"context"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
)

// step is one git command in an agent's shell line.
type step struct {
	shell.Git
	top, prefix string
	// allow is the command's own HANDRAIL_ALLOW.
	allow string
}

// stepsOf lists a line's git commands, up to the first whose effect on the index cannot be foreseen.
func stepsOf(event *host.Event) (steps []step) {
	for _, command := range event.Commands(event.Dir) {
		parsed, isGit := shell.ParseGit(command.Argv)
		if !isGit {
			if len(command.Argv) > 1 && path.Base(command.Argv[0]) == "handoff-guard" && command.Argv[1] == "adopt" {
				break
			}
			continue
		}
		s, dir := step{Git: parsed}, command.Dir
		for _, next := range parsed.Dirs {
			dir = files.From(dir, next)
		}
		for _, variable := range command.Env {
			if value, ok := strings.CutPrefix(variable, "HANDRAIL_ALLOW="); ok {
				s.allow = value
			}
		}
		dir = files.Real(dir)
		s.top = files.WorkTreeTop(dir)
		s.prefix, _ = files.Below(s.top, dir)
		if s.top == "" || command.Lost || s.Elsewhere || !files.IsDir(dir) || !s.foreseeable(dir) {
			break
		}
		if slices.ContainsFunc(s.Operands, unknown) {
			s.Operands = append(slices.DeleteFunc(s.Operands, unknown), noPath)
		}
		steps = append(steps, s)
	}
	return steps
}

// noPath is a pathspec that matches nothing, where none at all would match everything.
const noPath = ":(literal)\x01"

func unknown(word string) bool { return strings.Contains(word, shell.Unknown) }

// foreseeable is false for a command that may take entries out of the index in a way that a rehearsal would miss.
func (s step) foreseeable(dir string) bool {
	switch s.Verb {
	case "reset", "restore":
		return !slices.ContainsFunc(s.Operands, func(word string) bool { return word != "HEAD" && !files.Exists(files.From(dir, word)) })
	case "checkout", "switch":
		return s.Has("-b", "-c")
	case "stash":
		return slices.Contains(s.Operands, "list") || slices.Contains(s.Operands, "show")
	}
	return !s.Replays() && s.Verb != "init"
}

// judgeLine stands in for git's hooks on a host that switches them off. It
// plays the line's staging on a copy of the index, and judges its first commit.
func (g *guard) judgeLine(event *host.Event, me session.Session) (*commitrule.Refusal, error) {
	steps := stepsOf(event)
	at := slices.IndexFunc(steps, func(s step) bool {
		return s.Verb == "commit" && !s.Has("--dry-run", "--short", "--long", "--porcelain", "--help", "-h")
	})
	if at < 0 {
		return nil, nil
	}
	commit := steps[at]
	if commit.Has("-o", "--only") && commit.Operands == nil {
		commit.Operands = []string{noPath}
	}
	g.use(git.Open(commit.top), me)
	trial, cleanUp, err := g.repo.WithCopyOfIndex()
	if err != nil {
		return nil, err
	}
	defer cleanUp()
	for _, s := range steps[:at] {
		if s.top == commit.top {
			trial.In(s.prefix).Rehearse(context.TODO(), s.Git)
		}
	}
	if commit.Has("-a", "--all") || len(commit.Operands) > 0 {
		trial.In(commit.prefix).Rehearse(context.TODO(), shell.Git{Verb: "add", Flags: map[string]string{"-u": ""}, Operands: commit.Operands})
	}
	if len(commit.Operands) > 0 && !commit.Has("-i", "--include") {
		trial = trial.Only(commit.prefix, commit.Operands)
	}
	g.use(trial, me)
	g.dir = files.Real(event.Dir) // none of the line runs, not even its cd
	if commit.allow != "" {
		os.Setenv("HANDRAIL_ALLOW", commit.allow)
	}
	return g.judge(&attempt{command: commit.Git})
}

// recordLine stands in for post-index-change on such a host.
func (g *guard) recordLine(event *host.Event, me session.Session) error {
	for _, s := range stepsOf(event) {
		if g.use(git.Open(s.top), me); s.Stages() {
			if err := g.recordStaging(s.Git, s.prefix); err != nil {
				return err
			}
		}
	}
	if top := files.WorkTreeTop(files.Real(event.Dir)); top != "" {
		g.use(git.Open(top), me)
		return g.endReverted()
	}
	return nil
}
