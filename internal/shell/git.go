package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// Git is a git command line, taken apart.
type Git struct {
	Pid int
	// Dirs are the values of -C.
	Dirs []string
	// Elsewhere is set if a flag names another git directory or work tree.
	Elsewhere bool
	Verb      string
	// Flags has short flags one by one, and each flag's value, if it takes one.
	Flags    map[string]string
	Operands []string
	// Options has the flags in order, each as one word with its value.
	Options []string
	// Dashes is how many operands come before "--", or -1 if there is none.
	Dashes int
	// Settings are the values of -c, and Args all that follows the verb.
	Settings, Args []string
}

// ParseGit reads argv if it runs git.
func ParseGit(argv []string) (command Git, ok bool) {
	if len(argv) == 0 {
		return command, false
	}
	name, args := Program(argv[0]), argv[1:]
	if command.Verb, ok = strings.CutPrefix(name, "git-"); !ok && name != "git" {
		return Git{}, false
	}
	for !ok && len(args) > 0 {
		command.Elsewhere = command.Elsewhere || strings.HasPrefix(args[0], "--git-dir") || strings.HasPrefix(args[0], "--work-tree")
		switch arg := args[0]; {
		case text.Among(arg, "-C -c --git-dir --work-tree --namespace --config-env") && len(args) > 1:
			switch arg {
			case "-C":
				command.Dirs = append(command.Dirs, args[1])
			case "-c":
				command.Settings = append(command.Settings, args[1])
			}
			args = args[1:]
		case !strings.HasPrefix(arg, "-"):
			command.Verb, ok = arg, true
		}
		args = args[1:]
	}
	if !ok {
		return Git{}, false
	}
	command.readArgs(args)
	return command, ok
}

func (g *Git) readArgs(args []string) {
	valued := "--pathspec-from-file --chmod " + map[string]string{
		"commit":   "-m -F -C -c -t --message --file --reuse-message --reedit-message --template --author --date --fixup --squash --cleanup --trailer --session",
		"checkout": "-b -B --orphan --conflict",
		"switch":   "-c -C --create --force-create --orphan --conflict",
		"restore":  "-s --source --conflict",
		"stash":    "-m --message",
		"clean":    "-e --exclude",
		"apply":    "-p -C --directory --include --exclude --whitespace",
	}[g.Verb]
	g.Flags, g.Dashes, g.Args = map[string]string{}, -1, args
	for i := 0; i < len(args); i++ {
		value := func(name, attached string) string {
			if attached == "" && text.Among(name, valued) && i+1 < len(args) {
				i++
				return args[i]
			}
			return attached
		}
		switch arg := args[i]; {
		case arg == "--":
			g.Dashes, g.Operands = len(g.Operands), append(g.Operands, args[i+1:]...)
			return
		case strings.HasPrefix(arg, "--"):
			name, attached, _ := strings.Cut(arg, "=")
			g.set(name, "=", value(name, attached))
		case len(arg) > 1 && arg[0] == '-':
			for j := 1; j < len(arg); j++ {
				name := "-" + arg[j:j+1]
				if text.Among(name, valued) || g.Verb == "commit" && text.Among(name, "-S -u") {
					g.set(name, "", value(name, arg[j+1:]))
					break
				}
				g.set(name, "", "")
			}
		default:
			g.Operands = append(g.Operands, arg)
		}
	}
}

func (g *Git) set(name, joint, value string) {
	if g.Flags[name] = value; value != "" {
		name += joint + value
	}
	g.Options = append(g.Options, name)
}

// Has reports whether one of the flags was given.
func (g Git) Has(flags ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool { _, given := g.Flags[flag]; return given })
}

// Amends is true for --amend, however git lets it be shortened.
func (g Git) Amends() bool { return g.Has("--amend", "--amen", "--ame", "--am") }

// Continues is true for --continue, however git lets it be shortened.
func (g Git) Continues() bool {
	return g.Has("--continue", "--continu", "--contin", "--conti", "--cont", "--con")
}

// Stages is true for the verbs with which someone chooses to stage.
func (g Git) Stages() bool { return text.Among(g.Verb, "add stage rm mv") }

// Reverts is true for the verbs that may put a file back as HEAD has it.
func (g Git) Reverts() bool { return text.Among(g.Verb, "checkout restore reset switch revert") }

// Replays is true for the verbs that make commits of their own.
func (g Git) Replays() bool { return text.Among(g.Verb, "rebase cherry-pick revert merge pull am") }

// Program is the name of the program that a word runs, on any system.
func Program(word string) string {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	return strings.TrimPrefix(strings.TrimSuffix(strings.TrimSuffix(name, ".exe"), ".js"), "-")
}

// DescribesCommit reports whether one of git commit's Options is about the message, the author,
// the signature or the hooks, and leaves alone what is committed.
func DescribesCommit(option string) bool {
	name, _, _ := strings.Cut(option, "=")
	if !strings.HasPrefix(name, "--") {
		name = name[:min(2, len(name))]
	}
	return text.Among(name, "-m --message -F --file -C --reuse-message -c --reedit-message -t --template -e --edit --no-edit --fixup --squash "+
		"--cleanup --trailer --allow-empty-message --author --reset-author --date -s --signoff --no-signoff -S --gpg-sign --no-gpg-sign "+
		"-q --quiet -v --verbose --status --no-status -n --no-verify --verify")
}
