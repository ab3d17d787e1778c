package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

func module(n int) string { return fmt.Sprintf("src/pkg%d/module%d.py", n/50, n) }

// source is about 200 clean lines.
func source(n int) string {
	var code strings.Builder
	code.WriteString("import os\n")
	for i := range 25 {
		fmt.Fprintf(&code, "\n\ndef function_%d_%d(path, limit=%d):\n    names = [name for name in os.listdir(path) if len(name) < limit]\n"+
			"    if not names:\n        return None\n    names.sort()\n    return {\"first\": names[0], \"count\": len(names)}\n", n, i, i)
	}
	return code.String()
}

func pythonRepo(b *testing.B, files int) *testbed.Repo {
	testbed.Need(b, "ruff")
	repo := testbed.NewRepo(b)
	repo.Write("pyproject.toml", "[tool.ruff.lint]\nselect = [\"E\", \"F\"]\n[tool.ruff.format]\n")
	repo.Write("notes.txt", "notes\n")
	for n := range files {
		repo.Write(module(n), source(n))
	}
	repo.CommitAll()
	return repo
}

func emptyProgram(repo *testbed.Repo) contender {
	repo.Write(repo.Home+"/empty.go", "package main\n\nfunc main() {}\n")
	repo.In(repo.Home).Must("go", "build", "-o", "empty", "empty.go")
	return contender{name: "empty Go program", repo: repo, commands: []string{repo.Home + "/empty"}}
}

// hook is one of our programs, answering an agent's edit of a file.
func hook(repo *testbed.Repo, command, file string) contender {
	return contender{name: "handrail", repo: repo, commands: []string{command}, stdin: testbed.Event("Edit", "one", repo.Dir, repo.Path(file))}
}

// bareRuff runs without a cache, as it must for a file that has just changed.
func bareRuff(repo *testbed.Repo, files ...string) contender {
	operands := strings.Join(files, " ")
	return contender{name: "bare tools", repo: repo, commands: []string{"ruff format --no-cache " + operands, "ruff check --no-cache " + operands}}
}
