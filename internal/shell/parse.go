package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/text"
)

// Unknown stands in a word for a part that only running the line could tell.
const Unknown = "\x00"

// maxLine bounds the tree that the parser builds before it can be measured.
const maxLine = 1 << 20

// Command is one simple command of a line.
type Command struct {
	// Dir is where it runs, after any cd before it.
	Dir string
	// Lost is set after a cd that could not be followed. Dir is then the last one known.
	Lost bool
	// Env holds its own assignments, and those exported earlier.
	Env  []string
	Argv []string
	// Redirects are the files that it reads or writes through < and >, or loops over.
	Redirects []string

	// Stdin is its here-document.
	Stdin string
	// Globs has the doublestar pattern of each word that the shell expands to file names.
	Globs map[string]string

	// writes is set if Redirects are written.
	writes bool
	// followed is set if it is a shell whose script's commands come next.
	followed bool
}

// Parse lists a line's commands in order, as if started in dir. It runs
// nothing. A cd counts if isDir agrees; a line that does not parse, or is past
// the limits of size or nesting, has no commands.
func Parse(line, dir, home string, isDir func(string) bool) []Command {
	p := parser{home: home, isDir: isDir, globs: map[string]string{}}
	p.script(line, Command{Dir: dir}, 0)
	return p.commands
}

type parser struct {
	home     string
	isDir    func(string) bool
	commands []Command
	// globs has the pattern of each word that the shell expands to file names.
	globs map[string]string
	// values are the words that loops and assignments give to variables.
	values []Command
	// partial is set if the line may run commands that are not listed.
	partial bool
}

func (p *parser) script(line string, scope Command, depth int) {
	if len(line) > maxLine || depth >= 4 {
		p.partial = true
		return
	}
	if file, err := syntax.NewParser().Parse(strings.NewReader(line), ""); err == nil && withinLimits(file) {
		p.statements(file.Stmts, scope, depth)
	} else {
		p.partial = true
	}
}

// withinLimits measures the tree, in which each link of a chain of && or | is a level.
func withinLimits(file *syntax.File) bool {
	levels, parts, within := []int{0}, 0, true
	syntax.Walk(file, func(node syntax.Node) bool {
		level := levels[len(levels)-1]
		switch node.(type) {
		case nil:
			levels = levels[:len(levels)-1]
			return true
		case *syntax.Stmt, *syntax.Word, *syntax.Assign:
			parts++
		case *syntax.File, *syntax.CallExpr, *syntax.Lit:
		default:
			level++
		}
		if within = within && level <= input.MaxDepth && parts <= input.MaxParts; within {
			levels = append(levels, level)
		}
		return within
	})
	return within
}

// statements takes its scope by value, as a subshell does.
func (p *parser) statements(list []*syntax.Stmt, scope Command, depth int) {
	for _, statement := range list {
		syntax.Walk(statement, func(node syntax.Node) bool {
			switch node := node.(type) {
			case *syntax.Subshell:
				p.statements(node.Stmts, scope, depth)
				return false
			case *syntax.CmdSubst:
				p.statements(node.Stmts, scope, depth)
				return false
			case *syntax.FuncDecl:
				p.partial = true
				return false
			case *syntax.DeclClause:
				scope.Env = assignments(scope.Env, node.Args)
			case *syntax.Redirect:
				if node.Hdoc == nil && node.Op != syntax.WordHdoc {
					redirect := p.mention(node.Word, scope)
					redirect.writes = writesFile(node.Op, redirect.Redirects[0])
					p.commands = append(p.commands, redirect)
				}
			case *syntax.WordIter:
				for _, item := range node.Items {
					p.commands, p.values = append(p.commands, p.mention(item, scope)), append(p.values, p.mention(item, scope))
				}
			case *syntax.Assign:
				if node.Value != nil {
					p.values = append(p.values, p.mention(node.Value, scope))
				}
			case *syntax.Stmt:
				if call, ok := node.Cmd.(*syntax.CallExpr); ok {
					p.call(call, hereDocument(node), &scope, depth)
				}
			}
			return true
		})
	}
}

func (p *parser) mention(word *syntax.Word, scope Command) Command {
	return Command{Dir: scope.Dir, Lost: scope.Lost, Redirects: []string{p.word(word)}}
}

func writesFile(op syntax.RedirOperator, target string) bool {
	if op == syntax.DplOut && strings.Trim(target, "0123456789-") == "" || text.Among(target, "/dev/null /dev/stdout /dev/stderr /dev/tty") {
		return false
	}
	return strings.Contains(op.String(), ">")
}

func hereDocument(statement *syntax.Stmt) (body string) {
	for _, redirect := range statement.Redirs {
		if redirect.Hdoc != nil {
			body = literal(redirect.Hdoc.Parts, true)
		} else if redirect.Op == syntax.WordHdoc {
			body = literal(redirect.Word.Parts, false)
		}
	}
	return body
}

