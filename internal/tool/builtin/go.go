package builtin

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool"
)

var goCompiler = tool.Tool{
	Name:       "go",
	Programs:   []string{"go build"},
	Files:      []string{"*.go"},
	Configs:    named("go.mod"),
	Convention: true,
	Project: &tool.Project{
		Command: &tool.Command{
			// Unlike go build, this compiles the tests too, and links and writes nothing.
			Program: "go",
			Args:    []string{"list", "-e", "-export", "-test", "-buildvcs=false", "-gcflags=-e", "-json=Dir,GoFiles,CgoFiles,IgnoredGoFiles,Error,DepsErrors"},
			Codes:   []int{1},
			Tune:    func(s *tool.Setup) { inGoModule(s, "", "") },
			Parse:   parseGoList,
		},
		Operands: goModule.Operands, Markers: goModule.Markers, Reads: goModule.Reads, Uses: goModule.Uses,
		Checked: func(out tool.Output) (parts []string) {
			_, _ = fromJSON(out.Stdout, func(p listedPackage) []finding { // Parse reports the same error
				if p.DepsErrors == nil && !strings.Contains(p.Error.Err, "syntax error") {
					for _, name := range slices.Concat(p.GoFiles, p.CgoFiles, p.IgnoredGoFiles) {
						parts = append(parts, files.From(p.Dir, name))
					}
				}
				return nil
			})
			return parts
		},
	},
}

// goModule is the project of Go's compiler and linters.
var goModule = tool.Project{Operands: []string{"./..."}, Markers: []string{"go.mod"}, Reads: []string{"go.work", "go.sum"}, Uses: localModules}

type listedPackage struct {
	Dir                               string
	GoFiles, CgoFiles, IgnoredGoFiles []string
	Error                             packageError
	DepsErrors                        []packageError
}

type packageError struct{ Pos, Err string }

func parseGoList(out tool.Output) ([]finding, error) {
	seen := map[finding]bool{}
	located := func(message, fallback string) (found []finding) {
		all := fromLines(goErrorLine(), message)
		if all == nil {
			all = []finding{{Path: fallback, Message: message}}
		}
		for _, f := range all {
			// A package's errors come again with its tests, and with each package that imports it.
			if f.Fatal = true; !seen[f] {
				found, seen[f] = append(found, f), true
			}
		}
		return found
	}
	if out.Code != 0 {
		return located(out.Stderr, ""), nil
	}
	return fromJSON(out.Stdout, func(p listedPackage) (found []finding) {
		for i, e := range append([]packageError{p.Error}, p.DepsErrors...) {
			if e.Pos != "" {
				found = append(found, located(e.Pos+": "+e.Err, "")...)
			} else if goErrorLine().MatchString(e.Err) || e.Err != "" && i == 0 {
				found = append(found, located(e.Err, filepath.Join(p.Dir, cmp.Or(p.GoFiles...)))...)
			}
		}
		return found
	})
}

// goErrorLine leaves out the indented lines, which go on from the one above.
var goErrorLine = lazyPattern(`(?m)^(?P<path>[^\s#].*?):(?P<line>\d+)(?::(?P<column>\d+))?: +(?P<message>.+)$`)

// localModules lists the directories that replace a module's requirements, or share its workspace.
func localModules(s *tool.Setup) (dirs []string) {
	for _, file := range []string{filepath.Join(s.Dir, "go.mod"), s.Search.File(s.Dir, "go.work")} {
		for _, match := range goDirectory().FindAllSubmatch(s.Search.Read(file), -1) {
			if dir := files.From(filepath.Dir(file), string(match[1])); dir != s.Dir {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

var goDirectory = lazyPattern(`(?m)(?:=>|^\s*use|^)\s*"?([./][^"\r\n]*?)"?\s*(?://.*)?$`)
