package check

import (
	"fmt"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/tool"
)

// planTasks gives each file its tasks, and keeps the files that have any.
func planTasks(t *tree) {
	for _, f := range t.files {
		planFile(t, f)
	}
	if agent := t.req.Agent; agent != nil {
		noteEdited(t)
		debounce(t, *agent)
	}
	t.files = slices.DeleteFunc(t.files, func(f *file) bool { return !f.open() })
	t.out.progress.Total.Add(int64(len(t.files)))
}

func planFile(t *tree, f *file) {
	plan, err := t.planner.Plan(f.File)
	switch {
	case plan.Skip != nil:
		t.out.left(f, plan.Skip)
		return
	case err != nil:
		t.out.notice(report.Notice{Kind: report.BadInput, Cause: err})
		return
	case f.named && !slices.ContainsFunc(plan.Steps, func(s tool.Step) bool { return s.Wanted && s.Formats() }):
		t.out.left(f, whyNoFormatter(plan))
	}
	for _, step := range plan.Steps {
		if debug.On() {
			debug.Log("plan", "path", f.Path, "tool", step.Tool.Name, "role", step.Role(), "skip", step.Skip)
		}
		if step.Wanted && step.Skip == nil && step.Missed != nil {
			t.out.notice(report.Notice{Kind: report.Remark, Cause: step.WhyUnpinned(), Standing: true})
		}
		switch {
		case !step.Wanted:
		case step.Skip != nil:
			t.out.skipped(f, step.Job, step.Skip)
		case step.Sorts():
			f.sorter = &task{Job: step.Job}
		case step.Formats():
			f.formatter = &task{Job: step.Job}
		default:
			f.linters = append(f.linters, &task{Job: step.Job})
		}
	}
}

func whyNoFormatter(plan tool.Plan) error {
	why := report.NoFormatter
	for _, step := range plan.Steps {
		if step.Formats() && step.Basis != tool.Unwanted && step.Skip.Reason != report.Superseded {
			return fmt.Errorf("%s: %w", step.Tool.Name, step.Skip)
		} else if step.Formats() {
			why = report.NoneOptedIn
		}
	}
	return why.Skip()
}

// group is the tasks that one run of a tool can do together.
type group struct {
	*tool.Job
	files []*file
	tasks map[string]*task // by path
}

func groupTasks(all []*file, wanted func(*file, *task) bool) (groups []*group) {
	byIdentity := map[[2]string]*group{}
	for _, f := range all {
		for _, one := range f.tasks() {
			if !wanted(f, one) {
				continue
			}
			identity := [2]string{one.Identity, one.Role()}
			g := byIdentity[identity]
			if g == nil {
				g = &group{Job: one.Job, tasks: map[string]*task{}}
				byIdentity[identity], groups = g, append(groups, g)
			}
			g.files, g.tasks[f.Path] = append(g.files, f), one
		}
	}
	return groups
}

func (g *group) paths() (paths []string) {
	for _, f := range g.files {
		paths = append(paths, f.Path)
	}
	return paths
}

// deal gives each task its findings, and returns those that are for none of them.
func (g *group) deal(found []report.Finding) (elsewhere []report.Finding) {
	for _, finding := range found {
		if task := g.tasks[finding.Path]; task != nil {
			task.findings = append(task.findings, finding)
		} else {
			elsewhere = append(elsewhere, finding)
		}
	}
	return elsewhere
}
