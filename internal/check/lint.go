package check

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/shadow"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

type earlyRun struct{ wait, cancel func() }

// lintEarly starts the linters beside the formatter, which usually changes nothing.
func lintEarly(ctx context.Context, f *file) {
	content := *f.content
	for _, linter := range f.linters {
		if !linter.done && !linter.Command.OnDisk {
			ctx, cancel := context.WithCancel(ctx)
			linter.early = &earlyRun{parallel.Start(func() { linter.findings, linter.err = linter.Lint(ctx, f.Path, content) }), cancel}
		}
	}
}

// reset forgets what the tool said, because the content is another.
func (t *task) reset() {
	if t.early != nil {
		t.early.cancel()
		t.early.wait()
	}
	*t = task{Job: t.Job}
}

// lint pipes the file to each linter that has not answered yet.
func lint(ctx context.Context, t *tree, f *file) {
	defer t.out.progress.Done.Add(1)
	if !slices.ContainsFunc(f.linters, func(linter *task) bool { return !linter.done }) || !load(ctx, t, f) {
		return
	}
	parallel.Each(f.linters, func(linter *task) {
		if linter.early != nil {
			linter.early.wait()
			linter.early.cancel()
		} else if !linter.done {
			linter.findings, linter.err = linter.Lint(ctx, f.Path, *f.content)
		}
		// The baseline keeps what is tolerated, so one error too many brings up that one only.
		linter.findings, linter.done, linter.early = linter.Untolerated(f.Path, linter.findings), true, nil
	})
	if !f.open() {
		f.content = nil
	}
}

// lintOnDisk runs the linters that cannot read stdin, once for each project.
func lintOnDisk(ctx context.Context, t *tree) {
	onDisk := func(_ *file, one *task) bool { return one.Command.OnDisk && !one.done }
	if len(groupTasks(t.files, onDisk)) == 0 {
		return
	}
	unlike := t.source.unlikeDisk(ctx, relsOf(t.files))
	groups := groupTasks(t.files, func(f *file, one *task) bool {
		if onDisk(f, one) && unlike[f.Rel] {
			t.out.skipped(f, one.Job, report.PartlyStaged.Skip(one.Tool.Name))
			one.done = true
		}
		return onDisk(f, one) && one.Command.Stdin == nil // a user's own command takes one file at a time
	})
	if t.req.Agent == nil && slices.ContainsFunc(groups, func(g *group) bool { return g.BuildDirEnv != "" }) {
		defer shadow.Trim()
	}
	parallel.Each(groups, func(g *group) {
		for _, task := range g.tasks {
			task.done = true
		}
		if dropOverlooked(ctx, t, g); len(g.files) == 0 {
			return
		}
		found, err := withBuildDir(ctx, t.repo, *g.Job).LintFiles(ctx, g.paths())
		if err != nil {
			t.out.failed("", report.NotLinted, err)
			return
		}
		if t.req.Agent != nil {
			strikeFromBacklog(t.req.Agent.Session, g)
		}
		if t.req.Staged && slices.ContainsFunc(found, func(f report.Finding) bool { return f.Fatal && f.Path != "" }) {
			if rel := unstagedIn(ctx, t.repo, g.Job); rel != "" {
				t.out.skipped(nil, g.Job, report.UnstagedBuild.Skip(g.Tool.Name, rel))
				return
			}
		}
		elsewhere := g.deal(found)
		if at := slices.IndexFunc(elsewhere, func(f report.Finding) bool { return f.Fatal }); at >= 0 {
			cause := elsewhere[at].Message
			if elsewhere[at].Path = files.Show(t.req.Dir, elsewhere[at].Path); elsewhere[at].Path != "" {
				cause = elsewhere[at].String()
			}
			t.out.skipped(nil, g.Job, report.BrokenBuild.Skip(g.Tool.Name, cause))
		}
	})
}

// dropOverlooked names the files for which the linter's silence would not mean clean.
func dropOverlooked(ctx context.Context, t *tree, g *group) {
	if g.Overlooks == nil {
		return
	}
	why := g.Overlooks(ctx, g.paths())
	g.files = slices.DeleteFunc(g.files, func(f *file) bool {
		if why[f.Path] != "" {
			t.out.skipped(f, g.Job, report.Overlooked.Skip(g.Tool.Name, why[f.Path]))
		}
		return why[f.Path] != ""
	})
}

// withBuildDir keeps a linter's build out of git status, and apart from other checkouts'.
func withBuildDir(ctx context.Context, repo *git.Repo, job tool.Job) *tool.Job {
	if job.BuildDirEnv == "" {
		return &job
	}
	if repo != nil && job.BuildDir != "" {
		if rel, below := files.Below(repo.Top, job.BuildDir); below {
			ignored, err := repo.Ignored(ctx, rel+"/")
			if debug.Dropped("asking whether the build is ignored", err); len(ignored) > 0 {
				return &job
			}
		}
	}
	builds := shadow.Builds()
	builds.Prune()
	build := builds.Sub(state.Key(job.Tool.Name, job.Dir))
	debug.Dropped("marking a build as in use", build.Save("project", job.Dir))
	job.Env = append(slices.Clone(job.Env), job.BuildDirEnv+"="+build.Path)
	return job.Rewritten(func(word string) string { return strings.Replace(word, "{build}", build.Path, 1) })
}

// unstagedIn names a file in the job's project whose work-tree copy is not what is being committed.
func unstagedIn(ctx context.Context, repo *git.Repo, job *tool.Job) string {
	changes, err := repo.Status(ctx)
	debug.Dropped("listing unstaged changes", err)
	blobs := map[string]string{}
	for _, c := range changes {
		if _, inProject := files.Below(job.Dir, repo.Path(c.Path)); inProject && job.Tool.Handles(c.Path, "") {
			blobs[c.Path] = c.Blob
		}
	}
	differing, err := repo.Differing(ctx, blobs)
	debug.Dropped("comparing unstaged changes", err)
	for _, rel := range slices.Sorted(maps.Keys(differing)) {
		if differing[rel] {
			return rel
		}
	}
	return ""
}
