package optin

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/tool"
)

// target is a directory in which to opt in to a job's tool.
type target struct {
	Job *tool.Job
	Dir string
	// loose is set if the files that ask for it are in no project.
	loose bool
}

// placeAll places the opt-ins that the jobs ask for, in the work tree at top whose files are paths.
// It leaves out those for loose files that would claim other kinds of file around a project.
func placeAll(jobs []*tool.Job, top string, paths []string) (targets, leftOut []target, err error) {
	var asked []target
	projects := map[string][]string{}
	for _, job := range jobs {
		name := job.Tool.Name
		if _, known := projects[name]; !known {
			projects[name] = manifests(job, paths)
		}
		one, err := place(job, top, projects[name] != nil)
		if err != nil {
			return nil, nil, err
		}
		list := &asked
		if one.loose && claimsOtherKinds(job) && slices.ContainsFunc(projects[name], one.holds) {
			list = &leftOut
		}
		if !slices.ContainsFunc(*list, func(t target) bool { return t.Job.Tool == job.Tool && t.Dir == one.Dir }) {
			*list = append(*list, one)
		}
	}
	for _, one := range asked {
		if !slices.ContainsFunc(asked, one.servedBy) {
			targets = append(targets, one)
		}
	}
	return targets, leftOut, nil
}

func manifests(job *tool.Job, paths []string) (found []string) {
	for _, path := range paths {
		if init := job.Tool.Init; init != nil && slices.Contains(init.Manifests, filepath.Base(path)) {
			found = append(found, path)
		}
	}
	return found
}

// place picks the tool's own config, else the workspace, else the nearest project.
func place(job *tool.Job, top string, hasProjects bool) (target, error) {
	init := job.Tool.Init
	if init == nil {
		return target{Job: job, Dir: top}, nil
	} else if job.Config != nil {
		return target{Job: job, Dir: job.Config.Dir()}, nil
	}
	workspace, err := job.Search.Config(job.From, init.Workspaces...)
	switch manifest := job.Search.File(job.From, init.Manifests...); {
	case err != nil:
		return target{}, err
	case workspace != nil:
		return target{Job: job, Dir: workspace.Dir()}, nil
	case manifest != "":
		return target{Job: job, Dir: filepath.Dir(manifest)}, nil
	case job.Use == nil && (hasProjects || claimsOtherKinds(job)):
		return target{Job: job, Dir: job.From, loose: true}, nil
	}
	return target{Job: job, Dir: top, loose: true}, nil
}

// claimsOtherKinds reports whether a config brings in more than the files that call for it, as
// prettier's does Markdown. A command of the repository's keeps a tool to its own files.
func claimsOtherKinds(job *tool.Job) bool { return job.Tool.Init.Files != nil && job.Use == nil }

func (t target) holds(path string) bool {
	return strings.HasPrefix(path, t.Dir+string(filepath.Separator))
}

// servedBy reports whether a new config in outer makes one here needless.
func (t target) servedBy(outer target) bool {
	return t.Job.Tool == outer.Job.Tool && t.Job.Config == nil && outer.holds(t.Dir) && (t.loose || !outer.loose)
}
