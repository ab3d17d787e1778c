package guard

import (
	"context"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// step is one command of an agent's shell line, with its patterns and git's aliases expanded.
type step struct {
	// Git has no Verb if the command is not git.
	shell.Git
	argv []string
	// top is "" if it runs in no work tree, or in a directory that cannot be worked out.
	dir, top, prefix string
	allow            Allow
	// stdin is its here-document, and input the file that it reads in place of one.
	stdin, input string
}

func (s step) program() string { return shell.Program(s.argv[0]) }

func (s step) isOurs(verbs string) bool {
	return len(s.argv) > 1 && text.Among(s.program(), "handrail handoff-guard") && text.Among(s.argv[1], verbs)
}

func (s step) commits() bool {
	return s.Verb == "commit" && !s.Has("--dry-run", "--short", "--long", "--porcelain", "--help", "-h")
}

// subcommand is that of git stash or git worktree.
func (s step) subcommand() string {
	if len(s.Operands) == 0 || s.Dashes == 0 || len(s.Args) > 0 && strings.HasPrefix(s.Args[0], "-") {
		return ""
	}
	return s.Operands[0]
}

func (s step) pushesStash() bool {
	return s.Verb == "stash" && (s.subcommand() == "" || text.Among(s.subcommand(), "push save"))
}

// builtIn has git's everyday verbs, which no alias can hide.
const builtIn = "add am apply bisect blame branch checkout cherry-pick clean clone commit config describe diff fetch grep init log ls-files merge mv " +
	"pull push rebase reflog remote reset restore rev-list rev-parse revert rm show stash status submodule switch tag worktree"

// stepsOf reads a line. allow is HANDRAIL_ALLOW where a command does not set it.
func stepsOf(ctx context.Context, commands []shell.Command, allow Allow, depth int) (steps []step) {
	for _, command := range commands {
		if command.Argv == nil {
			if last := len(steps) - 1; last >= 0 && steps[last].input == "" && !command.Lost {
				steps[last].input = files.From(command.Dir, command.Redirects[0])
			}
			continue
		}
		s := step{argv: expand(command), dir: command.Dir, allow: allow, stdin: command.Stdin}
		for _, variable := range command.Env {
			if value, ok := strings.CutPrefix(variable, "HANDRAIL_ALLOW="); ok {
				s.allow = Allow(value)
			}
			command.Lost = command.Lost || strings.HasPrefix(variable, "GIT_DIR=") || strings.HasPrefix(variable, "GIT_WORK_TREE=")
		}
		s.Git, _ = shell.ParseGit(s.argv)
		for _, next := range s.Dirs {
			s.dir, command.Lost = files.From(s.dir, next), command.Lost && !filepath.IsAbs(next)
		}
		if s.dir = files.Real(s.dir); command.Lost || s.Elsewhere || !files.IsDir(s.dir) {
			s.dir = ""
		} else if s.top = files.WorkTreeTop(s.dir); s.top != "" {
			s.prefix, _ = files.Below(s.top, s.dir)
		}
		if meant := s.alias(ctx); meant != nil && depth < 5 {
			steps = append(steps, stepsOf(ctx, meant, s.allow, depth+1)...)
		} else {
			steps = append(steps, s)
		}
	}
	return steps
}

// alias returns the commands that a step stands for, if its verb is one of git's aliases.
func (s step) alias(ctx context.Context) []shell.Command {
	if s.Verb == "" || s.top == "" || text.Among(s.Verb, builtIn) || unknown(s.Verb) {
		return nil
	}
	meaning, err := git.Open(s.top).Config(ctx, "--get", "alias."+s.Verb)
	debug.Dropped("looking for an alias", err)
	for _, setting := range s.Settings {
		if value, given := strings.CutPrefix(setting, "alias."+s.Verb+"="); given {
			meaning = value
		}
	}
	if meaning == "" {
		return nil
	}
	args, home := slices.Clone(s.Args), os.Getenv("HOME")
	for i, arg := range args {
		if args[i] = shell.Join(arg); unknown(arg) {
			args[i] = "$unknown"
		}
	}
	if script, isShell := strings.CutPrefix(meaning, "!"); isShell {
		return shell.Parse(script+" "+strings.Join(args, " "), s.top, home, files.IsDir)
	}
	return shell.Parse("git "+meaning+" "+strings.Join(args, " "), s.dir, home, files.IsDir)
}

// expand replaces each pattern by the files that match it now, as the shell will. Only git, rm and mv are worth it.
func expand(command shell.Command) (argv []string) {
	if !text.Among(shell.Program(command.Argv[0]), "git rm mv") || command.Lost {
		return command.Argv
	}
	for _, word := range command.Argv {
		var matches []string
		if pattern, expands := command.Globs[word]; expands && !unknown(word) && !strings.Contains(word, "@{") {
			root, rest := doublestar.SplitPattern(strings.ReplaceAll(pattern, "**", "*"))
			found, _ := doublestar.Glob(os.DirFS(files.From(command.Dir, root)), strings.TrimSuffix(rest, "/")) // a bad pattern stands for itself
			for _, match := range found {
				hidden := strings.Contains("/"+match, "/.") && !strings.Contains("/"+rest, "/.")
				if match = path.Join(root, match); !hidden && (!strings.HasSuffix(rest, "/") || files.IsDir(files.From(command.Dir, match))) {
					matches = append(matches, filepath.FromSlash(match))
				}
			}
		}
		if argv = append(argv, matches...); matches == nil {
			argv = append(argv, word)
		}
	}
	return argv
}

// runsAnother is true for a program whose own command the line does not show as a step.
func (s step) runsAnother() bool { return text.Among(s.program(), "find xargs sudo eval") }

// destroysUnnamed is true for a step that may throw work away in files that the line does not name.
func (s step) destroysUnnamed() bool {
	return s.destroys() && (s.runsAnother() || slices.ContainsFunc(s.argv, unknown))
}

// destroys reports whether a step is of a kind that may throw uncommitted work away.
func (s step) destroys() bool {
	switch s.Verb {
	case "":
		if s.runsAnother() {
			return slices.ContainsFunc(s.argv, func(word string) bool { return text.Among(word, "-delete rm mv git") || s.program() == "eval" })
		}
		return text.Among(s.program(), "rm mv unlink") || s.program() == "patch" &&
			slices.ContainsFunc(s.argv, func(word string) bool { return strings.HasPrefix(word, "-R") || word == "--reverse" })
	case "stash":
		return s.pushesStash()
	case "reset":
		return s.Has("--hard", "--har", "--merge") || slices.ContainsFunc(s.Args, unknown)
	case "restore":
		return !s.Has("--staged", "-S") || s.Has("--worktree", "-W")
	case "switch", "rm", "mv":
		return s.Has("-f", "--force", "--discard-changes")
	case "apply":
		return s.Has("-R", "--reverse")
	}
	return text.Among(s.Verb, "checkout clean checkout-index read-tree") || unknown(s.Verb) || s.Replays() && s.Has("--abort", "--skip", "--autostash")
}
