package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// language is a project's config, and its tools as one would call them by hand.
// Nothing is cached, as it cannot be for a file that has just changed.
type language struct {
	name, file   string
	configs      map[string]string
	format, lint string
	// perFile is false for a linter that takes no file names.
	perFile bool
	// source is clean; the others are lines to add to it.
	source, finding, tidy, untidy string
}

var (
	python = language{
		name: "Python", file: "edited.py", format: "ruff format --no-cache", lint: "ruff check --no-cache", perFile: true,
		configs: map[string]string{"pyproject.toml": "[tool.ruff.lint]\nselect = [\"E\", \"F\"]\n[tool.ruff.format]\n"},
		source:  source(0), finding: "\n\nold = undefined\n", tidy: "\n\nedited = 1\n", untidy: "\n\nedited=1\n",
	}
	javaScript = language{
		name: "JS", file: "edited.js", format: "prettier --write", lint: "eslint", perFile: true,
		configs: map[string]string{".prettierrc": "{}\n", "eslint.config.mjs": "export default [{ rules: { \"no-undef\": 2 } }];\n"},
		source:  repeat("export function f%d(list) {\n  const kept = list.filter((item) => item.length > 1);\n  return { count: kept.length };\n}\n", 50),
		finding: "old();\n", tidy: "export const edited = 1;\n", untidy: "export const edited=1\n",
	}
	golang = language{
		name: "Go", file: "edited.go", format: "gofmt -w", lint: "golangci-lint run",
		configs: map[string]string{"go.mod": "module m\n\ngo 1.26\n", ".golangci.yml": "version: '2'\n", ".handrail.toml": "lint.debounce = '0s'\n"},
		source:  "package m\n" + repeat("\nfunc F%d(list []string) int {\n\treturn len(list)\n}\n", 50),
		finding: "\nfunc old() {}\n", tidy: "\nvar Edited = 1\n", untidy: "\nvar Edited=1\n",
	}
)

func repeat(format string, times int) (text string) {
	for i := range times {
		text += fmt.Sprintf(format, i)
	}
	return text
}

func module(n int) string { return fmt.Sprintf("src/pkg%d/module%d.py", n/50, n) }

// source is about 200 clean lines of Python.
func source(n int) string {
	return "import os\n" + repeat("\n\ndef function_"+fmt.Sprint(n)+"_%d(path, limit):\n    names = [name for name in os.listdir(path) if len(name) < limit]\n"+
		"    if not names:\n        return None\n    names.sort()\n    return {\"first\": names[0], \"count\": len(names)}\n", 25)
}

// project is a repository with that many Python modules, set up for us and for each peer.
func project(b *testing.B, l language, modules int) *testbed.Repo {
	testbed.Need(b, strings.Fields(l.format)[0], strings.Fields(l.lint)[0], "lefthook", "pre-commit")
	repo := testbed.NewRepo(b).With("HANDRAIL_SESSION=one")
	for name, content := range l.configs {
		repo.Write(name, content)
	}
	configurePeers(repo, l)
	repo.Write("notes.txt", "notes\n")
	repo.Write("src/AGENTS.md", "Rules\n")
	for n := range modules {
		repo.Write(module(n), source(n))
	}
	repo.CommitAll()
	return repo
}

// stage makes a clean edit in each of the first n modules, and stages those alone.
func stage(repo *testbed.Repo, n int) (names []string) {
	repo.Git("reset", "-q", "--hard")
	for i := range n {
		names = append(names, module(i))
		repo.Write(module(i), source(i)+python.tidy)
	}
	repo.Git("add", "-u")
	// git rereads files that are as new as the index, which is not what a person's commit finds.
	repo.Must("sh", "-c", "sleep 1.1; git update-index -q --really-refresh --force-write-index")
	return names
}

func emptyProgram(repo *testbed.Repo) contender {
	repo.Write(repo.Home+"/empty.go", "package main\n\nfunc main() {}\n")
	repo.In(repo.Home).Must("go", "build", "-o", "empty", "empty.go")
	return contender{name: "empty Go program", repo: repo, commands: []string{repo.Home + "/empty"}}
}

func running(repo *testbed.Repo, command string) contender {
	return contender{name: command, repo: repo, commands: []string{command}}
}

// hook is one of our programs, answering an agent's edit of a file.
func hook(repo *testbed.Repo, command, file string) contender {
	c := running(repo, command)
	c.stdin = testbed.Event("Edit", "one", repo.Dir, repo.Path(file))
	return c
}

func bare(repo *testbed.Repo, l language, files ...string) contender {
	operands, lint := " "+strings.Join(files, " "), l.lint
	if l.perFile {
		lint += operands
	}
	return contender{name: "bare tools", repo: repo, commands: []string{l.format + operands, lint}}
}
