package enforced

import (
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// packageManager follows a script of package.json, or returns the program that is run in its place.
func (r *reader) packageManager(s *scope, manager string, args []string) []string {
	const moves, filters = "--prefix -C --dir --cwd", "--filter -F --workspace"
	valued := moves + " " + filters + " -p --package"
	if manager == "npm" {
		valued += " -w"
	}
	rest, verb := afterFlags(args, valued), ""
	if len(rest) > 0 && text.Among(rest[0], "run run-script exec x dlx") {
		verb, rest = rest[0], afterFlags(rest[1:], valued)
	}
	if len(rest) == 0 {
		return nil
	}
	own, passed := args[:len(args)-len(rest)], rest[1:]
	if dashes := slices.Index(passed, "--"); manager == "npm" && dashes >= 0 {
		own, passed = slices.Concat(own, passed[:dashes]), passed[dashes+1:]
	} else if manager == "npm" && strings.HasPrefix(verb, "run") {
		own, passed = args, afterFlags(passed, valued)
	} else if dashes == 0 {
		passed = passed[1:]
	}
	s.dir = shell.Move(s.dir, valueOf(own, moves))
	if valueOf(own, filters) != "" || manager == "npm" && valueOf(own, "-w") != "" ||
		slices.ContainsFunc(own, func(flag string) bool { return text.Among(flag, "-r --recursive --workspaces -ws") }) {
		s.dir = path.Join(s.dir, shell.Unknown) // the members' scripts are read on their own
	}
	switch {
	case text.Among(verb, "exec x dlx"):
	case manager == "npm" && verb == "" && rest[0] != "test":
		return nil
	case r.packageScripts(*s, rest[0], passed), manager == "npm", strings.Contains(s.dir, shell.Unknown):
		return nil
	}
	return append([]string{rest[0]}, passed...)
}

// packageScripts reads the scripts that a name or a pattern picks, and reports whether there are any.
func (r *reader) packageScripts(s scope, pattern string, args []string) (found bool) {
	file := path.Join(s.dir, "package.json")
	scripts := r.data(file).at("scripts")
	if inner, isExpression := strings.CutPrefix(pattern, "/"); isExpression {
		pattern = "*" + strings.NewReplacer("^", "", "$", "", ".*", "*", "/", "").Replace(inner) + "*" // as pnpm takes it
	}
	for _, name := range scripts.keys() {
		if matches, _ := path.Match(pattern, strings.ReplaceAll(name, "/", ":")); matches || name == pattern {
			if own := s; r.enter(&own, file, name, args) {
				r.script(own, withArgs(scripts.text(name), args...))
			}
			found = true
		}
	}
	if found && !strings.Contains(pattern, "*") {
		r.packageScripts(s, "pre"+pattern, nil)
		r.packageScripts(s, "post"+pattern, nil)
	}
	return found
}

// workspace reads the scripts of each member of an npm, Yarn or pnpm workspace.
func (r *reader) workspace() {
	manifest := r.data(path.Join(top, "package.json"))
	for _, pattern := range texts([]any{manifest["workspaces"], manifest.at("workspaces")["packages"], r.data(path.Join(top, "pnpm-workspace.yaml"))["packages"]}) {
		for _, file := range r.glob(top, path.Join(pattern, "package.json")) {
			r.packageScripts(scope{dir: path.Dir(file), rank: OnOffer}, "**", nil)
		}
	}
}
