package builtin

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool"
)

type tree = map[string]string

func layOut(t *testing.T, contents tree) (top string) {
	top = files.Real(t.TempDir())
	contents[".git"] = ""
	for name, content := range contents {
		path := filepath.Join(top, name)
		if os.MkdirAll(filepath.Dir(path), 0o777) != nil || os.WriteFile(path, []byte(strings.ReplaceAll(content, "TOP", top)), 0o777) != nil {
			t.Fatal("cannot write", name)
		}
	}
	return top
}

func reachedBy(t *testing.T, top, changed string) []tool.Step {
	for _, name := range []string{"PATH", "VIRTUAL_ENV", "CONDA_PREFIX"} {
		t.Setenv(name, "")
	}
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	planner, _, _ := Planner(new(configdetect.Search), top)
	steps, err := planner.Reached([]tool.File{planner.File(filepath.Join(top, changed))}, func(names []string) (paths []string, _ error) {
		for _, name := range names {
			paths = slices.Concat(paths, globIn(top, name), globIn(top, "*/"+name))
		}
		return paths, nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return steps
}

func TestWhichPythonCheckersAChangeReaches(t *testing.T) {
	const workspace, app = "[tool.uv.workspace]\nmembers = ['*']", "[project]\nname = 'app'\ndependencies = ['Mid_Way>=1']\n[tool.ty]"
	for name, c := range map[string]struct {
		tree
		want string
	}{
		"nothing asks":    {tree{"pyproject.toml": "[project]"}, ""},
		"setup.cfg":       {tree{"setup.cfg": "[mypy]\nstrict = true"}, "mypy:."},
		"a command":       {tree{"Makefile": "a:\n\tpython -m mypy lib\n\tuvx ty check"}, "mypy:. ty:."},
		"shared config":   {tree{"pyrightconfig.json": "{}"}, "pyright:."},
		"based's table":   {tree{"pyproject.toml": "[tool.basedpyright]"}, "basedpyright:."},
		"based required":  {tree{"pyproject.toml": "[dependency-groups]\ndev = ['basedpyright>=1']\n[tool.pyright]"}, "basedpyright:."},
		"based is run":    {tree{"pyrightconfig.json": "{}", "Makefile": "a:\n\tbasedpyright"}, "basedpyright:."},
		"based installed": {tree{"pyrightconfig.json": "{}", ".venv/pyvenv.cfg": "", ".venv/bin/basedpyright": ""}, "basedpyright:."},
		"apart":           {tree{"app/mypy.ini": "[mypy]"}, ""},
		"mypy_path":       {tree{"app/mypy.ini": "[mypy]\nmypy_path = stubs:$MYPY_CONFIG_FILE_DIR/../lib"}, "mypy:app"},
		"extraPaths":      {tree{"app/pyrightconfig.json": `{"executionEnvironments": [{"root": ".", "extraPaths": ["../lib"]}]}`}, "pyright:app"},
		"extra-paths":     {tree{"app/ty.toml": "[environment]\nextra-paths = ['../lib']"}, "ty:app"},
		"by path":         {tree{"app/pyproject.toml": "[tool.poetry.dependencies]\nlib = {path = '../lib'}\n[tool.mypy]"}, "mypy:app"},
		"editable": {tree{"app/ty.toml": "", "app/.venv/pyvenv.cfg": "", "app/.venv/bin/python": "",
			"app/.venv/lib/python3.13/site-packages/lib-1.dist-info/direct_url.json": `{"url": "file://TOP/l%69b", "dir_info": {"editable": true}}`}, "ty:app"},
		"workspace": {tree{"pyproject.toml": workspace, "lib/pyproject.toml": "[project]\nname = 'lib'", "app/pyproject.toml": app,
			"mid/pyproject.toml": "[project]\nname = 'mid-way'\ndependencies = ['lib']", "apart/pyproject.toml": "[project]\nname = 'apart'\n[tool.ty]"}, "ty:app"},
	} {
		c.tree["lib/a.py"] = ""
		top := layOut(t, c.tree)
		var got []string
		for _, step := range reachedBy(t, top, "lib/a.py") {
			got = append(got, step.Tool.Name+":"+relative(top, step.Dir))
		}
		if strings.Join(got, " ") != c.want {
			t.Errorf("%s: reached %q, want %q", name, got, c.want)
		}
	}
}

func TestWhatPythonCheckersAreGiven(t *testing.T) {
	const hook = "repos:\n- repo: https://github.com/pre-commit/mirrors-mypy\n  hooks:\n  - id: mypy\n"
	for _, c := range []struct{ file, content, has, lacks string }{
		{".pre-commit-config.yaml", hook, "--ignore-missing-imports --scripts-are-modules", "TOP/lib"},
		{".pre-commit-config.yaml", hook + "    args: []", "--no-install-types", "--ignore-missing-imports"},
		{"Makefile", "a:\n\tmypy --install-types --non-interactive --html-report out --warn-unused-ignores lib", "--show-error-codes TOP/lib", " --install-types| --non-interactive|out "},
		{"Makefile", "a:\n\tmypy -p lib", "-p lib", "TOP/lib"},
		{"Makefile", "a:\n\tbasedpyright --writebaseline --gitlabcodequality out -w --level error lib", "--outputjson --level error TOP/lib", "--writebaseline| out|-w "},
		{"Makefile", "a:\n\tty check --add-ignore -W --exit-zero --error all lib", "--color=never --error all TOP/lib", "--add-ignore|-W|--exit-zero"},
	} {
		top := layOut(t, tree{c.file: c.content, "lib/a.py": ""})
		steps := reachedBy(t, top, "lib/a.py")
		if len(steps) != 1 {
			t.Fatalf("%s: %d checkers", c.content, len(steps))
		}
		args := strings.ReplaceAll(strings.Join(steps[0].ProjectArgs(), " "), top, "TOP")
		if !strings.Contains(args, c.has) || slices.ContainsFunc(strings.Split(c.lacks, "|"), func(word string) bool { return strings.Contains(args, word) }) {
			t.Errorf("%s: runs with %s", c.content, args)
		}
	}
}

func TestPythonLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		tree
		bases, left string
	}{
		"flat":               {tree{"lib/__init__.py": "", "tests/a/conftest.py": "import lib", "tests/b/conftest.py": ""}, "", ""},
		"src":                {tree{"src/ns/lib/__init__.py": "", "tests/a.py": "\ufefffrom ns.lib import b\r\n"}, "src", ""},
		"src as a package":   {tree{"src/lib/__init__.py": "", "a.py": "from src.lib import b"}, "", ""},
		"a test's neighbour": {tree{"tests/helpers.py": "", "tests/a.py": "import helpers as h"}, "tests", ""},
		"prose":              {tree{"tests/the.py": "'''Taken\nfrom the manual.'''"}, "", ""},
		"one name twice":     {tree{"a-b/lib.py": "", "a-b/main.py": "", "c-d/main.py": "import lib", "src/lib/__init__.py": ""}, "src", "a-b/lib.py c-d/main.py"},
		"built, installed":   {tree{"build/lib/a.py": "", "env/pyvenv.cfg": "", "lib/build/__init__.py": ""}, "", "build env"},
	} {
		got := readPythonLayout(layOut(t, c.tree), func(string, bool) bool { return true }, nil)
		if strings.Join(got.bases, " ") != c.bases || strings.Join(got.left, " ") != c.left {
			t.Errorf("%s: bases %q, left out %q", name, got.bases, got.left)
		}
	}
}
