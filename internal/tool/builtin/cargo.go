package builtin

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

var cargo = tool.Tool{
	Name:       "cargo",
	Programs:   []string{"cargo-check"},
	Files:      []string{"*.rs"},
	Configs:    named("Cargo.lock"),
	Convention: true,
	Project: &tool.Project{
		Command: &tool.Command{
			Program: "cargo",
			Args:    []string{"check", "--workspace", "--all-targets", "--keep-going", "--message-format=json", "--quiet", "--locked", "--offline"},
			Codes:   []int{101},
			Tune:    inCargoWorkspace,
			Parse: func(out tool.Output) ([]finding, error) {
				found, err := parseCargo(out)
				return slices.DeleteFunc(found, func(f finding) bool { return !f.Fatal }), err
			},
		},
		Markers: crate.Markers, Reads: crate.Reads, Uses: crate.Uses, Checked: crate.Checked,
	},
}

// crate is the project of cargo and clippy.
var crate = tool.Project{Markers: []string{"Cargo.toml"}, Reads: []string{"Cargo.lock"}, Uses: localCrates, Checked: checkedTargets}

func inCargoWorkspace(s *tool.Setup) {
	lock := s.Search.File(s.From, "Cargo.lock")
	if lock == "" {
		s.Obstacle = "there is no Cargo.lock, and cargo would create one; run cargo build first"
		return
	}
	s.Dir = filepath.Dir(lock)
	// cargo goes by times, so from a target that checkouts share it would replay another's findings.
	s.BuildDirEnv = "CARGO_TARGET_DIR"
	s.BuildDir = files.From(s.Dir, cmp.Or(os.Getenv(s.BuildDirEnv), "target"))
	s.Env = []string{s.BuildDirEnv + "=" + s.BuildDir}
}

// localCrates lists the dependencies that a crate has by path, its workspace's among them.
func localCrates(s *tool.Setup) (dirs []string) {
	own := nearest(s, s.From, cargoPackage)
	if own == nil {
		return nil
	}
	manifest := s.Search.Read(own.Path)
	for _, match := range cargoPath().FindAllSubmatch(manifest, -1) {
		dirs = append(dirs, files.From(own.Dir(), string(match[1])))
	}
	workspace := nearest(s, s.From, configdetect.Candidate{Name: "Cargo.toml", Section: "workspace"})
	shared, _ := workspace.Value("dependencies").(map[string]any)
	for name, dependency := range shared {
		table, _ := dependency.(map[string]any)
		if path, local := table["path"].(string); local && strings.Contains(string(manifest), name) {
			dirs = append(dirs, files.From(workspace.Dir(), path))
		}
	}
	return dirs
}

var cargoPath = lazyPattern(`\bpath\s*=\s*["']([^"']+)["']`)

type cargoMessage struct {
	Reason string
	Target struct {
		Root string `json:"src_path"`
		Kind []string
	}
	Message struct {
		Message, Level string
		Code           struct{ Code string }
		Spans          []rustSpan
	}
}

func parseCargo(out tool.Output) ([]finding, error) {
	found, err := fromJSON(out.Stdout, func(line cargoMessage) []finding {
		m := line.Message
		for _, span := range m.Spans {
			if span.Primary {
				span = span.outermost()
				return []finding{{Path: span.File, Line: span.Line, Column: span.Column, Message: m.Message,
					Rule: strings.TrimPrefix(m.Code.Code, "clippy::"), Fatal: m.Level == "error"}}
			}
		}
		return nil
	})
	// cargo also fails before it compiles: a broken manifest, a stale lock file, a crate not yet fetched.
	if out.Code != 0 && !strings.Contains(out.Stdout, `"level":"error"`) {
		failure := append(fromLines(manifestError(), strings.ReplaceAll(out.Stderr, "\n ", " ")), finding{Message: out.Stderr})[0]
		failure.Fatal = true
		found = append(found, failure)
	}
	// A library is compiled once more with its tests.
	seen := map[finding]bool{}
	return slices.DeleteFunc(found, func(f finding) (again bool) {
		again, seen[f] = seen[f], true
		return again
	}), err
}

var manifestError = lazyPattern(`^error: (?P<message>.+?) +--> (?P<path>.*?Cargo\.toml):(?P<line>\d+):(?P<column>\d+)`)

// checkedTargets lists the sources that rustc got to, less those where a syntax error or a missing import stopped it.
func checkedTargets(out tool.Output) (parts []string) {
	stopped := map[string]bool{}
	_, _ = fromJSON(out.Stdout, func(line cargoMessage) []finding { // Parse reports the same error
		root, code := line.Target.Root, line.Message.Code.Code
		if root != "" && !slices.Contains(line.Target.Kind, "custom-build") {
			stopped[root] = stopped[root] || line.Message.Level == "error" && (code == "" || text.Among(code, "E0432 E0583"))
		}
		return nil
	})
	for root, gaveUp := range stopped {
		if !gaveUp {
			parts = append(parts, filepath.Dir(root))
		}
	}
	return parts
}

type rustSpan struct {
	File      string `json:"file_name"`
	Line      int    `json:"line_start"`
	Column    int    `json:"column_start"`
	Primary   bool   `json:"is_primary"`
	Expansion *struct{ Span rustSpan }
}

// outermost leaves any macros, for the place that the author wrote.
func (s rustSpan) outermost() rustSpan {
	for s.Expansion != nil {
		s = s.Expansion.Span
	}
	return s
}
