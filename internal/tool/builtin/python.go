package builtin

import (
	"cmp"
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool"
)

var pythonFiles = []string{"*.py", "*.pyi"}

// inPythonShadow keeps a type checker in the shadow for both trees. There an editable install resolves alike in
// both, each change has a second of its own for mypy's cache, and a report or a baseline file does no harm.
func inPythonShadow(s *tool.Setup) {
	s.Writes, s.Env = []string{}, []string{"PYTHONDONTWRITEBYTECODE=1"}
}

// interpreter is that of the project's environment, else of the active one, or "".
func interpreter(s *tool.Setup) string {
	from := s.From
	if s.Config != nil {
		from = s.Config.Dir()
	}
	for path, origin := range s.Search.Binaries(from, "python") {
		if origin == configdetect.InProject || origin == configdetect.InMainCheckout {
			return path
		}
	}
	return interpreterIn(s, cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")))
}

func interpreterIn(s *tool.Setup, prefix string) string {
	if prefix == "" {
		return ""
	}
	return cmp.Or(s.Search.Program(filepath.Join(prefix, "bin"), "python"), s.Search.Program(filepath.Join(prefix, "Scripts"), "python"), s.Search.Program(prefix, "python"))
}

// installedBeside lists what matches a pattern among the packages of a program's environment.
func installedBeside(program, pattern string) []string {
	prefix := filepath.Dir(filepath.Dir(program))
	return slices.Concat(globIn(prefix, "lib/py*/*-packages/"+pattern), globIn(prefix, "Lib/site-packages/"+pattern))
}

// globIn takes dir as it is, whatever characters it has.
func globIn(dir, pattern string) []string {
	matches, _ := fs.Glob(os.DirFS(dir), pattern) // a bad pattern matches nothing
	return allFrom(dir, matches)
}

func allFrom(dir string, paths []string) (absolute []string) {
	for _, path := range paths {
		absolute = append(absolute, files.From(dir, path))
	}
	return absolute
}

// localPackages lists the projects that this one requires by path or from its uv workspace, directly or not, or has installed as editable.
func localPackages(s *tool.Setup) (dirs []string) {
	workspace := nearest(s, s.From, configdetect.Candidate{Name: "pyproject.toml", Section: "tool.uv.workspace"})
	members := map[string]string{}
	if workspace != nil {
		for _, pattern := range append(workspace.Strings("members"), ".") {
			for _, dir := range globIn(workspace.Dir(), filepath.ToSlash(filepath.Clean(pattern))) {
				if project := nearest(s, dir, configdetect.Candidate{Name: "pyproject.toml", Section: "project"}); project != nil && project.Dir() == dir {
					members[packageName(project.Text("name"))] = dir
				}
			}
		}
	} else if python := interpreter(s); python != "" { // a workspace installs all its members
		dirs = editables(s, python)
	}
	own := filepath.Dir(cmp.Or(s.Search.File(s.From, "pyproject.toml"), filepath.Join(s.From, "pyproject.toml")))
	required := []string{own}
	for next := 0; next < len(required); next++ {
		for _, match := range pythonRequirement().FindAllStringSubmatch(string(s.Search.Read(filepath.Join(required[next], "pyproject.toml"))), -1) {
			dir := members[packageName(match[2])]
			if match[1] != "" {
				dir = files.From(required[next], match[1])
			}
			if dir != "" && !slices.Contains(required, dir) {
				required = append(required, dir)
			}
		}
	}
	return append(dirs, required[1:]...)
}

// pythonRequirement finds a path, or the first word of any other string.
var pythonRequirement = lazyPattern(`\bpath\s*=\s*["']([^"']+)|["']([\w.-]+)`)

func packageName(name string) string {
	return strings.NewReplacer("_", "-", ".", "-").Replace(strings.ToLower(name))
}

func editables(s *tool.Setup, python string) (dirs []string) {
	for _, record := range installedBeside(python, "*.dist-info/direct_url.json") {
		var origin struct {
			URL string
			Dir struct{ Editable bool } `json:"dir_info"`
		}
		if json.Unmarshal(s.Search.Read(record), &origin) == nil && origin.Dir.Editable {
			dirs = append(dirs, files.Real(fromFileURL(origin.URL)))
		}
	}
	return dirs
}

// pathsIn is the list that a run will see in a variable.
func pathsIn(s *tool.Setup, name string) []string {
	for _, assignment := range slices.Backward(slices.Concat(s.Environ, s.Env)) {
		if value, set := strings.CutPrefix(assignment, name+"="); set {
			return filepath.SplitList(value)
		}
	}
	return filepath.SplitList(os.Getenv(name))
}

func setPaths(s *tool.Setup, name string, paths []string) {
	s.Env = append(slices.Clip(s.Env), name+"="+strings.Join(paths, string(filepath.ListSeparator)))
}

// failingWarnings takes warnings for errors where they alone have made a run fail.
func failingWarnings(code int, found []finding) []finding {
	if code != 0 && !slices.ContainsFunc(found, func(f finding) bool { return !f.Advisory }) {
		for i := range found {
			found[i].Advisory = false
		}
	}
	return found
}
