package shell

import (
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/handrail/handrail/internal/text"
)

// Script is the setting in which a stored script would run. Unlike [Parse], it follows variables and pipes.
type Script struct {
	// Dir is where it starts, with forward slashes.
	Dir  string
	Vars map[string]string
	// Args start with $0.
	Args []string
	// Unset stands in for a variable whose value cannot be told.
	Unset func(name string) string
	// Output is what a command substitution prints.
	Output func([]Call) string
}

// Call is one simple command of a script. Its words may hold [Unknown].
type Call struct {
	Dir  string
	Argv []string
	// Vars are the variables that it sees, its own assignments too.
	Vars map[string]string
	// Fed are the calls that are piped into it, and Input is the file on its stdin.
	Fed   []Call
	Input string
	// Tolerated is set if "|| true" follows.
	Tolerated bool
}

// standIn carries Unknown through the parser, which skips that byte.
const standIn = "\uE000"

// Calls lists the commands in source, on every branch. It has none if it does not parse or is past the limits.
func (s Script) Calls(source string) []Call {
	if len(source) > maxLine {
		return nil
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(strings.ReplaceAll(source, Unknown, standIn)), "")
	if err != nil || !withinLimits(file) {
		return nil
	}
	w := walk{Script: s, calls: new([]Call), functions: map[string]*syntax.Stmt{}, spent: new(int)}
	w.all(file.Stmts)
	return *w.calls
}

// walk is copied for a subshell. Vars is never changed in place, since calls keep it.
type walk struct {
	Script
	calls     *[]Call
	functions map[string]*syntax.Stmt
	// spent counts the bytes of the functions called and the words expanded.
	spent       *int
	earlierDir  string
	fed         []Call
	tolerated   bool
	conditional bool
}

func (w *walk) all(statements []*syntax.Stmt) {
	for _, statement := range statements {
		syntax.Walk(statement, w.visit)
	}
}

func (w *walk) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case *syntax.Stmt:
		call, simple := node.Cmd.(*syntax.CallExpr)
		if simple {
			w.call(call, node.Redirs)
		}
		return !simple
	case *syntax.BinaryCmd:
		w.binary(node)
	case *syntax.Subshell:
		inner := *w
		inner.all(node.Stmts)
	case *syntax.FuncDecl:
		if node.Name != nil {
			w.functions[node.Name.Value] = node.Body
		}
	case *syntax.IfClause:
		w.all(node.Cond)
		w.branch(node.Then)
		if node.Else != nil {
			w.visit(node.Else)
		}
	case *syntax.CaseItem:
		w.branch(node.Stmts)
	case *syntax.WordIter:
		w.set(node.Name.Value, strings.Join(w.fields(node.Items...), " "))
	case *syntax.Assign:
		w.assign(node)
	case *syntax.Word:
		w.fields(node)
	default:
		return true
	}
	return false
}

// branch walks statements that may or may not run.
func (w *walk) branch(statements []*syntax.Stmt) {
	outer, dir := w.conditional, w.Dir
	w.conditional = true
	w.all(statements)
	w.conditional, w.Dir = outer, dir
}

func (w *walk) binary(node *syntax.BinaryCmd) {
	tolerated, fed, start := w.tolerated, w.fed, len(*w.calls)
	if last, ok := node.Y.Cmd.(*syntax.CallExpr); ok && node.Op == syntax.OrStmt && len(last.Args) > 0 {
		w.tolerated = tolerated || text.Among(last.Args[0].Lit(), "true :")
	}
	w.all([]*syntax.Stmt{node.X})
	if node.Op == syntax.Pipe || node.Op == syntax.PipeAll {
		w.fed = slices.Clip((*w.calls)[start:])
	}
	outer := w.conditional
	w.tolerated, w.conditional = tolerated, true
	w.all([]*syntax.Stmt{node.Y})
	w.fed, w.conditional = fed, outer
}

func (w *walk) call(node *syntax.CallExpr, redirects []*syntax.Redirect) {
	own := w
	if len(node.Args) > 0 {
		own = new(*w)
		own.conditional = false
	}
	for _, assign := range node.Assigns {
		own.assign(assign)
	}
	call := Call{Dir: w.Dir, Argv: w.fields(node.Args...), Vars: own.Vars, Fed: w.fed, Tolerated: w.tolerated}
	for _, redirect := range redirects {
		if redirect.Op == syntax.RdrIn {
			call.Input = strings.Join(w.fields(redirect.Word), " ")
		}
	}
	switch {
	case len(call.Argv) == 0:
	case w.functions[call.Argv[0]] != nil:
		// While it runs, its name means the program that it may wrap.
		name, body, inner := call.Argv[0], w.functions[call.Argv[0]], *w
		inner.Args, w.functions[name] = append([]string{w.variable("0")}, call.Argv[1:]...), nil
		if *w.spent += int(body.End().Offset() - body.Pos().Offset()); *w.spent <= maxLine {
			inner.all([]*syntax.Stmt{body})
		}
		w.functions[name] = body
	case call.Argv[0] == "popd", slices.Equal(call.Argv, []string{"cd", "-"}):
		w.Dir = w.earlierDir
	case text.Among(call.Argv[0], "cd pushd"):
		w.earlierDir, w.Dir = w.Dir, Move(w.Dir, call.Argv[len(call.Argv)-1])
	default:
		*w.calls = append(*w.calls, call)
	}
}

