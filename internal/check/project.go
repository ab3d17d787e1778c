package check

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

// project is one checker's work on one project.
type project struct {
	*tool.Job
	// now is the verdict on the tree, and found the part of it that the change caused.
	now   tool.Verdict
	found []report.Finding
	err   error
}

// reportable leaves what does not compile to the compiler, and out the files that a hook spares a checker.
func (p *project) reportable(found []report.Finding) []report.Finding {
	return slices.DeleteFunc(slices.Clone(found), func(f report.Finding) bool {
		if !p.Checks() {
			return f.Fatal
		}
		return p.Given != nil && p.Tool.Handles(f.Path, "") && !p.Given(f.Path)
	})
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
		sayOnce(t, report.Notice{Kind: report.Skipped, Outcome: report.ProjectNotChecked, Cause: err})
	}
	site := newSite(t, s.disk, projects)
	defer site.close()
	// Each goes at its own pace, so that a slow checker does not use up the time of another's baseline.
	var waits []func()
	for _, p := range projects {
		waits = append(waits, parallel.Start(func() { p.found, p.err = p.judge(ctx, site, s) }))
	}
	for _, wait := range waits {
		wait()
	}
	for _, p := range projects {
		debug.Log("project", "tool", p.Tool.Name, "dir", p.Dir, "findings", len(p.now.Findings), "new", len(p.found), "failed", p.err != nil)
		reportProject(t, s, p)
	}
}

// judge returns the findings that the change caused.
func (p *project) judge(ctx context.Context, site *site, s trees) (found []report.Finding, err error) {
	t := site.tree
	if found, again := heldBefore(t, p.Job, s.tree); again {
		return found, nil
	}
	// What is remembered cannot know of ignored files, so it may excuse a finding but never convict.
	excused := func() bool {
		old, known := recall(t, p.Job, s.baseline)
		return len(p.reportable(p.now.Findings)) == 0 || known && len(p.reportable(caused(ctx, t, s, p.now, old))) == 0
	}
	var known bool
	if p.now, known = recall(t, p.Job, s.tree); known && excused() {
		return nil, nil
	}
	if p.now, err = site.check(ctx, p.Job, s.tree); err != nil || excused() {
		return nil, err
	}
	for i, baseline := range append([]snapshot{s.baseline}, s.merged...) {
		old, err := site.check(ctx, p.Job, baseline)
		if err != nil {
			return nil, err
		}
		// A finding counts if every baseline lacks it.
		lacked := p.reportable(caused(ctx, t, trees{tree: s.tree, baseline: baseline}, p.now, old))
		if found = slices.DeleteFunc(lacked, func(f report.Finding) bool { return i > 0 && !slices.Contains(found, f) }); len(found) == 0 {
			break
		}
	}
	return found, nil
}

var errOverrun = errors.New("timed out")

// planProjects may return an error beside the projects that it does not concern.
func planProjects(ctx context.Context, t *tree, edited []string) (s trees, projects []*project, err error) {
	changed := edited
	snap := sync.OnceValues(func() (trees, error) { return snapTrees(ctx, t, edited) })
	if x, committing := t.source.(*index); committing {
		for _, c := range x.staged {
			changed = append(changed, c.Path, c.OldPath)
		}
		slices.Sort(changed)
	} else if edited == nil {
		if s, err = snap(); err != nil {
			return s, nil, err
		}
		changed = s.tree.differing(s.baseline)
	}
	steps, unplanned := reachedSteps(ctx, t, slices.Compact(changed))
	if len(steps) == 0 {
		return s, nil, unplanned
	} else if s, err = snap(); err != nil {
		return s, nil, err
	}
	for _, step := range steps {
		switch {
		case s.tree.key(step.Tool) == s.baseline.key(step.Tool):
			hold(t, step.Job, s.tree, nil) // what was undone holds anew if it comes back
		case step.Skip == nil:
			projects = append(projects, &project{Job: step.Job})
		case step.Checks() && !step.Tool.Convention && firstWord(t, step.Skip.Error()): // a linter of files has said so already
			t.out.skipped(nil, step.Job, step.Skip)
		}
	}
	return s, projects, unplanned
}

// reachedSteps leaves out the checkers that wait for a later moment, or rest.
func reachedSteps(ctx context.Context, t *tree, rels []string) ([]tool.Step, error) {
	var changed []tool.File
	for _, rel := range rels {
		if rel != "" {
			changed = append(changed, t.planner.File(t.repo.Path(rel)))
		}
	}
	listed := map[string][]string{} // a language's tools ask for the same names
	steps, err := t.planner.Reached(changed, func(names []string) (_ []string, err error) {
		key := strings.Join(names, "/")
		if _, asked := listed[key]; !asked {
			listed[key], err = t.repo.Named(ctx, names)
		}
		return t.repo.Paths(listed[key]), err
	})
	return slices.DeleteFunc(steps, func(step tool.Step) bool {
		return t.req.Agent != nil && step.At == settings.AtCommit || rests(t.req.session(), step.Job)
	}), err
}

// sayOnce gives a notice of something that lasts.
func sayOnce(t *tree, n report.Notice) {
	if n.Standing = true; firstWord(t, n.String()) {
		t.out.notice(n)
	}
}

// firstWord does for an agent's commits what the answer to an event does with standing notices.
func firstWord(t *tree, notice string) bool {
	return t.req.Committer == "" || t.req.Strict || state.FirstTime(t.req.Committer, "told-"+state.Key(notice))
}

// reportProject says a failure once, and lets it block nothing.
func reportProject(t *tree, s trees, p *project) {
	notice := report.Notice{Kind: report.Skipped, Outcome: report.ProjectNotChecked, Cause: p.err}
	if errors.Is(p.err, errOverrun) && overran(t.req.session(), p.Job) {
		notice.Cause = fmt.Errorf("%w, a second time, so it rests for this session", p.err)
	}
	if p.err != nil {
		sayOnce(t, notice)
		return
	}
	if blocking, blocked := blocker(t, s, p.Job, p.now); blocked && p.Checks() && len(p.found) == 0 {
		cause := blocking.Message
		if blocking.Path = files.Show(t.req.Dir, blocking.Path); blocking.Path != "" {
			cause = blocking.String()
		}
		notice.Cause = report.BrokenBuild.Skip(p.Tool.Name, cause)
		sayOnce(t, notice)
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
	paths, done := takeEdited(req.Agent.Session, out)
	defer done()
	for _, path := range paths {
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
