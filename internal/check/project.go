package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/tool"
)

// project is one checker's work on one project.
type project struct {
	*tool.Job
	now, old tool.Verdict
	// found is what the change caused, once done is set.
	found []report.Finding
	done  bool
	err   error
}

// reportable leaves what does not compile to the compiler.
func (p *project) reportable(found []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(found), func(f report.Finding) bool { return f.Fatal && !p.Checks() })
}

// checkProjects judges the projects that a change can reach, as whole trees. At a stop,
// edited has the files that the session has changed since its last one.
func checkProjects(ctx context.Context, t *tree, edited []string) {
	if t.repo == nil || t.planner == nil {
		return
	}
	limit := t.planner.Settings.Limits.ProjectTime.Duration
	ctx, cancel := context.WithTimeoutCause(ctx, limit, fmt.Errorf("%w after %s (limits.project_time)", errOverrun, limit))
	defer cancel()
	s, projects, err := planProjects(ctx, t, edited)
	if err != nil {
		t.out.notice(report.Notice{Kind: report.Skipped, Outcome: report.ProjectNotChecked, Cause: err, Standing: true})
		return
	}
	site := &site{tree: t, disk: s.disk}
	defer site.close()
	open := func() []*project {
		return slices.DeleteFunc(slices.Clone(projects), func(p *project) bool { return p.done || p.err != nil })
	}
	// What is remembered cannot know of ignored files, so it may excuse a finding but never convict.
	excused := func(p *project) bool {
		old, known := recall(t, p.Job, s.baseline)
		return len(p.reportable(p.now.Findings)) == 0 || known && len(p.reportable(caused(ctx, t, s, p.now, old))) == 0
	}
	for _, p := range projects {
		if p.found, p.done = heldBefore(t, p.Job, s.tree); !p.done {
			p.now, p.done = recall(t, p.Job, s.tree)
			p.done = p.done && excused(p)
		}
	}
	site.check(ctx, s.tree, open(), func(p *project) *tool.Verdict { return &p.now })
	for _, p := range open() {
		p.done = excused(p)
	}
	site.check(ctx, s.baseline, open(), func(p *project) *tool.Verdict { return &p.old })
	for _, p := range open() {
		p.found = p.reportable(caused(ctx, t, s, p.now, p.old))
	}
	for _, p := range projects {
		debug.Log("project", "tool", p.Tool.Name, "dir", p.Dir, "findings", len(p.now.Findings), "new", len(p.found), "failed", p.err != nil)
		reportProject(t, s, p)
	}
}

var errOverrun = errors.New("timed out")

func planProjects(ctx context.Context, t *tree, edited []string) (s trees, projects []*project, err error) {
	changed := edited
	if edited == nil {
		if s, err = snapTrees(ctx, t, nil); err != nil {
			return s, nil, err
		}
		changed = s.tree.differing(s.baseline)
	}
	steps, err := reachedSteps(ctx, t, changed)
	if err != nil || steps == nil {
		return s, nil, err
	} else if edited != nil {
		if s, err = snapTrees(ctx, t, edited); err != nil {
			return s, nil, err
		}
	}
	for _, step := range steps {
		switch {
		case s.tree.key(step.Tool) == s.baseline.key(step.Tool):
		case step.Skip == nil:
			projects = append(projects, &project{Job: step.Job})
		case step.Checks() && !step.Tool.Convention: // a linter of files has said so already
			t.out.skipped(nil, step.Job, step.Skip)
		}
	}
	return s, projects, nil
}

// reachedSteps leaves out the checkers that wait for a later moment, or rest.
func reachedSteps(ctx context.Context, t *tree, rels []string) ([]tool.Step, error) {
	var changed []tool.File
	for _, rel := range rels {
		changed = append(changed, tool.File{Path: t.repo.Path(rel), Rel: rel})
	}
	steps, err := t.planner.Reached(changed, func(names []string) ([]string, error) {
		rels, err := t.repo.Named(ctx, names)
		return t.repo.Paths(rels), err
	})
	return slices.DeleteFunc(steps, func(step tool.Step) bool {
		return t.req.Agent != nil && step.At == settings.AtCommit || rests(t.req.session(), step.Job)
	}), err
}

// reportProject says a failure once, and lets it block nothing.
func reportProject(t *tree, s trees, p *project) {
	notice := report.Notice{Kind: report.Skipped, Outcome: report.ProjectNotChecked, Cause: p.err, Standing: true}
	if errors.Is(p.err, errOverrun) && overran(t.req.session(), p.Job) {
		notice.Cause = fmt.Errorf("%w, a second time, so it rests for this session", p.err)
	}
	if p.err != nil {
		t.out.notice(notice)
		return
	}
	if blocking, blocked := blocker(t, s, p.Job, p.now); blocked && p.Checks() && len(p.found) == 0 {
		cause := blocking.Message
		if blocking.Path = files.Show(t.req.Dir, blocking.Path); blocking.Path != "" {
			cause = blocking.String()
		}
		notice.Cause = report.BrokenBuild.Skip(p.Tool.Name, cause)
		t.out.notice(notice)
	}
	found := hold(t, p.Job, s.tree, p.found)
	t.out.update(func(r *Report) {
		// The file's own linters may have found it too.
		r.Findings = append(r.Findings, slices.DeleteFunc(found, func(f report.Finding) bool {
			return slices.ContainsFunc(r.Findings, func(said report.Finding) bool {
				return said.Path == f.Path && said.Line == f.Line && said.Column == f.Column && said.Message == f.Message
			})
		})...)
	})
}

// session is the agent whom a finding holds once, or "" if findings always count.
func (r *Request) session() string {
	if r.Agent != nil {
		return r.Agent.Session
	}
	return r.Committer
}

// checkProjectsAtStop takes up the files that a session has changed since its last stop.
func checkProjectsAtStop(ctx context.Context, req Request, out *collector) {
	byTop := map[string][]string{}
	for _, path := range takeEdited(req.Agent.Session, out) {
		top := files.WorkTreeTop(filepath.Dir(path))
		if rel, below := files.Below(top, path); top != "" && below {
			byTop[top] = append(byTop[top], rel)
		}
	}
	var jobs []func()
	for top, edited := range byTop {
		jobs = append(jobs, func() {
			t := newTree(&req, out, new(configdetect.Search), repoAt(top))
			defer t.close()
			if err := openWorkTree(ctx, t); err == nil {
				checkProjects(ctx, t, edited)
			}
		})
	}
	parallel.Do(jobs...)
}

// checkProjectsOfCommit is for a hook runner, which names files in the work tree.
func checkProjectsOfCommit(ctx context.Context, req Request, out *collector) error {
	req.Staged = true
	trees, err := selectFiles(ctx, req, out)
	for _, t := range trees {
		if err == nil {
			checkProjects(ctx, t, nil)
		}
		t.close()
	}
	return err
}
