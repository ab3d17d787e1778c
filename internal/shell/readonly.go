package shell

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// readers write no file, whatever their arguments.
const readers = ": [ basename break cat cd cmp column comm continue cut date df diff dirname du echo egrep exit expr false fgrep fold grep head hexdump " +
	"id jq ls md5sum nl nproc od paste pgrep popd printenv printf ps pushd pwd read readlink realpath rev seq set sha1sum sha256sum shasum " +
	"sleep stat strings tac tail test tr true type uname unset wait wc which whoami"

// onlyReads reports whether a command, as far as its words are known, writes
// no file. It is not sure if an unknown word could change that.
func onlyReads(argv []string) (reads, sure bool) {
	dir, name := path.Split(argv[0])
	if dir != "" && !text.Among(dir, "/bin/ /usr/bin/") || strings.Contains(name, " ") {
		return false, true
	}
	if text.Among(name, readers) {
		return true, true
	}
	args := argv[1:]
	flags, operands := Split(args)
	switch name {
	case "rg":
		reads = !HasFlag(flags, "", "--pre")
	case "fd":
		reads = !HasFlag(flags, "xX", "--exec")
	case "sort", "tree":
		reads = !HasFlag(flags, "o", "--o")
	case "file":
		reads = !HasFlag(flags, "C", "--compile")
	case "uniq", "xxd":
		reads = len(operands) < 2
	case "find":
		reads = !slices.ContainsFunc(args, func(arg string) bool {
			return text.Among(arg, "-delete -exec -execdir -ok -okdir -fls -fprint -fprint0 -fprintf")
		})
	case "sed":
		scripts, _ := sedScripts(args)
		reads = !HasFlag(flags, "iIf", "--i", "--file") && !slices.ContainsFunc(scripts, sedMayWrite)
	case "awk", "gawk":
		program := strings.Join(operands, " ")
		_, printed, _ := strings.Cut(program, "print")
		reads = !slices.ContainsFunc(flags, func(flag string) bool { return flag[1] != 'F' && flag[1] != 'v' }) &&
			!strings.Contains(printed, ">") && !strings.Contains(program, "system") && !strings.Contains(strings.ReplaceAll(program, "||", ""), "|")
	case "xargs":
		reads = len(operands) > 0 && text.Among(operands[0], readers)
	case "handrail", "handoff-guard":
		reads = len(args) > 0 && text.Among(args[0], "status diff --version --help")
	}
	return reads, !slices.ContainsFunc(args, unknown)
}

// launchers run the program that a later word names.
const launchers = "uv uvx poetry pipenv pdm hatch npx npm pnpm yarn bunx bundle"

// runsTests reports whether a command runs tests or checks types. It only reads the files
// that it is given, and takes long enough for a person to save one of them.
func runsTests(argv []string) bool {
	for _, word := range argv {
		name := path.Base(word)
		if text.Among(name, "test --test unittest pytest jest vitest mocha rspec phpunit mypy pyright tsc") {
			return true
		} else if !interprets(word) && !text.Among(name, launchers+" go cargo run exec -m") {
			break
		}
	}
	return false
}

// sedScripts parts sed's scripts from its files.
func sedScripts(args []string) (scripts, files []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case strings.HasPrefix(arg, "--expression="):
			scripts = append(scripts, strings.TrimPrefix(arg, "--expression="))
		case strings.HasPrefix(arg, "-"):
			_, attached, found := strings.Cut(arg, "e")
			if found && arg[1] != '-' && attached != "" {
				scripts = append(scripts, attached)
			} else if (found && arg[1] != '-' || arg == "--expression") && i+1 < len(args) {
				i++
				scripts = append(scripts, args[i])
			}
		case arg != "": // as in BSD's -i ''
			files = append(files, arg)
		}
	}
	if scripts == nil && files != nil && !HasFlag(args, "", "--file") && !slices.Contains(args, "-f") {
		return files[:1], files[1:]
	}
	return scripts, files
}

// sedMayWrite is false for a script of addresses, substitutions and commands that only print.
func sedMayWrite(script string) bool {
	for i := 0; i < len(script); i++ {
		ends := 0
		switch c := script[i]; {
		case c == '/':
			ends = 1
		case (c == 's' || c == 'y') && i+1 < len(script):
			i, ends = i+1, 2
		case strings.IndexByte("0123456789,$~+!;{} \n=pPdDqQnNgGhHxlI"+Unknown, c) < 0:
			return true
		}
		for delimiter := script[i]; ends > 0; {
			if i++; i >= len(script) {
				return true
			} else if script[i] == '\\' {
				i++
			} else if script[i] == delimiter {
				ends--
			}
		}
	}
	return false
}

// OnlyReads is true for a command that surely changes nothing.
func (g Git) OnlyReads() bool {
	first := append(g.Operands[:len(g.Operands):len(g.Operands)], "")[0]
	switch g.Verb {
	case "stash", "worktree":
		return text.Among(first, "list show")
	case "branch", "tag":
		return first == "" || g.Has("--list", "-l", "--contains", "--merged")
	case "remote":
		return first == "" || text.Among(first, "show get-url")
	case "config":
		return g.Has("--get", "--get-all", "--get-regexp", "--list", "-l") || text.Among(first, "get list")
	case "clean":
		return g.Has("-n", "--dry-run")
	case "submodule":
		return first == "status"
	}
	return !g.Has("--output") && text.Among(g.Verb, "status diff log show blame grep shortlog describe reflog rev-parse rev-list ls-files ls-tree "+
		"ls-remote cat-file merge-base name-rev for-each-ref show-ref diff-tree diff-index diff-files check-ignore check-attr range-diff cherry version")
}
