package tool

import (
	"cmp"
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/tool/enforced"
)

// Project says how a tool checks a whole project.
type Project struct {
	// Command is nil for a linter of files, whose Lint then serves.
	Command *Command
	// Operands name the whole project, unless the Setup has its own.
	Operands []string
	// Markers are the names of the files that mark a project's directory.
	Markers []string
	// Reads has globs for what else, besides the tool's Files and those, can change its verdict.
	Reads []string
	// Uses lists the absolute directories outside a project whose code it reads.
	Uses func(*Setup) []string
	// Follows is set for a tool whose config alone says what it reads. It tells whether one of the
	// repository's commands checks the project of Setup.From. A project with none is checked all the same.
	Follows func(*Setup) bool
	// Checked lists the files and directories that a run got through, for a tool that goes on past a part that it cannot build.
	// Without it, a run is complete unless it has a fatal finding.
	Checked func(Output) []string
}

// Reads reports whether a change to the file at rel can change the tool's verdict on a project.
func (t *Tool) Reads(rel string) bool {
	return t.Project != nil && (t.Handles(rel, "") || slices.Contains(t.Project.Markers, path.Base(rel)) || Matches(t.Project.Reads, rel))
}

// Checks tells a checker of projects from a tool that files get one by one.
func (j *Job) Checks() bool { return j.Tool.Project != nil && j.Command == j.Tool.Project.Command }

// IsRead reports whether some tool reads the file when it checks a project. It looks at no config.
func (p *Planner) IsRead(rel string) bool {
	return slices.ContainsFunc(p.tools, func(t *Tool) bool { return t.Reads(rel) })
}

// PlanProject goes through the tools that read the file when they check its project.
func (p *Planner) PlanProject(f File) (all []Step, err error) {
	for _, tool := range p.tools {
		if tool.Reads(f.Rel) {
			steps, err := p.projectSteps(tool, f)
			if err != nil {
				return nil, err
			}
			all = append(all, steps...)
		}
	}
	return all, nil
}

func (p *Planner) projectSteps(tool *Tool, f File) ([]Step, error) {
	if p.Settings.Exclude.Match(f.Rel) {
		return nil, nil
	}
	f.Info, f.Manifest = nil, !tool.Handles(f.Rel, "")
	steps, err := p.steps(tool, cmp.Or(tool.Project.Command, tool.Lint), f, "")
	own := len(steps)
	for _, twin := range p.tools {
		if twin.Project != nil && (twin.Twin == tool.Name || twin.Name == tool.Twin) {
			rivals, _ := p.steps(twin, twin.Project.Command, f, "") // the twin's own turn reports that
			steps = append(steps, rivals...)
			giveWay(steps, f)
		}
	}
	p.sift(steps[:own], f)
	return steps[:own], err
}

// followed keeps the commands that are known to check the file's project.
func (p *Planner) followed(uses []*enforced.Use, tool *Tool, f File) []*enforced.Use {
	return slices.DeleteFunc(slices.Clone(uses), func(u *enforced.Use) bool {
		return u.Unknown || u.Rank == enforced.Listed || strings.Contains(u.Dir, shell.Unknown) || !tool.Project.Follows(&Setup{
			Search: p.search, From: filepath.Dir(f.Path), Dir: u.WorkDir, Flags: u.Flags, Operands: u.Operands, Named: u.Named,
		})
	})
}

