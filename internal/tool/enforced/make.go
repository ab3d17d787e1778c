package enforced

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

var makefileNames = []string{"GNUmakefile", "makefile", "Makefile"}

// make follows a call of make.
func (r *reader) make(s scope, args []string) {
	dir, names := shell.Move(s.dir, valueOf(args, "-C --directory")), makefileNames
	if file := valueOf(args, "-f --file"); file != "" {
		names = []string{file}
	}
	all := r.makefile(r.first(dir, names...), dir)
	var targets []string
	for rest := args; len(rest) > 0; rest = rest[1:] {
		if rest = afterFlags(rest, "-C --directory -f --file"); len(rest) == 0 {
			break
		} else if rest[0] != handed {
			targets = append(targets, rest[0])
		}
	}
	if targets == nil {
		targets = append([]string{}, all.order[:min(1, len(all.order))]...)
	}
	r.runRecipes(s, all, targets)
}

// makefile reads the file as make would in dir.
func (r *reader) makefile(file, dir string) *recipes {
	return r.parsed(file, dir, func(all *recipes) {
		all.vars["MAKE"], all.vars["CURDIR"], all.vars["PWD"] = "make", dir, dir
		all.vars["ARGS"] = "" // by custom, what the caller adds
		all.expand = func(line string) string { return r.expandMake(all.vars, line, 0) }
		r.includeMakefile(all, file, dir, 0)
		for _, one := range all.byName {
			_, one.oneShell = all.vars[".ONESHELL"]
		}
	})
}

func (r *reader) includeMakefile(all *recipes, file, dir string, depth int) {
	var current []*recipe
	conditions, lines := 0, logicalLines(r.text(file))
	r.spent += 64 + 8*len(lines)
	for i := 0; i < len(lines) && r.spent <= maxSpent; i++ {
		if strings.HasPrefix(lines[i], "\t") && current != nil {
			for _, one := range current {
				one.lines = append(one.lines, lines[i])
			}
			continue
		}
		line, _, _ := strings.Cut(lines[i], "#")
		line = strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(line), "export "), "override ")
		word, rest, _ := strings.Cut(line, " ")
		left, right, assigns := strings.Cut(line, "=")
		switch name := strings.TrimRight(left, ":?+! \t"); {
		case text.Among(word, "ifeq ifneq ifdef ifndef"):
			conditions++
		case word == "endif":
			conditions--
		case word == "define":
			length := slices.IndexFunc(lines[i:], func(line string) bool { return strings.TrimSpace(line) == "endef" })
			all.vars[strings.Trim(rest, " :=")] = strings.Join(lines[i+1:i+max(length, 1)], "\n")
			i += max(length, 0)
		case text.Among(word, "include -include sinclude") && depth < 4:
			for pattern := range strings.FieldsSeq(all.expand(rest)) {
				for _, included := range r.glob(dir, strings.TrimPrefix(pattern, dir+"/")) {
					r.includeMakefile(all, included, dir, depth+1)
				}
			}
		case assigns && !strings.ContainsAny(name, ": "):
			assignMake(all, name, strings.TrimSpace(left[len(name):]), strings.TrimSpace(right), conditions > 0)
			current = nil
		case strings.Contains(line, ":"):
			current = addTargets(all, line, file, dir)
		}
	}
}

func assignMake(all *recipes, name, operator, value string, conditional bool) {
	old, set := all.vars[name]
	switch operator {
	case "?":
		if set && name != "ARGS" {
			return
		}
	case "+":
		value = old + " " + value
	case "!":
		value = "$(shell " + value + ")"
	case ":", "::":
		value = strings.ReplaceAll(value, "$("+name+")", old)
	}
	// What a branch changes, or which flags it adds, depends on the run.
	if conditional && value != old && (set || strings.HasPrefix(strings.TrimSpace(value), "-")) || len(value) > 64<<10 {
		value = shell.Unknown
	}
	all.vars[name] = value
}

func addTargets(all *recipes, line, file, dir string) (added []*recipe) {
	targets, rest, _ := strings.Cut(line, ":")
	needs, command, _ := strings.Cut(strings.TrimPrefix(rest, ":"), ";")
	if name, _, assigns := strings.Cut(needs, "="); assigns {
		// A variable of one target's own is not told apart from the file's.
		all.vars[strings.TrimPrefix(strings.Trim(name, " \t:?+"), "export ")] = shell.Unknown
		return nil
	}
	added = []*recipe{}
	for name := range strings.FieldsSeq(all.expand(targets)) {
		if name == ".ONESHELL" {
			all.vars[name] = ""
		} else if name[0] != '.' || name != strings.ToUpper(name) {
			one := all.add(name, file, dir)
			one.needs, one.lines = append(one.needs, needs), append(one.lines, command)
			added = append(added, one)
		}
	}
	return added
}

// expandMake turns a line of a Makefile into shell text.
func (r *reader) expandMake(vars map[string]string, line string, depth int) string {
	var out strings.Builder
	for depth <= maxDepth && r.spent <= maxSpent {
		before, rest, _ := strings.Cut(line, "$")
		out.WriteString(before)
		if r.spent += len(before) + 1; rest == "" {
			return out.String()
		}
		end := closing(rest)
		reference := rest[:1]
		if end > 0 {
			reference = rest[1:end]
		}
		line = rest[end+1:]
		function, argument, _ := strings.Cut(reference, " ")
		switch value, set := vars[reference]; {
		case reference == "$":
			out.WriteString("$")
		case set && value != shell.Unknown:
			out.WriteString(r.expandMake(vars, value, depth+1))
		case function == "shell":
			out.WriteString("$(" + r.expandMake(vars, argument, depth+1) + ")")
		case text.Among(function, "wildcard sort strip"):
			out.WriteString(r.expandMake(vars, argument, depth+1))
		case text.Among(function, "abspath realpath"):
			out.WriteString(path.Clean(shell.Move(vars["CURDIR"], r.expandMake(vars, argument, depth+1))))
		case text.Among(function, "@ < ^ ? * filter filter-out patsubst addprefix addsuffix dir"):
			out.WriteString(somewhere)
		default:
			out.WriteString(unset(function))
		}
	}
	return shell.Unknown
}

// closing finds the bracket that ends the one at the start of s. It is 0 if there is none.
func closing(s string) int {
	kind, open := strings.IndexByte("({", s[0]), 0
	for i := 0; i < len(s) && kind >= 0; i++ {
		switch s[i] {
		case s[0]:
			open++
		case ")}"[kind]:
			if open--; open == 0 {
				return i
			}
		}
	}
	return 0
}
