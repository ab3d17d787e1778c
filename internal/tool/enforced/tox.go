package enforced

import (
	"cmp"
	"path"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// tox reads the commands of every environment, in tox.ini, tox.toml or pyproject.toml.
func (r *reader) tox(s scope) {
	s.source = r.first(s.dir, "tox.ini", "tox.toml", "pyproject.toml")
	if path.Base(s.source) == "pyproject.toml" && !strings.Contains(r.text(s.source), "tool.tox") {
		return
	}
	config := r.data(s.source)
	if path.Base(s.source) == "pyproject.toml" {
		config = config.at("tool", "tox")
	}
	environments := table{"": config["env_run_base"]}
	for name, environment := range config.at("env") {
		environments[name] = environment
	}
	for section, environment := range config {
		if name, found := strings.CutPrefix(section, "testenv"); found {
			environments[strings.TrimPrefix(name, ":")] = environment
		}
	}
	for _, name := range environments.keys() {
		environment, own := environments.at(name), s
		own.task, own.generating = name, generates(name)
		own.dir = shell.Move(s.dir, strings.TrimSpace(r.expandTox(config, s.dir, cmp.Or(environment.text("changedir"), environment.text("change_dir")), 0)))
		expand := func(line string) string { return r.expandTox(config, s.dir, line, 0) }
		for _, line := range toxCommands(environment["commands"], expand) {
			line = strings.TrimSpace(line)
			if factors, rest, _ := strings.Cut(line, ": "); rest != "" && !strings.ContainsAny(factors, " '\"") {
				line = rest
			}
			if rest, tolerated := strings.CutPrefix(line, "-"); tolerated {
				line = rest + " || true"
			}
			r.script(own, line)
		}
	}
}

// toxCommands gives each command as a line. In TOML it is a list of words.
func toxCommands(commands any, expand func(string) string) (lines []string) {
	if block, isText := commands.(string); isText {
		return logicalLines(expand(block))
	}
	list, _ := commands.([]any)
	for _, command := range list {
		words, _ := command.([]any)
		var argv []string
		for _, word := range words {
			if replacement := asTable(word); replacement.text("replace") == "posargs" {
				argv = append(argv, texts(replacement["default"])...)
			} else if plain, isText := word.(string); !isText {
				argv = append(argv, shell.Unknown)
			} else if strings.HasPrefix(plain, "{posargs") {
				argv = append(argv, strings.Fields(expand(plain))...)
			} else {
				argv = append(argv, expand(plain))
			}
		}
		lines = append(lines, withArgs("", argv...))
	}
	return lines
}

func (r *reader) expandTox(config table, root, line string, depth int) string {
	var out strings.Builder
	for depth <= maxDepth && r.spent <= maxSpent {
		at := strings.IndexByte(line, '{')
		if r.spent += len(line) + 1; at < 0 || closing(line[at:]) == 0 {
			return out.String() + line
		}
		end := at + closing(line[at:])
		inside := line[at+1 : end]
		kind, rest, _ := strings.Cut(inside, ":")
		value := shell.Unknown
		switch section, key, isReference := strings.Cut(inside, "]"); {
		case kind == "posargs":
			value = r.expandTox(config, root, rest, depth+1)
		case kind == "env" && strings.Contains(rest, ":"):
			value = r.expandTox(config, root, rest[strings.Index(rest, ":")+1:], depth+1)
		case text.Among(kind, "toxinidir tox_root"):
			value = root
		case kind == "/":
			value = "/"
		case isReference && strings.HasPrefix(section, "["):
			value = r.expandTox(config, root, config.at(section[1:]).text(key), depth+1)
		case strings.Contains(inside, ","):
			value = "{" + inside + "}"
		}
		out.WriteString(line[:at] + value)
		line = line[end+1:]
	}
	return shell.Unknown
}