// Reached returns a wanted step for each project that holds a changed file, or uses one that is reached.
// A file that is gone reaches every tool. named lists the work tree's files that have one of some names. One tool's broken config does not keep the others out.
func (p *Planner) Reached(changed []File, named func(names []string) ([]string, error)) (reached []Step, err error) {
	for _, tool := range p.tools {
		var paths []string
		add := func(f File) {
			steps, planErr := p.projectSteps(tool, f)
			err = cmp.Or(err, planErr)
			for _, step := range steps {
				if step.Wanted && !slices.ContainsFunc(reached, func(other Step) bool { return other.ProjectKey() == step.ProjectKey() }) {
					reached = append(reached, step)
				}
			}
		}
		for _, f := range changed {
			if tool.Reads(f.Rel) || tool.Project != nil && f.Info == nil {
				paths = append(paths, f.Path)
				add(f)
			}
		}
		if paths == nil || tool.Project.Uses == nil {
			continue
		}
		markers, listErr := named(tool.Project.Markers)
		err = cmp.Or(err, listErr)
		for _, marker := range p.users(tool, markers, paths) {
			add(marker)
		}
	}
	return reached, err
}

// users picks the markers of the projects that use one of the paths, directly or through others.
func (p *Planner) users(tool *Tool, markers, paths []string) (users []File) {
	uses := map[string][]string{}
	for _, marker := range markers {
		steps, _ := p.projectSteps(tool, p.File(marker)) // a broken project elsewhere is no concern of this change
		for _, step := range steps {
			if step.Wanted {
				uses[marker] = append(uses[marker], tool.Project.Uses(&step.Setup)...)
			}
		}
	}
	for next := 0; next < len(paths); next++ {
		changed := paths[next]
		for _, marker := range markers {
			// Any part of a project that is reached may have changed with it.
			if slices.ContainsFunc(uses[marker], func(dir string) bool {
				return files.Within(dir, changed) || slices.Contains(markers, changed) && files.Within(filepath.Dir(changed), dir)
			}) {
				paths, users = append(paths, marker), append(users, p.File(marker))
				delete(uses, marker)
			}
		}
	}
	return users
}

// ProjectArgs is the command line that checks the whole project.
func (j *Job) ProjectArgs() []string {
	if j.Operands != nil && j.Checks() {
		return j.BatchArgs(j.Operands)
	}
	return j.BatchArgs(j.Tool.Project.Operands)
}

// ProjectKey is equal for jobs that check the same project in the same way.
func (j *Job) ProjectKey() string { return j.Identity + "\x00" + strings.Join(j.ProjectArgs(), "\x00") }

// Verdict is what a run over a whole project found.
type Verdict struct {
	Findings []report.Finding `json:"findings"`
	// Checked is nil for a tool that does not say.
	Checked []string `json:"checked"`
}

// Covers reports whether the run would have found what is wrong in a file.
func (v Verdict) Covers(path string) bool {
	if v.Checked == nil {
		return !slices.ContainsFunc(v.Findings, func(f report.Finding) bool { return f.Fatal })
	}
	return slices.ContainsFunc(v.Checked, func(part string) bool { return files.Within(part, path) })
}

// Check runs over the whole project.
func (j *Job) Check(ctx context.Context) (v Verdict, err error) {
	if j.InTree != nil {
		j = new(*j)
		j.InTree(&j.Setup)
	}
	result, err := j.run(ctx, j.ProjectArgs(), "", j.Command.Codes)
	if err != nil {
		return v, err
	}
	if checked := j.Tool.Project.Checked; checked != nil {
		v.Checked = append([]string{}, checked(Output{Stdout: result.Stdout, Stderr: result.Stderr, Code: result.Code})...)
	}
	v.Findings, err = j.read(result)
	return v, err
}

// Rewritten is the job with a change to each of its arguments, variables and directories.
func (j Job) Rewritten(change func(string) string) *Job {
	each := func(words []string) []string {
		words = slices.Clone(words)
		for i, word := range words {
			if name, value, joined := strings.Cut(word, "="); joined && !filepath.IsAbs(word) {
				words[i] = name + "=" + change(value)
			} else {
				words[i] = change(word)
			}
		}
		return words
	}
	j.Dir, j.BuildDir = change(j.Dir), change(j.BuildDir)
	j.Flags, j.Operands, j.Tail, j.Env = each(j.Flags), each(j.Operands), each(j.Tail), each(j.Env)
	return &j
}
