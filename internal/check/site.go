package check

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/shadow"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

// site is where checkers run: in the work tree if that is the tree to check, else in its one shadow.
// Sessions take turns there, since the tools' caches are shared.
type site struct {
	*tree
	disk snapshot
	// asked is when we began to wait. A verdict that is newer is as good as our own.
	asked  time.Time
	unlock func()
	shadow *shadow.Shadow
}

func (s *site) close() {
	if s.shadow != nil {
		s.shadow.Close()
	}
	if s.unlock != nil {
		s.unlock()
		shadow.Trim()
	}
}

// enter waits for its turn. Where nothing can be locked, as in a sandbox, nothing is shared either.
func (s *site) enter(ctx context.Context) error {
	if !s.asked.IsZero() {
		return nil
	}
	s.asked = time.Now()
	for ctx.Err() == nil {
		unlock, err := s.state().Lock(".projects", 200*time.Millisecond)
		if s.unlock = unlock; !errors.Is(err, state.ErrBusy) {
			debug.Dropped("taking a turn at the projects", err)
			return nil
		}
	}
	return errors.New("another session's check took all of limits.project_time")
}

// check gives each project its verdict on a tree, or its error.
func (s *site) check(ctx context.Context, snap snapshot, projects []*project, verdict func(*project) *tool.Verdict) {
	if len(projects) == 0 {
		return
	}
	if err := s.enter(ctx); err != nil {
		for _, p := range projects {
			p.err = err
		}
		return
	}
	var here, elsewhere []*project
	for _, p := range projects {
		if shared, fresh := recallSince(s.tree, p.Job, snap, s.asked); fresh {
			*verdict(p) = shared
		} else if p.Writes == nil && snap.key(p.Tool) == s.disk.key(p.Tool) {
			here = append(here, p)
		} else {
			elsewhere = append(elsewhere, p)
		}
	}
	parallel.Each(here, func(p *project) { *verdict(p), p.err = withBuildDir(ctx, s.repo, *p.Job).Check(ctx) })
	// Someone may have written meanwhile, and what they broke is not this change's.
	if here != nil && ctx.Err() == nil {
		after, _, err := snapWorkTree(ctx, s.tree)
		for _, p := range here {
			if err != nil || after.key(p.Tool) != s.disk.key(p.Tool) || verdict(p).Findings != nil && s.disk.touched(ctx, s.tree, p.Tool) {
				elsewhere = append(elsewhere, p)
			} else if p.err == nil {
				memorize(s.tree, p.Job, snap, *verdict(p))
			}
		}
	}
	if elsewhere == nil {
		return
	}
	env, err := s.sync(ctx, snap, elsewhere)
	run := func(p *project) {
		if p.err = err; err == nil {
			*verdict(p), p.err = s.checkShadow(ctx, p.Job, env)
		}
		if p.err == nil {
			memorize(s.tree, p.Job, snap, *verdict(p))
		}
	}
	// What one writes, another may write too, or read.
	var readers []*project
	for _, p := range elsewhere {
		if p.Writes != nil {
			run(p)
		} else {
			readers = append(readers, p)
		}
	}
	parallel.Each(readers, run)
}

// sync makes the shadow the tree, and returns the variables that keep a command in it.
func (s *site) sync(ctx context.Context, snap snapshot, projects []*project) (env []string, err error) {
	if s.shadow == nil {
		if s.shadow, err = shadow.Open(s.repo.WithIndex(""), "projects"); err != nil {
			return nil, err
		}
	}
	for _, p := range projects {
		s.shadow.Own = append(s.shadow.Own, p.Writes...)
	}
	synced, err := s.shadow.Sync(ctx, func(repo *git.Repo) ([]weave.File, error) {
		if repo.Top != s.repo.Top {
			return nil, nil
		}
		return snap.overrides(ctx, s.tree)
	})
	for _, w := range synced.Warnings {
		if w.Cause == shadow.Editable || w.Cause == shadow.Dependent {
			s.out.notice(report.Notice{Kind: report.Remark, Path: w.Path, Cause: report.LeadsBack.Skip(), Standing: true})
		}
	}
	return synced.Env, err
}

// checkShadow words the verdict as if it were on the work tree.
func (s *site) checkShadow(ctx context.Context, job *tool.Job, env []string) (tool.Verdict, error) {
	job = job.Rewritten(s.shadow.Map)
	if !files.IsDir(job.Dir) { // the project is new
		return tool.Verdict{}, nil
	}
	if job.Env = slices.Concat(env, job.Env); job.Command.Program != "" && files.Exists(s.shadow.Map(job.Program)) {
		job.Copy = &tool.Copy{Program: s.shadow.Map(job.Program), Lead: job.Lead, Environ: job.Environ}
	}
	v, err := withBuildDir(ctx, nil, *job).Check(ctx)
	for i := range v.Findings {
		f := &v.Findings[i]
		f.Path, f.Message = s.shadow.Unmap(f.Path), s.shadow.Unmap(f.Message)
	}
	for i := range v.Checked {
		v.Checked[i] = s.shadow.Unmap(v.Checked[i])
	}
	if tool.Rejected(err) { // as on a config that the tree lacks: it gave up on all of it
		return tool.Verdict{Findings: []report.Finding{{Tool: job.Tool.Name, Message: strings.TrimSpace(s.shadow.Unmap(err.Error())), Fatal: true}}}, nil
	}
	return v, err
}
