package enforced

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool/fileset"
	"github.com/handrail/handrail/internal/tool/precommit"
)

// Tasks call each other, so reading stops at a depth, and after so many bytes of scripts.
const maxDepth, maxSpent = 24, 4 << 20

// scope is what a script's commands inherit.
type scope struct {
	source, task, dir   string
	vars                map[string]string
	rank                Rank
	files               fileset.Set
	hook                *precommit.Hook
	generating, follows bool
	depth               int
}

// enter steps into a task, and reports whether it is yet to be read in this way.
func (r *reader) enter(s *scope, file, task string, args []string) bool {
	s.source, s.task, s.generating = file, task, s.generating || generates(task)
	key := fmt.Sprint(file, task, s.dir, args, s.rank, s.files, s.hook, s.generating)
	first := !r.visited[key]
	r.visited[key] = true
	return first
}

// script reads shell text, whose args start with $0. It reports whether what comes next follows another program.
func (r *reader) script(s scope, source string, args ...string) (follows bool) {
	if r.spent += len(source) + 64; r.spent > maxSpent || s.depth > maxDepth {
		if r.spent > maxSpent && !r.cutShort {
			r.cutShort, r.commands = true, append(r.commands, &Command{Source: relative(s.source), Unreadable: "with the tasks that they call, they are past the limit of 4 MiB"})
		}
		return false
	}
	s.depth++
	for _, call := range (shell.Script{Dir: s.dir, Vars: s.vars, Args: args, Unset: unset, Output: output}).Calls(source) {
		own, before := s, len(r.commands)
		if own.dir, own.vars = call.Dir, call.Vars; call.Tolerated {
			own.rank = min(own.rank, Lenient)
		}
		r.call(own, call)
		s.follows = s.follows || len(r.commands) == before && !text.Among(call.Argv[0], "set echo printf")
	}
	return s.follows
}

// withArgs adds arguments to a script's last command.
func withArgs(script string, args ...string) string {
	script = strings.TrimSpace(script)
	for _, arg := range args {
		script += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
	}
	return script
}

// call takes launchers off a command until a checker is left, or a task to follow.
func (r *reader) call(s scope, call shell.Call) {
	for argv := call.Argv; len(argv) > 0; {
		name, args := programName(argv[0]), argv[1:]
		rest, launches := launched(&s, name, args)
		switch {
		case launches:
			argv = rest
		case name == "xargs":
			argv, s.files = xargs(args, call.Fed), narrowed(s.files, call.Fed)
			call.Fed = nil
		case name == "find":
			argv = findExec(args)
		case name == "go":
			argv = goCommand(args)
		case name == "cargo":
			argv = cargoCommand(&s, args)
		case text.Among(name, "npm pnpm yarn bun"):
			argv = r.packageManager(&s, name, args)
		case r.knows(name):
			if call.Input != "" {
				args = append(slices.Clone(args), call.Input)
			}
			if call.Fed == nil { // otherwise it reads another program's output
				r.record(s, name, args)
			}
			return
		default:
			r.task(s, argv)
			return
		}
	}
}

// task follows a command that runs scripts of the repository's own.
func (r *reader) task(s scope, argv []string) {
	switch name, args := programName(argv[0]), argv[1:]; {
	case text.Among(name, "make gmake"):
		r.make(s, args)
	case name == "just":
		r.just(s, args)
	case text.Among(name, "run-s run-p npm-run-all npm-run-all2 concurrently conc"):
		for _, arg := range slices.DeleteFunc(slices.Clone(args), isFlag) {
			if manager, script, short := strings.Cut(arg, ":"); short && text.Among(manager, "npm pnpm yarn bun") {
				r.packageScripts(s, script, nil)
			} else if words := strings.Fields(arg); !strings.HasPrefix(name, "conc") && len(words) > 0 {
				r.packageScripts(s, words[0], words[1:])
			} else {
				r.script(s, arg)
			}
		}
	case text.Among(name, "sh bash zsh dash"):
		rest := afterFlags(args, "-o -eo -euo -euxo")
		if flags := args[:len(args)-len(rest)]; len(rest) > 0 && len(flags) > 0 && strings.HasSuffix(flags[len(flags)-1], "c") {
			r.script(s, rest[0], rest[1:]...)
		} else if len(rest) > 0 {
			r.scriptFile(s, rest)
		}
	case strings.Contains(argv[0], "/") && !strings.Contains(argv[0], "node_modules/"):
		r.scriptFile(s, argv)
	}
}

