package enforced

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// launchers start the command that follows their own flags. Each has the flags that take a value.
var launchers = [][2]string{
	{"env", "-u"}, {"cross-env", ""}, {"dotenv", "-e"}, {"time", ""}, {"exec", ""}, {"nice", "-n"}, {"sudo", "-u"}, {"retry", ""}, {"corepack", ""},
	{"npx", "-p --package"}, {"pnpx", "--package"}, {"bunx", "-p --package"}, {"node", "-r --require --import"},
	{"uv run", uvValued}, {"uv tool run", uvValued}, {"uvx", uvValued}, {"pipx run", "--spec --python"},
	{"poetry run", ""}, {"pdm run", "-p"}, {"pipenv run", ""}, {"rye run", ""}, {"hatch run", ""},
	{"pixi run", "-e --environment"}, {"conda run", "-n --name -p"}, {"micromamba run", "-n --name -p"},
	{"bundle exec", ""}, {"mise exec", ""}, {"mise x", ""},
}

const uvValued = "--with -w --with-requirements --with-editable --from --group --only-group --no-group --extra --python -p --package --project --directory " +
	"--env-file --index --index-url --constraints -c --resolution --exclude-newer"

// launched returns the command that a launcher starts.
func launched(s *scope, name string, args []string) (rest []string, launches bool) {
	switch {
	case strings.Contains(name, "="), name == shell.Unknown && !slices.Contains(args[:min(len(args), 1)], "-m"):
		return args, true
	case name == "command" && len(args) > 0 && !isFlag(args[0]):
		return args, true
	case name == "timeout":
		rest = afterFlags(args, "-s -k")
		return rest[min(1, len(rest)):], true
	case name == "nix-shell":
		return []string{"sh", "-c", valueOf(args, "--run --command")}, true
	case name == "nix":
		at := slices.IndexFunc(args, func(arg string) bool { return text.Among(arg, "-c --command") })
		return args[at+1:], at >= 0
	case name == "rustup" && len(args) > 2 && args[0] == "run":
		return args[2:], true
	case strings.HasPrefix(name, "python") || name == "py" || name == shell.Unknown:
		at := slices.IndexFunc(args, func(arg string) bool { return text.Among(arg, "-m -Im") })
		return args[at+1:], at >= 0 && len(afterFlags(args[:at], "-W -X")) == 0
	}
	for _, launcher := range launchers {
		if !strings.HasPrefix(launcher[0], name) {
			continue
		}
		words, matches := strings.Fields(launcher[0]), true
		rest = args
		for _, verb := range words[1:] {
			if rest = afterFlags(rest, launcher[1]); len(rest) == 0 || rest[0] != verb {
				matches = false
				break
			}
			rest = rest[1:]
		}
		if matches && words[0] == name {
			if at := slices.Index(rest, "--"); name == "mise" && at >= 0 {
				rest = rest[at:]
			}
			rest = afterFlags(rest, launcher[1])
			s.dir = shell.Move(s.dir, valueOf(args[:len(args)-len(rest)], "--directory"))
			return rest, true
		}
	}
	return nil, false
}

// afterFlags skips leading flags and assignments, and the values of the flags in valued.
func afterFlags(args []string, valued string) []string {
	for len(args) > 0 && (isFlag(args[0]) || isAssignment(args[0])) {
		if text.Among(args[0], valued) && len(args) > 1 {
			args = args[1:]
		}
		args = args[1:]
	}
	return args
}

func isAssignment(word string) bool {
	name, _, found := strings.Cut(word, "=")
	return found && name != "" && name == strings.ToUpper(name) && !strings.ContainsAny(name, " /")
}

// valueOf is the value of the first of the flags that args have, or "".
func valueOf(args []string, flags string) string {
	for i, arg := range args {
		if name, value, joined := strings.Cut(arg, "="); joined && text.Among(name, flags) {
			return value
		} else if text.Among(name, flags) && i+1 < len(args) {
			return args[i+1]
		}
	}
	return ""
}

// goCommand is the program that the go command runs.
func goCommand(args []string) []string {
	if args = afterFlags(args, "-C"); len(args) == 0 {
		return nil
	}
	switch rest := afterFlags(args[1:], "-modfile -mod -tags -C"); args[0] {
	case "run", "tool":
		return rest
	case "fmt":
		return slices.Concat([]string{"gofmt", "-w"}, rest)
	case "vet":
		return append([]string{"go vet"}, args[1:]...)
	}
	return nil
}

// cargoCommand is the program that cargo runs.
func cargoCommand(s *scope, args []string) []string {
	if len(args) > 0 && strings.ContainsAny(args[0][:min(1, len(args[0]))], "+"+shell.Unknown) {
		args = args[1:]
	}
	if args = afterFlags(args, "--color --config -Z"); len(args) == 0 {
		return nil
	}
	if manifest := valueOf(args, "--manifest-path"); manifest != "" {
		s.dir = shell.Move(s.dir, path.Dir(manifest))
	}
	if args[0] != "fmt" {
		return append([]string{"cargo-" + args[0]}, args[1:]...)
	}
	end := slices.Index(append(slices.Clip(args), "--"), "--")
	own := slices.DeleteFunc(slices.Clone(args[:end]), func(arg string) bool { return !text.Among(arg, "--check --version --help") })
	return slices.Concat([]string{"rustfmt"}, own, args[min(end+1, len(args)):], []string{"."})
}
