package builtin

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

var clippy = tool.Tool{
	Name:     "clippy",
	Oldest:   "0.1.55",
	Programs: []string{"cargo-clippy"},
	Files:    []string{"*.rs"},
	Configs: []configdetect.Candidate{
		{Name: ".clippy.toml"}, {Name: "clippy.toml"},
		{Name: "Cargo.toml", Section: "lints.clippy"}, {Name: "Cargo.toml", Section: "workspace.lints.clippy"},
	},
	Lint: &tool.Command{
		Args:   []string{"clippy", "--message-format=json", "--quiet", "--locked", "--offline", "--all-targets", "--no-deps"},
		Codes:  []int{101},
		OnDisk: true,
		Unit:   func(string) string { return "" },
		Hooks:  []string{"clippy"},
		Drop:   []string{"--manifest-path=", "-p=", "--package=", "--exclude=", "--target=", "--target-dir=", "--profile=", "--allow-dirty", "--allow-staged"},
		Valued: []string{"--features", "-A", "-W", "-D", "-F"},
		Tune: func(s *tool.Setup) {
			ranIn := s.Dir
			crate, lock := nearest(s, s.From, cargoPackage), s.Search.File(s.From, "Cargo.lock")
			if crate == nil || lock == "" {
				s.Obstacle = "there is no Cargo.lock, and cargo would create one; run cargo build first"
				return
			}
			s.Dir, s.Env = filepath.Dir(lock), []string{noRustupDownloads}
			// A denied lint would stop the build, and hide the other targets' findings.
			features, levels := clippyFlags(s.Flags, ranIn == crate.Dir())
			s.Flags, s.Tail = append(features, "--manifest-path", crate.Path), append([]string{"--", "--cap-lints", "warn"}, levels...)
			// cargo goes by times, so from a target that checkouts share it would replay another's findings.
			s.BuildDirEnv = "CARGO_TARGET_DIR"
			s.BuildDir = files.From(s.Dir, cmp.Or(os.Getenv(s.BuildDirEnv), "target"))
			s.Env = append(s.Env, s.BuildDirEnv+"="+s.BuildDir)
		},
		Parse: func(out tool.Output) ([]finding, error) {
			found, err := fromJSON(out.Stdout, func(line struct {
				Message struct {
					Message, Level string
					Code           struct{ Code string }
					Spans          []rustSpan
				}
			}) []finding {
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
			// cargo also fails before it compiles: a stale lock file, a crate not yet fetched.
			if out.Code != 0 && !strings.Contains(out.Stdout, `"level":"error"`) {
				found = append(found, finding{Message: out.Stderr, Fatal: true})
			}
			return found, err
		},
	},
}

// clippyFlags picks, from the repository's command, the features and the levels of lints.
// We check one crate at a time, so a list of features holds only if it is that crate's.
func clippyFlags(flags []string, ownCrate bool) (features, levels []string) {
	for i, flag := range flags {
		name, _, joined := strings.Cut(flag, "=")
		whole := flags[i:min(i+2, len(flags))]
		if joined || len(flag) > 2 && flag[1] != '-' {
			whole = whole[:1]
		}
		switch {
		case flag == "--all-features", flag == "--no-default-features" && ownCrate:
			features = append(features, flag)
		case name == "--features" && ownCrate:
			features = append(features, whole...)
		case text.Among(name, "--allow --warn --deny --forbid") || text.Among(flag[:min(2, len(flag))], "-A -W -D"):
			levels = append(levels, whole...)
		}
	}
	return features, levels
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
