package enforced

import (
	"path"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

var justfileNames = []string{"justfile", "Justfile", ".justfile"}

// just follows a call of just.
func (r *reader) just(s scope, args []string) {
	all := r.justfile(r.first(s.dir, justfileNames...))
	if len(args) == 0 {
		args = all.order[:min(1, len(all.order))]
	}
	r.runRecipes(s, all, append([]string{}, args...))
}

func (r *reader) justfile(file string) *recipes {
	return r.parsed(file, "", func(all *recipes) {
		all.expand = func(line string) string { return line }
		all.vars = map[string]string{"just_executable()": "just", "justfile_directory()": path.Dir(file), "justfile_dir()": path.Dir(file)}
		r.importJustfile(all, file, path.Dir(file), 0)
	})
}

func (r *reader) importJustfile(all *recipes, file, dir string, depth int) {
	lines := logicalLines(r.text(file))
	if r.spent += 64 + 8*len(lines); r.spent > maxSpent {
		return
	}
	for _, line := range lines {
		if name, value, assigns := strings.Cut(strings.TrimPrefix(line, "export "), ":="); assigns && name == strings.TrimLeft(name, " \t") {
			all.vars[strings.TrimSpace(name)] = justValue(all.vars, value)
		}
	}
	dir = shell.Move(dir, all.vars["set working-directory"])
	var current *recipe
	parameters, nextDir := map[string]string{}, dir
	for _, line := range lines {
		head, needs, isHeader := strings.Cut(line, ":")
		words := strings.Fields(strings.TrimPrefix(head, "@"))
		switch body := strings.TrimSpace(line); {
		case body == "":
		case line[0] == ' ' || line[0] == '\t':
			if current == nil {
				continue
			} else if strings.HasPrefix(body, "#!") && current.lines == nil {
				if current.oneShell = true; !strings.HasSuffix(text.Interpreter(body), "sh") {
					current = nil
					continue
				}
			}
			current.lines = append(current.lines, substitute(body, "{{", "}}", func(name string) string {
				if value, isParameter := parameters[name]; isParameter {
					return value
				}
				return justValue(all.vars, name)
			}))
		case strings.HasPrefix(body, "[working-directory"):
			nextDir = shell.Move(dir, strings.Trim(strings.TrimPrefix(body, "[working-directory"), `:()]'" `))
		case strings.HasPrefix(body, "import") && !isHeader && len(words) == 2 && depth < 4:
			r.importJustfile(all, shell.Move(path.Dir(file), strings.Trim(words[1], `'"`)), dir, depth+1)
		case isHeader && len(words) > 0 && !strings.HasPrefix(needs, "=") && !strings.ContainsAny(body[:1], "#["):
			needs, _, _ = strings.Cut(needs, "#")
			current, nextDir = all.add(words[0], file, nextDir), dir
			current.needs = []string{strings.NewReplacer("(", " ", ")", " ").Replace(needs)}
			parameters = justParameters(all.vars, strings.TrimPrefix(strings.TrimPrefix(head, "@"), words[0]))
		}
	}
}

// justParameters gives each parameter the value that it has when none is passed.
func justParameters(vars map[string]string, list string) map[string]string {
	values := map[string]string{}
	for _, call := range (shell.Script{Unset: func(name string) string { return name }, Output: output}).Calls(": " + list) {
		for _, parameter := range call.Argv[1:] {
			name, value, hasDefault := strings.Cut(strings.TrimLeft(parameter, "*+"), "=")
			if known, isVariable := vars[value]; isVariable {
				value = known
			} else if !hasDefault && !strings.HasPrefix(parameter, "*") {
				value = unset(name)
			}
			values[name] = value
		}
	}
	return values
}

// justValue is the value of an expression that is a string, a variable or a command in backticks.
func justValue(vars map[string]string, expression string) string {
	expression, _, _ = strings.Cut(strings.TrimSpace(expression), " #")
	switch value, set := vars[expression]; {
	case set:
		return value
	case len(expression) < 2 || strings.IndexByte("'\"`", expression[0]) < 0 || strings.IndexByte(expression[1:], expression[0]) != len(expression)-2:
		return unset(expression)
	case expression[0] == '`':
		return expression
	}
	return expression[1 : len(expression)-1]
}
