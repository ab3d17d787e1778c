package builtin

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

var mypyConfigs = []configdetect.Candidate{
	{Name: "mypy.ini"}, {Name: ".mypy.ini"}, {Name: "pyproject.toml", Section: "tool.mypy"}, {Name: "setup.cfg", Section: "mypy"},
}

var mypy = tool.Tool{
	Name:    "mypy",
	Files:   pythonFiles,
	Configs: mypyConfigs,
	Project: &tool.Project{
		Command: &tool.Command{
			// These come after the repository's flags, and so overrule them as well as the config.
			Batch: []string{"--no-install-types", "--interactive", "--no-pretty", "--no-color-output", "--no-error-summary",
				"--hide-error-context", "--show-column-numbers", "--show-error-codes"},
			Codes:    []int{1, 2},
			Hooks:    []string{"mypy"},
			HookArgs: []string{"--ignore-missing-imports", "--scripts-are-modules"},
			Drop: []string{"--install-types", "--non-interactive", "--pdb", "-O=", "--junit-format=", "--any-exprs-report=", "--cobertura-xml-report=", "--html-report=",
				"--linecount-report=", "--linecoverage-report=", "--lineprecision-report=", "--txt-report=", "--xml-report=", "--xslt-html-report=", "--xslt-txt-report="},
			Valued: []string{"-p", "--package", "-m", "--module", "--python-executable"},
			Tune:   tuneMypy,
			Parse:  parseMypy,
		},
		Markers: []string{"pyproject.toml", "mypy.ini", ".mypy.ini", "setup.cfg"},
		Reads:   []string{"py.typed"},
		Uses:    func(s *tool.Setup) []string { return append(localPackages(s), mypyPath(s)...) },
	},
}

// mypySetting reads a list, or a single value, from the config that this run will find.
func mypySetting(s *tool.Setup, key string) (values []string, config *configdetect.Config) {
	if config = nearest(s, s.Dir, mypyConfigs...); flagValue(s, "--config-file") != "" {
		config = hookConfig(s, "", "--config-file")
	}
	return commaSeparated(slices.Concat(config.Strings(key), config.Strings("mypy."+key), config.Strings("tool.mypy."+key))...), config
}

func mypyPath(s *tool.Setup) (dirs []string) {
	lists, config := mypySetting(s, "mypy_path")
	for _, list := range lists {
		for _, dir := range filepath.SplitList(list) {
			dirs = append(dirs, files.From(s.Dir, os.Expand(dir, func(name string) string {
				if name == "MYPY_CONFIG_FILE_DIR" {
					return config.Dir()
				}
				return os.Getenv(name)
			})))
		}
	}
	return dirs
}

func tuneMypy(s *tool.Setup) {
	inPythonShadow(s)
	sets := func(key string) bool {
		values, _ := mypySetting(s, key)
		return values != nil
	}
	// A hook's own environment has the stubs that the hook asks for.
	if python := interpreter(s); python != "" && !s.OfHook && filepath.Dir(python) != filepath.Dir(s.Program) &&
		!sets("python_executable") && flagValue(s, "--python-executable") == "" {
		s.Flags = append(s.Flags, "--python-executable="+python)
	}
	// Runs with other flags go on at the same time, and would undo each other's cache.
	s.BuildDirEnv = "MYPY_CACHE_DIR"
	s.Flags = append(s.Flags, "--cache-dir={build}/"+state.Key(slices.Concat(s.Flags, s.Operands)...))
	if s.Operands != nil || flagValue(s, "-p", "--package", "-m", "--module") != "" || sets("files") || sets("packages") || sets("modules") {
		return
	}
	project, given := s.Dir, s.Given
	s.InTree = func(run *tool.Setup) {
		layout := readPythonLayout(run.Dir, func(rel string, isDir bool) bool {
			path := filepath.Join(project, rel)
			if given != nil {
				return isDir || given(path)
			}
			return !isDir || !ownsMypyConfig(s, path)
		}, mypyBases(s, project))
		run.Flags = slices.Concat(run.Flags, []string{"--namespace-packages", "--explicit-package-bases"}, layout.excludeFlags())
		run.Operands = []string{"."}
		setPaths(run, "MYPYPATH", append(pathsIn(run, "MYPYPATH"), allFrom(run.Dir, layout.bases)...))
	}
}

func ownsMypyConfig(s *tool.Setup, dir string) bool {
	config, _ := s.Search.Config(dir, mypyConfigs...) // a broken one has its own run, which says so
	return config != nil && config.Dir() == dir
}

// mypyBases lists the directories of mypy_path that are in the project, as paths from it.
func mypyBases(s *tool.Setup, project string) (bases []string) {
	for _, dir := range mypyPath(s) {
		if rel, below := files.Below(project, dir); below {
			bases = append(bases, rel)
		}
	}
	return bases
}

func parseMypy(out tool.Output) ([]finding, error) {
	found := fromLines(mypyLine(), out.Stdout+"\n"+out.Stderr)
	// On a usage error, the program's name stands where a path would.
	found = slices.DeleteFunc(found, func(f finding) bool { return filepath.Ext(f.Path) == "" })
	for i := range found {
		found[i].Fatal = out.Code == 2 && (cmp.Or(found[i].Rule, "syntax") == "syntax" || i == len(found)-1)
	}
	return found, nil
}

var mypyLine = lazyPattern(`^(?P<path>(?:\w:)?[^:]+)(?::(?P<line>\d+)(?::(?P<column>\d+))?(?::\d+:\d+)?)?: error: (?P<message>.+?)(?:  \[(?P<rule>[\w-]+)\])?$`)
