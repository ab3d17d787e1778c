package configdetect_test

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/handrail/handrail/configdetect"
)

var ruff = []configdetect.Candidate{
	{Name: "ruff.toml", OptIn: "format", Extends: "extend"},
	{Name: "pyproject.toml", Section: "tool.ruff", OptIn: "format", Extends: "extend"},
}

// workTree writes the files into a new git work tree.
func workTree(files map[string]string) (top string) {
	top, _ = os.MkdirTemp("", "example")
	files[".git/HEAD"] = "ref: refs/heads/main\n"
	for name, content := range files {
		_ = os.MkdirAll(filepath.Dir(filepath.Join(top, name)), 0o777)
		_ = os.WriteFile(filepath.Join(top, name), []byte(content), 0o755)
	}
	return top
}

func ExampleSearch_Config() {
	top := workTree(map[string]string{
		"ruff.toml":          "line-length = 100\n",
		"api/pyproject.toml": "[tool.ruff.format]\n",
		"web/pyproject.toml": "[project]\nname = 'no ruff here'\n",
	})
	defer os.RemoveAll(top)

	var search configdetect.Search
	for _, dir := range []string{"api/src", "web"} {
		config, _ := search.Config(filepath.Join(top, dir), ruff...)
		fmt.Println(dir, "has", filepath.Base(config.Path), "- opts in:", config.OptsIn())
	}
	// Output:
	// api/src has pyproject.toml - opts in: true
	// web has ruff.toml - opts in: false
}

func ExampleConfig_Value() {
	top := workTree(map[string]string{
		"base.toml":      "format.quote-style = 'single'\n",
		"pyproject.toml": "[tool.ruff]\nextend = 'base.toml'\n",
	})
	defer os.RemoveAll(top)

	config, _ := new(configdetect.Search).Config(top, ruff...)
	fmt.Println(config.Value("format.quote-style"), config.OptsIn())
	// Output: single true
}

func ExampleSearch_Binary() {
	top := workTree(map[string]string{"web/node_modules/.bin/prettier": ""})
	defer os.RemoveAll(top)

	path := new(configdetect.Search).Binary(filepath.Join(top, "web/src"), "prettier")
	fmt.Println(filepath.ToSlash(path[len(top):]))
	// Output: /web/node_modules/.bin/prettier
}
