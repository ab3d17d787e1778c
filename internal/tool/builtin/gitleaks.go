package builtin

import (
	"cmp"

	"github.com/handrail/handrail/internal/tool"
)

// gitleaks has no batch: given two files, it scans the whole directory.
var gitleaks = tool.Tool{
	Name:    "gitleaks",
	Oldest:  "8.22.1",
	Files:   tool.AnyFile,
	Configs: named(".gitleaks.toml", ".gitleaksignore"),
	Lint: &tool.Command{
		// Unlike JSON, SARIF quotes nothing around the secret, where there may be another.
		Args: []string{"dir", "--redact", "--report-format=sarif", "--report-path=-", "--exit-code=3", "--log-level=error", "--no-banner", "--no-color"},
		// Its rules and allow-lists go by paths, which it cannot be told for stdin.
		NeedsName: true,
		Stdin:     []string{"--", "{file}"},
		// Its findings do not tell one secret from another.
		ByLine: true,
		Codes:  []int{3},
		Hooks:  []string{"gitleaks", "gitleaks-docker", "gitleaks-system"},
		Drop: []string{"--redact", "-f=", "--report-format=", "-r=", "--report-path=", "--report-template=", "--exit-code=", "-l=", "--log-level=",
			"--diagnostics=", "--diagnostics-dir=", "--staged", "--pre-commit", "--log-opts=", "--platform=", "-s=", "--source=", "--no-git", "--pipe"},
		Verbs:  []string{"git", "dir", "directory", "file", "detect", "protect"},
		Valued: []string{"-b", "-i"},
		Tune: func(s *tool.Setup) {
			ignoreAllButText(s)
			// Beside a single file, it looks for no config.
			if config := s.Search.File(s.Dir, ".gitleaks.toml"); config != "" && flagValues(s, "-c", "--config") == nil {
				s.Flags = append(s.Flags, "--config="+relative(s.Dir, config))
			}
		},
		Parse: jsonOnStdout(func(report struct{ Runs []gitleaksRun }) (found []finding) {
			for _, run := range report.Runs {
				descriptions := map[string]string{}
				for _, rule := range run.Tool.Driver.Rules {
					descriptions[rule.ID] = rule.ShortDescription.Text
				}
				for _, r := range run.Results {
					for _, at := range r.Locations {
						found = append(found, finding{Line: at.PhysicalLocation.Region.StartLine, Rule: r.RuleID,
							Message: cmp.Or(descriptions[r.RuleID], "this looks like a secret")})
					}
				}
			}
			return found
		}),
	},
}

type gitleaksRun struct {
	Tool struct {
		Driver struct {
			Rules []struct {
				ID               string
				ShortDescription struct{ Text string }
			}
		}
	}
	Results []struct {
		RuleID    string
		Locations []struct {
			PhysicalLocation struct{ Region struct{ StartLine int } }
		}
	}
}