// Move is where "cd to" leads from dir. Both have forward slashes.
func Move(dir, to string) string {
	if path.IsAbs(to) {
		return path.Clean(to)
	}
	return path.Join(dir, to)
}

func (w *walk) assign(node *syntax.Assign) {
	if node.Name == nil || node.Naked {
		return
	}
	var words []string
	if node.Append {
		words = []string{w.variable(node.Name.Value)}
	}
	if node.Value != nil {
		words = []string{strings.Join(words, "") + w.quoted(node.Value.Parts)}
	} else if node.Array != nil {
		for _, element := range node.Array.Elems {
			words = append(words, w.fields(element.Value)...)
		}
	}
	value := strings.Join(words, " ")
	// What a branch changes, or which flags it adds, depends on the run.
	if old, set := w.Vars[node.Name.Value]; w.conditional && old != value && (set || strings.HasPrefix(value, "-")) {
		value = Unknown
	}
	w.set(node.Name.Value, value)
}

func (w *walk) set(name, value string) {
	const maxVars, maxValue = 200, 16 << 10
	if _, set := w.Vars[name]; len(value) > maxValue {
		value = Unknown
	} else if !set && len(w.Vars) >= maxVars {
		return
	}
	vars := map[string]string{}
	maps.Copy(vars, w.Vars)
	vars[name], w.Vars = value, vars
}

func (w *walk) variable(name string) string {
	if n, err := strconv.Atoi(name); err == nil && n < len(w.Args) {
		return w.Args[n]
	} else if err == nil {
		return ""
	}
	switch value, set := w.Vars[name]; {
	case name == "@" || name == "*":
		return strings.Join(w.Args[min(1, len(w.Args)):], " ")
	case name == "BASH_SOURCE":
		return w.variable("0")
	case name == "PWD":
		return w.Dir
	case set && value != Unknown:
		return value
	}
	return w.Unset(name)
}

// fields expands words into arguments. Patterns stay as they are.
func (w *walk) fields(words ...*syntax.Word) (fields []string) {
	const gap = "\uE002"
	for _, word := range words {
		if word == nil {
			continue
		}
		var joined strings.Builder
		for _, part := range word.Parts {
			value := w.part(part, false)
			if *w.spent += len(value); *w.spent > 2*maxLine {
				value = Unknown
			}
			if splits(part) {
				value = strings.NewReplacer(" ", gap, "\t", gap, "\n", gap).Replace(value)
			}
			joined.WriteString(value)
		}
		if _, quoted := word.Parts[0].(*syntax.SglQuoted); joined.Len() == 0 && (quoted || word.End().Offset()-word.Pos().Offset() == 2 && !splits(word.Parts[0])) {
			fields = append(fields, "")
		}
		fields = append(fields, strings.FieldsFunc(joined.String(), func(r rune) bool { return string(r) == gap })...)
	}
	return fields
}

// splits reports whether a part's value is a list of words.
func splits(part syntax.WordPart) bool {
	switch part := part.(type) {
	case *syntax.ParamExp, *syntax.CmdSubst:
		return true
	case *syntax.DblQuoted:
		if len(part.Parts) == 1 {
			// Also a loop's variable, which stands for all its values at once.
			_, isVariable := part.Parts[0].(*syntax.ParamExp)
			return isVariable
		}
	}
	return false
}

func (w *walk) quoted(parts []syntax.WordPart) string {
	var joined strings.Builder
	for _, part := range parts {
		if joined.WriteString(w.part(part, true)); joined.Len() > maxLine {
			return Unknown
		}
	}
	return joined.String()
}

func (w *walk) part(part syntax.WordPart, quoted bool) string {
	switch part := part.(type) {
	case *syntax.DblQuoted:
		return w.quoted(part.Parts)
	case *syntax.ExtGlob:
		return part.Op.String() + part.Pattern.Value + ")"
	case *syntax.CmdSubst:
		inner, start := *w, len(*w.calls)
		inner.fed = nil
		inner.all(part.Stmts)
		return w.Output((*w.calls)[start:])
	case *syntax.ParamExp:
		if part.Param == nil || part.Length || part.Excl || part.Slice != nil || part.Repl != nil {
			return Unknown
		} else if part.Exp == nil {
			return w.variable(part.Param.Value)
		} else if !text.Among(part.Exp.Op.String(), ":- - := =") {
			return Unknown
		} else if value := w.variable(part.Param.Value); value != "" && (w.Vars[part.Param.Value] != "" || !strings.Contains(value, Unknown)) {
			return value
		} else if part.Exp.Word == nil {
			return ""
		}
		return w.quoted(part.Exp.Word.Parts)
	}
	return strings.ReplaceAll(literal([]syntax.WordPart{part}, quoted), standIn, Unknown)
}
