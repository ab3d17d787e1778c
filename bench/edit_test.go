package bench

import "testing"

func BenchmarkEdit(b *testing.B) {
	repo := pythonRepo(b, 5000)
	compare(b, "edit that no tool handles", 200, emptyProgram(repo), hook(repo, "format-and-lint", "notes.txt"))
	repo.Write(module(7), source(7)+"\n\nedited = 1\n")
	compare(b, "clean Python edit", 50, bareRuff(repo, module(7)), hook(repo, "format-and-lint", module(7)))
}
