package check

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// ErrUnfitFile is wrapped by Try's error where the file is at fault, and not the tool.
var ErrUnfitFile = errors.New("it cannot read the file")

// Try runs a job on a file as a hook would, writes nothing, and returns what
// kept it from a verdict. Findings are a verdict.
func Try(ctx context.Context, repo *git.Repo, job *tool.Job, path string) error {
	if job.Command.OnDisk && job.Command.Stdin == nil {
		found, err := withBuildDir(ctx, repo, *job).LintFiles(ctx, []string{path})
		return cmp.Or(unbuilt(job, found), err)
	}
	run := func(content string) (err error) {
		if job.Formats() {
			_, err = job.Format(ctx, path, content)
		} else {
			_, err = job.Lint(ctx, path, content)
		}
		return err
	}
	content, err := files.Read(path)
	if err != nil || text.Binary(string(content)) {
		return ErrUnfitFile
	}
	if err = run(string(content)); tool.Rejected(err) && run("") == nil {
		return fmt.Errorf("%w: %w", ErrUnfitFile, err)
	}
	return err
}

// TryProjects runs checkers on the work tree as a stop would, so in the shadow if they write,
// and returns what kept each from a verdict.
func TryProjects(ctx context.Context, repo *git.Repo, jobs []*tool.Job) (errs []error) {
	if len(jobs) == 0 {
		return nil
	}
	req := Request{Dir: repo.Top}
	t := newTree(&req, newCollector(req), new(configdetect.Search), repo)
	defer t.close()
	var projects []*project
	for _, job := range jobs {
		projects = append(projects, &project{Job: job})
	}
	disk, err := snapshot{}, errors.New("the settings cannot be read")
	if t.planner != nil {
		disk, _, err = snapWorkTree(ctx, t)
	}
	if err == nil {
		site := newSite(t, disk, projects)
		defer site.close()
		parallel.Each(projects, func(p *project) { p.now, p.err = site.check(ctx, p.Job, disk) })
	}
	for _, p := range projects {
		errs = append(errs, cmp.Or(err, p.err, unbuilt(p.Job, p.now.Findings)))
	}
	return errs
}

// unbuilt picks an error that no file is to blame for, such as a dependency that is not there.
func unbuilt(job *tool.Job, found []report.Finding) error {
	for _, f := range found {
		if f.Fatal && f.Path == "" {
			return report.BrokenBuild.Skip(job.Tool.Name, f.Message)
		}
	}
	return nil
}