// word is a word's text. It notes the pattern, if the word is one.
func (p *parser) word(word *syntax.Word) string {
	var pattern strings.Builder
	expands := false
	for _, part := range word.Parts {
		if bare, ok := part.(*syntax.Lit); ok {
			expands = expands || strings.ContainsAny(bare.Value, "*?[{")
			pattern.WriteString(bare.Value)
		} else {
			pattern.WriteString(escapeGlob(literal([]syntax.WordPart{part}, false)))
		}
	}
	plain, glob := literal(word.Parts, false), pattern.String()
	if strings.HasPrefix(word.Lit(), "~/") {
		plain, glob = p.home+plain[1:], escapeGlob(filepath.ToSlash(p.home))+glob[1:]
	}
	if expands && plain != "{}" {
		p.globs[plain] = glob
	}
	return plain
}

func (p *parser) call(node *syntax.CallExpr, stdin string, scope *Command, depth int) {
	command := Command{Dir: scope.Dir, Lost: scope.Lost, Env: assignments(scope.Env, node.Assigns), Stdin: stdin, Globs: p.globs}
	for i, word := range node.Args {
		text := p.word(word)
		switch {
		case command.Argv != nil:
		// A wrapper, or one of its flags or numbers.
		case text == "" || i > 0 && strings.ContainsAny(text[:1], "-0123456789") || slices.Contains([]string{"env", "command", "exec", "timeout", "nice", "nohup"}, text):
			continue
		case strings.Contains(text, "="):
			command.Env = append(command.Env, text)
			continue
		}
		command.Argv = append(command.Argv, text)
	}
	if command.Argv == nil {
		return
	}
	p.commands = append(p.commands, command)
	switch name, last := path.Base(command.Argv[0]), command.Argv[len(command.Argv)-1]; {
	case name == "cd" || name == "pushd":
		known := len(command.Argv) > 1 && (!scope.Lost || filepath.IsAbs(last))
		if !filepath.IsAbs(last) {
			last = filepath.Join(scope.Dir, last)
		}
		if scope.Lost = !known || !p.isDir(last); !scope.Lost {
			scope.Dir = filepath.Clean(last)
		}
	case name == "popd":
		scope.Lost = true
	case isShell(name) && len(command.Argv) > 1 && text.Among(command.Argv[1], "-n -nc"): // it only parses
	case strings.HasSuffix(name, "sh") && len(command.Argv) > 2 && strings.HasSuffix(command.Argv[len(command.Argv)-2], "c"):
		p.commands[len(p.commands)-1].followed = isShell(name) && strings.HasPrefix(command.Argv[1], "-")
		p.script(last, command, depth+1)
	case isShell(name) && stdin != "" && (len(command.Argv) == 1 || len(command.Argv) == 2 && strings.HasPrefix(last, "-")):
		p.commands[len(p.commands)-1].followed = true
		p.script(stdin, command, depth+1)
	}
}

func isShell(name string) bool { return text.Among(name, "sh bash zsh dash ksh") }

func assignments(env []string, assigns []*syntax.Assign) []string {
	env = env[:len(env):len(env)]
	for _, assign := range assigns {
		if assign.Name != nil && assign.Value != nil {
			env = append(env, assign.Name.Value+"="+literal(assign.Value.Parts, false))
		}
	}
	return env
}

// literal is a word without its quoting.
func literal(parts []syntax.WordPart, quoted bool) string {
	var word strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			for i := 0; i < len(part.Value); i++ {
				if part.Value[i] == '\\' && i+1 < len(part.Value) && (!quoted || strings.IndexByte("\"\\$`", part.Value[i+1]) >= 0) {
					i++
				}
				word.WriteByte(part.Value[i])
			}
		case *syntax.SglQuoted:
			word.WriteString(part.Value)
		case *syntax.DblQuoted:
			word.WriteString(literal(part.Parts, true))
		default:
			word.WriteString(Unknown)
		}
	}
	return word.String()
}

// Paths guesses at what the command touches: each word that could be a path,
// made absolute, and cut back to its directory at a pattern or an unknown part.
func (c Command) Paths() (paths []string) {
	words := c.Redirects
	if len(c.Argv) > 0 && c.Argv[0] != "echo" && c.Argv[0] != "printf" {
		words = c.Argv
	}
	// In "go test" or "npm run build", a bare word is no directory.
	hasVerbs := len(c.Argv) > 0 && slices.Contains(strings.Fields("go git npm npx pnpm yarn bun deno cargo make just uv docker gh"), c.Argv[0])
	for i, word := range words {
		if !strings.Contains(word, "/") && (hasVerbs && words[max(i-1, 0)] != "-C" || i == 0 && c.Argv != nil) {
			continue
		}
		if strings.HasPrefix(word, "-") {
			_, word, _ = strings.Cut(word, "=")
		}
		if at := strings.IndexAny(word, "*?{"+Unknown); at >= 0 {
			word = word[:strings.LastIndex(word[:at], "/")+1]
		}
		word, _, _ = strings.Cut(word, ":") // as in file:line and file::test
		if word != "" && !filepath.IsAbs(word) {
			word = filepath.Join(c.Dir, word)
		}
		if word != "" {
			paths = append(paths, filepath.Clean(word))
		}
	}
	return paths
}
