package tool

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/tool/enforced"
)

// giveWay skips the steps that must leave the file to another tool, whatever their basis.
func giveWay(steps []Step, f File) {
	for i := range steps {
		step := &steps[i]
		if step.Skip == nil && step.HasPlugin != nil && !step.HasPlugin(f.Path) {
			step.Skip = report.NoPlugin.Skip()
		}
		if at := slices.IndexFunc(steps, func(other Step) bool { return other.Tool.Name == step.Tool.Twin }); at >= 0 {
			used, unused := steps[at].Tool, step.Tool
			if signsOfUse(*step, used) > signsOfUse(steps[at], unused) {
				used, unused = unused, used
			}
			for i, other := range steps {
				if other.Tool == unused && other.Skip == nil {
					steps[i].Skip = report.TwinUsed.Skip(used.Name)
				}
			}
		}
	}
}

// signsOfUse ranks the evidence that the project uses the step's tool, and not its twin.
func signsOfUse(step Step, twin *Tool) (rank int) {
	name := step.Tool.packageName()
	manifest, _ := step.Search.Config(step.From, configdetect.Candidate{Name: "package.json"}) // a broken one names neither
	for _, sign := range []bool{
		step.Basis == Enabled,
		step.Use != nil && step.Use.Rank != enforced.Listed && step.Skip == nil,
		step.Skip != nil && (step.Skip.Reason == report.HookOmits || step.Skip.Reason == report.CommandOmits),
		step.Config != nil && !slices.Contains(twin.Configs, step.Config.Candidate),
		step.Config != nil && manifest.Text("devDependencies."+name)+manifest.Text("dependencies."+name) != "",
		step.Config != nil && requires(step, name),
		step.Program != "" && files.Within(step.Search.Top(step.From), step.Program),
		step.Program != "",
	} {
		if rank *= 2; sign {
			rank++
		}
	}
	return rank
}

// requires reports whether a Python project's dependencies have a word that starts with name.
func requires(step Step, name string) bool {
	return slices.ContainsFunc([]string{"pyproject.toml", "requirements.txt", "requirements-dev.txt", "dev-requirements.txt"}, func(manifest string) bool {
		content := "\n" + strings.ToLower(string(step.Search.Read(step.Search.File(step.From, manifest))))
		return strings.Contains(content, "\n"+name) || strings.Contains(content, `"`+name) || strings.Contains(content, "'"+name)
	})
}
