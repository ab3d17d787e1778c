package enforced

import (
	"path"
	"strings"

	"github.com/handrail/handrail/internal/shell"
)

// nox reads each function's calls of session.run and session.chdir, as far as they are written in plain strings.
func (r *reader) nox(s scope) {
	s.source = path.Join(s.dir, "noxfile.py")
	for _, function := range strings.Split("\n"+r.text(s.source), "\ndef ")[1:] {
		own, script := s, ""
		own.task, _, _ = strings.Cut(function, "(")
		own.generating = generates(own.task)
		calls := strings.Split(function, "session.")
		for i, call := range calls[1:] {
			method, rest, _ := strings.Cut(call, "(")
			switch before := calls[i]; {
			case strings.Contains(before[strings.LastIndex(before, "\n")+1:], "#"):
			case method == "run":
				script += withArgs("", pythonArgs(rest)...) + "\n"
			case method == "chdir", method == "cd":
				script += withArgs("cd", pythonArgs(rest)...) + "\n"
			}
		}
		r.script(own, script)
	}
}

// pythonArgs reads a call's positional arguments, from after its opening bracket.
func pythonArgs(source string) (args []string) {
	for {
		source = strings.TrimLeft(source, " \t\n,")
		end := strings.IndexAny(source, ",()[")
		switch {
		case source == "*": // *session.posargs, which is empty unless a person adds some
			return args
		case strings.HasPrefix(source, "#"):
			_, source, _ = strings.Cut(source, "\n")
		case end < 0:
			return append(args, shell.Unknown)
		case source[0] == '"', source[0] == '\'':
			word, rest, _ := strings.Cut(source[1:], source[:1])
			if next := strings.TrimLeft(rest, " \t\n"); strings.Contains(word, `\`) || next == "" || next[0] != ',' && next[0] != ')' {
				return append(args, shell.Unknown)
			}
			args, source = append(args, word), rest
		case source[0] == ')', isKeyword(source[:end]):
			return args
		case source[end] == ',', source[end] == ')':
			args, source = append(args, unset(source[:end])), source[end:]
		default:
			return append(args, shell.Unknown)
		}
	}
}

func isKeyword(argument string) bool {
	name, _, assigns := strings.Cut(argument, "=")
	return assigns && !strings.ContainsAny(name, `"'`)
}
