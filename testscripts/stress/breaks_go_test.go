package stress

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

var slowToBuild = regexp.MustCompile(`go/ssa|go/packages|unitchecker|refactor/inline`)

// TestBreaksInGo takes most analyzers of golang.org/x/tools, the packages that they import, and some of those packages' tests.
func TestBreaksInGo(t *testing.T) {
	testbed.Slow(t)
	t.Parallel()
	const module = "golang.org/x/tools"
	repo := testbed.NewRepo(t)
	ours := repo.In(testbed.Root())
	list := []string{"go", "list", "-deps", "-f", `{{if .Module}}{{if eq .Module.Path "` + module + `"}}{{.ImportPath}} {{.Dir}}{{"\n"}}{{end}}{{end}}`, module + "/txtar", module + "/internal/testenv"}
	for line := range strings.Lines(ours.Must("go", "list", "-f", "{{.ImportPath}} {{.Deps}}", module+"/go/analysis/passes/...")) {
		if !slowToBuild.MatchString(line) {
			list = append(list, strings.Fields(line)[0])
		}
	}
	for line := range strings.Lines(ours.Must(list...)) {
		name, dir, _ := strings.Cut(strings.TrimSpace(strings.TrimPrefix(line, module+"/")), " ")
		sources, _ := filepath.Glob(dir + "/*.go")
		for _, source := range sources {
			if !strings.HasSuffix(source, "_test.go") || !strings.HasPrefix(name, "go/analysis") {
				repo.Write(name+"/"+filepath.Base(source), repo.Read(source))
			}
		}
	}
	repo.Write("go.mod", "module "+module+"\n\ngo 1.26.0\n\n"+ours.Must("go", "list", "-m", "-f", "require {{.Path}} {{.Version}}", "golang.org/x/mod", "golang.org/x/sync"))
	repo.Write("go.sum", ours.Read("go.sum"))
	for _, name := range []string{"bools/bools.go", "errorsas/errorsas.go", "shift/dead.go"} {
		name = "go/analysis/passes/" + name
		repo.Write(name, repo.Read(name)+"\nvar _ int = \"old\"\n\nvar _ = undefinedOfOld\n")
	}
	expectBreaksReachTheirAuthors(t, realProject{
		repo: repo, sources: []string{"*.go"},
		checker:   `go list -e -export -test -gcflags=-e -f '{{with .Error}}{{.}}{{end}}' ./... | sort -u`,
		errorLine: `^(?P<path>\S+\.go):\d+:\d+: (?P<message>.+)$`,
		breaking: []rewrite{
			{`^func (?P<name>\w+)\((\w+ )`, "func ${name}(_ bool, ${2}"},
			{`^func (?P<name>\w+)\(`, "func ${name}Renamed("},
			{`^(func \(.*?\) )(?P<name>\w+)\(`, "${1}${name}Renamed("},
			{`^type (?P<name>\w+) `, "type ${name}Renamed "},
		},
		harmless: []rewrite{
			{`^func .*\{$`, "$0\n\t// A remark.\n\t_ = 0"},
			{`^func (\w+)\(.*\{$`, "func added${1}() {}\n\n$0"},
			{`^// [A-Z].*[a-z]$`, "$0, in short"},
		},
	})
}
