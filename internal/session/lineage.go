package session

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// Ancestor is one ancestor.
type Ancestor struct {
	Pid, Parent int
	// Start tells this process from a later one with the same pid.
	Start    string
	Argv     []string
	Terminal bool
}

// Name is the program's name; for an interpreter, that of its script or module.
func (p Ancestor) Name() string {
	if len(p.Argv) == 0 {
		return ""
	}
	name := shell.Program(p.Argv[0])
	if name == "node" || name == "bun" || strings.HasPrefix(name, "python") {
		for _, arg := range p.Argv[1:] {
			if arg = strings.TrimPrefix(arg, "-m"); arg == "-c" || arg == "-e" {
				break
			} else if arg != "" && arg[0] != '-' {
				return shell.Program(arg)
			}
		}
	}
	// npm rewrites its command line into one string.
	name, _, _ = strings.Cut(name, " ")
	return name
}

const (
	shells   = "sh bash zsh dash ksh ash fish csh tcsh busybox cmd pwsh powershell"
	wrappers = "env timeout nice ionice nohup setsid stdbuf sudo doas su time xargs flock make just direnv mise uv uvx npx npm pnpm yarn " +
		"bwrap sandbox-exec codex-linux-sandbox git pre-commit pre_commit prek lefthook husky lint-staged " +
		"handrail handoff-guard format-and-lint deliver-leaf"
	inits = "init systemd launchd tini docker-init dumb-init"
)

// Gits returns the git commands above us, nearest first.
func Gits() (commands []shell.Git) {
	for _, p := range Ancestors() {
		if command, ok := shell.ParseGit(p.Argv); ok {
			command.Pid = p.Pid
			commands = append(commands, command)
		}
	}
	return commands
}

// owner picks, from a chain that starts at our parent, the first process that
// is not just passing a command on.
func owner(chain []Ancestor) Ancestor {
	for i, p := range chain {
		name := p.Name()
		subshell := i+1 < len(chain) && slices.Equal(p.Argv, chain[i+1].Argv)
		switch {
		case text.Among(name, wrappers), strings.HasPrefix(name, "git-"), text.Among(name, shells) && (subshell || !p.interactive()):
		case text.Among(name, inits) && i > 0:
			// A detached script has nothing above it that ever ends.
			return chain[i-1]
		default:
			return p
		}
	}
	if len(chain) == 0 {
		return Ancestor{}
	}
	return chain[len(chain)-1]
}

// interactive tells a terminal's own shell from one that runs a command or script.
func (p Ancestor) interactive() bool {
	asked := false
	for i := 1; i < len(p.Argv); i++ {
		switch arg := p.Argv[i]; {
		case arg == "--rcfile" || arg == "--init-file" || arg == "-o":
			i++
		case strings.HasPrefix(arg, "--"):
		case !strings.HasPrefix(arg, "-") || strings.Contains(arg, "c"):
			return false
		default:
			asked = asked || strings.Contains(arg, "i")
		}
	}
	return asked || p.Terminal
}
