package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/shell"
)

func BenchmarkSpeed(b *testing.B) {
	header("ms, median", "baseline", "handrail", "lefthook", "prek", "pre-commit")
	repo := project(b, python, 5000)
	empty := emptyProgram(repo)
	compare(b, "an edit that no tool handles", 10, append([]contender{empty, hook(repo, "format-and-lint", "notes.txt")}, peers(repo, "notes.txt")...)...)
	compare(b, "the same for Markdown, whose tools' configs are looked for", 100, empty, hook(repo, "format-and-lint", "src/AGENTS.md"))
	compareEdits(b, python, 5000, 4)
	compareEdits(b, javaScript, 0, 1)
	compareEdits(b, golang, 0, 1)
	for _, files := range []int{20, 1000} {
		names := stage(repo, files)
		compare(b, fmt.Sprint(files, " staged files"), 2+60/files,
			append([]contender{bare(repo, python, names...), running(repo, "format-and-lint --staged")}, peers(repo, "")...)...)
	}
	stage(repo.Hooked(), 20)
	compare(b, "the guard, 20 staged files", 30, empty, running(repo, "handoff-guard check"))
	compare(b, "a repeat touch of a leaf", 100, empty, hook(repo, "deliver-leaf", module(7)))
	after := hook(repo, "handrail hook", module(7))
	before := after
	before.stdin = strings.Replace(after.stdin, "PostToolUse", "PreToolUse", 1)
	compare(b, "all installed hooks, after a clean Python edit", 10, bare(repo, python, module(7)), after)
	compare(b, "and before that edit", 30, empty, before)
	// git status runs the hook only when it has something to refresh.
	for _, job := range [][3]string{{"`git status` that refreshes the index", "status", "touch -d @$RANDOM " + module(99)}, {"`git add FILE`", "add notes.txt", "echo x >> notes.txt"}} {
		without, with := running(repo, "git -c core.hooksPath=/dev/null "+job[1]), running(repo, "git "+job[1])
		without.name, without.prepare, with.prepare = "no hook", shell.Join("bash", "-c", job[2]), shell.Join("bash", "-c", job[2])
		compare(b, job[0], 10, without, with)
	}
}

func compareEdits(b *testing.B, l language, modules, runs int) {
	repo := project(b, l, modules)
	for _, edit := range []struct {
		name, old, added string
		// codes are those of the bare tools, handrail, lefthook, prek and pre-commit.
		codes [5]int
	}{
		{"clean", "", l.tidy, [5]int{}},
		{"needing format", "", l.untidy, [5]int{0, 0, 0, 1, 1}},
		{"with old findings", l.finding, l.tidy, [5]int{1, 0, 1, 1, 1}},
	} {
		repo.Write(l.file, l.source+edit.old)
		repo.CommitAll()
		repo.Write("../edit", l.source+edit.old+edit.added)
		contenders := append([]contender{bare(repo, l, l.file), hook(repo, "format-and-lint", l.file)}, peers(repo, l.file)...)
		for i := range contenders {
			contenders[i].prepare, contenders[i].code = "cp ../edit "+l.file, edit.codes[i]
			// A linter that caches by content must find the file changed, as after any real edit.
			if !l.perFile {
				contenders[i].prepare = shell.Join("sh", "-c", "{ cat ../edit; echo; date '+// %N'; } > "+l.file)
			}
		}
		compare(b, l.name+" edit, "+edit.name, runs, contenders...)
		repo.Must("cp", "../edit", l.file)
		if repo.Edited(l.file); repo.Read(l.file) != l.source+edit.old+l.tidy {
			b.Fatalf("%s, %s: the file was not formatted", l.name, edit.name)
		}
	}
}
