package enforced

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool/fileset"
)

// output is what commands would print, where they list files or name a place.
func output(calls []shell.Call) string {
	if len(calls) == 0 {
		return shell.Unknown
	}
	last := calls[len(calls)-1]
	if len(last.Fed) > 0 {
		last = last.Fed[0]
	}
	switch argv := last.Argv; {
	case argv[0] == "pwd":
		return last.Dir
	case argv[0] == "dirname":
		return path.Dir(argv[len(argv)-1])
	case text.Among(argv[0], "which command realpath readlink"):
		return argv[len(argv)-1]
	case slices.Contains(argv, "--show-toplevel"):
		return top
	}
	if listed := listing(last.Argv); listed != nil {
		return strings.Join(listed, " ")
	}
	return shell.Unknown
}

// listing gives the files that a command lists, as operands. It is nil for any other command.
func listing(argv []string) (operands []string) {
	switch name, args := argv[0], argv[1:]; {
	case name == "find":
		return found(args)
	case name == "ls":
		operands = afterFlags(args, "")
	case name == "git" && slices.Contains(args, "ls-files"):
		operands = pathspecs(afterFlags(args[slices.Index(args, "ls-files")+1:], "-x --exclude"))
	case name == "git" && slices.ContainsFunc(args, func(arg string) bool { return text.Among(arg, "diff grep ls-tree") }):
		if at := slices.Index(args, "--"); at >= 0 {
			operands = pathspecs(args[at+1:])
		}
	case text.Among(name, "go shfmt fd rg grep") && slices.ContainsFunc(args, func(arg string) bool { return text.Among(arg, "list -f -e -l -rl --files") }):
	default:
		return nil
	}
	if len(operands) == 0 {
		return []string{somewhere}
	}
	return operands
}

func pathspecs(specs []string) (operands []string) {
	for _, spec := range specs {
		mark := ""
		for _, magic := range []string{":!:", ":!", ":^", ":(exclude)"} {
			if rest, negated := strings.CutPrefix(spec, magic); negated {
				mark, spec = "!", rest
			}
		}
		for _, glob := range fileset.Spanning([]string{spec}) {
			operands = append(operands, mark+glob)
		}
	}
	return operands
}

// found gives what find would list, going by names and paths alone.
func found(args []string) (operands []string) {
	var roots, names []string
	for len(args) > 0 && !isFlag(args[0]) && !text.Among(args[0], "( !") {
		roots, args = append(roots, args[0]), args[1:]
	}
	levels := "**"
	if valueOf(args, "-maxdepth") == "1" {
		levels = ""
	}
	for i := 0; i+1 < len(args) && !strings.HasPrefix(args[i], "-exec"); i++ {
		negated := i > 0 && text.Among(args[i-1], "-not !") || slices.Contains(args[i:], "-prune")
		switch value := args[i+1]; {
		case text.Among(args[i], "-name -iname") && negated:
			operands = append(operands, "!**/"+value)
		case text.Among(args[i], "-name -iname"):
			names = append(names, value)
		case text.Among(args[i], "-path -ipath -wholename") && negated:
			operands = append(operands, pathspecs([]string{":!" + strings.TrimPrefix(value, "./")})...)
		}
	}
	if names == nil {
		names = []string{"*"}
	}
	if roots == nil {
		roots = []string{"."}
	}
	for _, root := range roots {
		for _, name := range names {
			operands = append(operands, path.Join(root, levels, name))
		}
	}
	return operands
}

func findExec(args []string) []string {
	at := slices.Index(args, "-exec")
	if at < 0 {
		return nil
	}
	command := args[at+1:]
	if end := slices.IndexFunc(command, func(word string) bool { return text.Among(word, "; +") }); end >= 0 {
		command = command[:end]
	}
	return withOperands(command, "{}", found(args))
}

func xargs(args []string, fed []shell.Call) []string {
	var operands []string
	if len(fed) > 0 {
		operands = listing(fed[0].Argv)
	}
	if operands == nil {
		operands = []string{somewhere}
	}
	command := afterFlags(args, "-I -n -P -L -d -a -s")
	return withOperands(command, valueOf(args[:len(args)-len(command)], "-I"), operands)
}

func withOperands(command []string, placeholder string, operands []string) []string {
	if len(command) == 0 {
		return nil
	}
	return append(slices.DeleteFunc(slices.Clone(command), func(word string) bool { return word == placeholder || word == "{}" }), operands...)
}

// narrowed applies the greps in a pipe of file names.
func narrowed(set fileset.Set, fed []shell.Call) fileset.Set {
	for _, call := range fed[min(1, len(fed)):] {
		rest := afterFlags(call.Argv[1:], "")
		if !text.Among(call.Argv[0], "grep egrep") || len(rest) != 1 || strings.Contains(rest[0], shell.Unknown) {
			continue
		}
		pattern := fileset.Pattern{Regexp: strings.NewReplacer(`\|`, "|", `\(`, "(", `\)`, ")", `^\./`, "^", "^./", "^").Replace(rest[0])}
		if slices.ContainsFunc(call.Argv, func(word string) bool { return isFlag(word) && strings.Contains(word, "v") }) {
			set.Except = append(slices.Clip(set.Except), pattern)
		} else {
			set.Only = append(slices.Clip(set.Only), pattern)
		}
	}
	return set
}
