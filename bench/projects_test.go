package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/testbed"
)

// checked is a project of 300 modules, and its checker as one would call it by hand, with a cache.
type checked struct {
	name, bare string
	// failure is the bare checker's exit code for findings.
	failure int
	configs map[string]string
	// module names a file by its package and number.
	module string
	// head starts a module, and function is repeated in it, with the module's number and its own.
	head, function string
	// setUp is a shell command, run in the project.
	setUp string
}

var checkedProjects = []checked{
	{
		name: "Go", bare: "go list -export -test ./...", failure: 1, configs: map[string]string{"go.mod": "module m\n\ngo 1.26\n"},
		module: "p%d/m%d.go", head: "package p\n\nimport \"slices\"\n\nvar Edited@ = 0\n",
		function: "\nfunc F@x%d(names []string, limit int) (string, int) {\n\tnames = slices.DeleteFunc(names, func(name string) bool { return len(name) > limit })\n\treturn names[0], len(names)\n}\n",
	},
	{
		name: "tsc", bare: "node_modules/.bin/tsc --noEmit --incremental --tsBuildInfoFile ../bare.tsbuildinfo", failure: 2,
		configs: map[string]string{"package.json": `{"devDependencies": {"typescript": "*"}}`, "tsconfig.json": `{"compilerOptions": {"strict": true, "types": []}}`, ".gitignore": "node_modules\n"},
		module:  "p%d/m%d.ts", head: "export const Edited@: number = 0;\n",
		function: "\nexport function f%d(names: string[], limit: number) {\n  const kept = names.filter((name) => name.length < limit);\n  return { first: kept[0], count: kept.length };\n}\n",
		setUp:    `mkdir -p node_modules/.bin && ln -s "$0/slow-types/node_modules/typescript" node_modules && ln -s ../typescript/bin/tsc node_modules/.bin`,
	},
	{
		name: "mypy", bare: "mypy --cache-dir ../bare-cache", failure: 1, configs: map[string]string{"mypy.ini": "[mypy]\nfiles = .\n"},
		module: "p%d/m%d.py", head: "Edited@: int = 0\n",
		function: "\n\ndef f%d(names: list[str], limit: int) -> tuple[str, int]:\n    kept = [name for name in names if len(name) < limit]\n    return kept[0], len(kept)\n",
	},
}

// nextChange has a person change one module and the agent another, so that both trees are new to every cache.
// Each version gets a time of its own, since mypy trusts whole seconds.
const nextChange = `set -e
now=$(date +%N)
set_in() { sed -i "s/\(Edited[^=]*= \)[[:alnum:]]*/\1$2/" "$1"; touch -d "@$now" "$1"; }
set_in "$1" "1$now"
sed "s/@NEW@/$now/" ~/before | handrail hook
set_in "$2" "$3$now"
sed "s/@NEW@/$now/" ~/after | handrail hook
`

// BenchmarkProjects times an agent's stop.
func BenchmarkProjects(b *testing.B) {
	header("ms, median", "baseline", "the stop")
	for i, p := range checkedProjects {
		repo, theirs, mine := p.lay(b), fmt.Sprintf(p.module, 0, 0), fmt.Sprintf(p.module, 1, 10)
		stop := running(repo, "handrail hook")
		stop.stdin = repo.ClaudeEvent("one", "Stop", nil)
		if i == 0 {
			compare(b, "nothing changed", 100, emptyProgram(repo), stop)
		}
		edit := testbed.Fields{"tool_name": "Bash", "tool_use_id": "toolu_@NEW@", "tool_input": testbed.Fields{"command": "sed -i s/old/new/ " + mine}}
		repo.Write(repo.Home+"/before", repo.ClaudeEvent("one", "PreToolUse", edit))
		repo.Write(repo.Home+"/after", repo.ClaudeEvent("one", "PostToolUse", edit))
		repo.Write(repo.Home+"/next.sh", nextChange)
		bare := running(repo, p.bare)
		bare.name = "bare checker"
		for _, change := range [][2]string{{"clean", "1"}, {"with a finding", "undefined"}} {
			stop.prepare = shell.Join("sh", repo.Home+"/next.sh", theirs, mine, change[1])
			if bare.prepare = stop.prepare; change[1] == "undefined" {
				bare.code, stop.code = p.failure, 2
			}
			compare(b, p.name+", "+change[0], 1, bare, stop)
		}
	}
}

func (p checked) lay(b *testing.B) *testbed.Repo {
	testbed.Need(b, testbed.Tools()+"/slow-types/node_modules/.bin/tsc", testbed.Tools()+"/slow-python/bin/mypy")
	repo := testbed.NewRepo(b).With("PATH=" + testbed.Bin + ":" + os.Getenv("PATH") + ":" + testbed.Tools() + "/slow-python/bin")
	repo.Write(".handrail.toml", "limits.project_time = '10m'\n")
	for name, content := range p.configs {
		repo.Write(name, content)
	}
	for n := range 300 {
		repo.Write(fmt.Sprintf(p.module, n/10, n), strings.ReplaceAll(p.head+repeat(p.function, 10), "@", fmt.Sprint(n)))
	}
	repo.Must("sh", "-ec", p.setUp, testbed.Tools())
	repo.CommitAll()
	return repo
}