func (r *reader) scriptFile(s scope, argv []string) {
	file := shell.Move(s.dir, argv[0])
	if ext := path.Ext(file); ext != "" && !text.Among(ext, ".sh .bash") || r.look(file).size > 64<<10 {
		return
	}
	source := r.text(file)
	if (path.Ext(file) != "" || strings.HasSuffix(text.Interpreter(source), "sh")) && r.enter(&s, file, path.Base(file), argv) {
		r.script(s, source, append([]string{file}, argv[1:]...)...)
	}
}

func (r *reader) knows(program string) bool {
	return slices.Contains(r.programs, program) || IsChecker(program)
}

func (r *reader) record(s scope, program string, args []string) {
	if relative(s.dir) == "" {
		return
	}
	if options := s.vars[optionsVariable(program)]; options != "" {
		args = append(strings.Fields(options), args...)
	}
	r.commands = append(r.commands, &Command{
		Source: relative(s.source), Task: s.task, Dir: relative(s.dir), Program: program, Args: args,
		Rank: s.rank, Files: s.files, Hook: s.hook, Generating: s.generating, Follows: s.follows,
	})
}

// unset stands in for a variable that has no known value. Its name may show that it holds paths, and so no flags.
func unset(name string) string {
	if text.Among(name, "GITHUB_WORKSPACE github.workspace CI_PROJECT_DIR") {
		return top
	}
	words := wordsOf(name)
	if len(words) > 0 && words[len(words)-1] == "install" {
		return "install" // and no launcher
	}
	for _, kind := range strings.Fields("file path dir src source pkg package folder script") {
		if len(words) > 0 && strings.HasSuffix(strings.TrimSuffix(words[len(words)-1], "s"), kind) {
			return somewhere
		}
	}
	return shell.Unknown
}

func wordsOf(name string) []string {
	return strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
}

// generates reports whether a task's name says that it makes files.
func generates(task string) bool {
	has := func(list string) bool {
		return slices.ContainsFunc(wordsOf(task), func(word string) bool { return text.Among(word, list) })
	}
	return has("gen generate generated generator regen regenerate codegen typegen postgen postgenerate postcodegen") ||
		has("build postbuild compile bundle release publish version postversion bump changelog changeset update sync proto protos mocks schema snapshot snapshots extract") &&
			!has("format fmt lint fix prettier")
}

// programName is the program in a path or a package's name, without its version.
func programName(word string) string {
	if at := strings.LastIndex(word, "@"); at > 0 && word[at-1] != '/' && !strings.Contains(word[at:], "/") {
		word = word[:at]
	}
	word, _, _ = strings.Cut(word, "==")
	name := path.Base(word)
	if len(name) == 2 && name[0] == 'v' && unicode.IsDigit(rune(name[1])) {
		name = path.Base(path.Dir(word))
	}
	if at := strings.LastIndexAny(name, "-_"); at > 0 && strings.Trim(name[at+1:], "v0123456789."+shell.Unknown) == "" {
		name = name[:at]
	}
	name, _, _ = strings.Cut(name, "[")
	name = strings.TrimSuffix(strings.TrimSuffix(name, ".js"), ".cjs")
	return cmp.Or(packageProgram(name), strings.TrimLeft(name, shell.Unknown), shell.Unknown)
}
