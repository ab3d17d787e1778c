package check

import (
	"context"
	"errors"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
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
	// own has the paths that the checkers write.
	own []string
	// slots bounds the checkers that run at once.
	slots chan struct{}
	// writing lets a checker that writes run alone: what it writes, another may write too, or read.
	writing sync.RWMutex

	turn    sync.Once
	turnErr error
	unlock  func()
	// asked is when we began to wait. A verdict that is newer is as good as our own.
	asked time.Time

	// vacant guards the rest. The shadow keeps the tree called holds for as long as it has users.
	vacant *sync.Cond
	shadow *shadow.Shadow
	holds  string
	users  int
	env    []string
}

func newSite(t *tree, disk snapshot, projects []*project) *site {
	s := &site{tree: t, disk: disk, slots: make(chan struct{}, runtime.GOMAXPROCS(0)+2), vacant: sync.NewCond(new(sync.Mutex))}
	for _, p := range projects {
		s.own = append(s.own, p.Writes...)
	}
	return s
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
	s.turn.Do(func() {
		for s.asked = time.Now(); ctx.Err() == nil; {
			unlock, err := s.state().Lock(".projects", 200*time.Millisecond)
			if s.unlock = unlock; !errors.Is(err, state.ErrBusy) {
				debug.Dropped("taking a turn at the projects", err)
				return
			}
		}
		s.turnErr = errors.New("another session's check took all of limits.project_time")
	})
	return s.turnErr
}

// check returns a checker's verdict on a tree.
func (s *site) check(ctx context.Context, job *tool.Job, snap snapshot) (v tool.Verdict, err error) {
	if err := s.enter(ctx); err != nil {
		return v, err
	} else if shared, fresh := recallSince(s.tree, job, snap, s.asked); fresh {
		return shared, nil
	}
	inPlace := job.Writes == nil && snap.key(job.Tool) == s.disk.key(job.Tool)
	if inPlace {
		v, err = s.run(ctx, withBuildDir(ctx, s.repo, *job))
		// Someone may have written meanwhile, and what they broke is not this change's.
		clean := err == nil && len(v.Findings) == 0
		if inPlace = ctx.Err() != nil || s.disk.stands(ctx, s.tree, job.Tool); !inPlace && clean {
			return v, nil
		}
	}
	if !inPlace {
		v, err = s.checkShadow(ctx, job, snap)
	}
	if err == nil && ctx.Err() == nil {
		memorize(s.tree, job, snap, v)
	}
	return v, err
}

func (s *site) run(ctx context.Context, job *tool.Job) (tool.Verdict, error) {
	s.slots <- struct{}{}
	defer func() { <-s.slots }()
	return job.Check(ctx)
}

// occupy makes the shadow the tree, once no checker needs it to be another.
func (s *site) occupy(ctx context.Context, snap snapshot) (leave func(), err error) {
	name := snap.keyOf(func(string) bool { return true })
	s.vacant.L.Lock()
	defer s.vacant.L.Unlock()
	for s.users > 0 && s.holds != name {
		s.vacant.Wait()
	}
	if s.holds != name {
		if s.holds = ""; ctx.Err() != nil {
			return nil, errCrowdedOut
		} else if s.env, err = s.sync(ctx, snap); err != nil {
			return nil, err
		}
	}
	s.holds, s.users = name, s.users+1
	return func() {
		s.vacant.L.Lock()
		defer s.vacant.L.Unlock()
		s.users--
		s.vacant.Broadcast()
	}, nil
}

var errCrowdedOut = errors.New("another checker took all of limits.project_time")

// sync returns the variables that keep a command in the shadow.
func (s *site) sync(ctx context.Context, snap snapshot) (env []string, err error) {
	if s.shadow == nil {
		if s.shadow, err = shadow.Open(s.repo.WithIndex(""), "projects"); err != nil {
			return nil, err
		}
		s.shadow.Own = s.own
	}
	synced, err := s.shadow.Sync(ctx, func(repo *git.Repo) ([]weave.File, error) {
		if repo.Top != s.repo.Top {
			return nil, nil
		}
		return snap.overrides(ctx, s.tree)
	})
	for _, w := range synced.Warnings {
		if w.Cause == shadow.Editable || w.Cause == shadow.Dependent {
			sayOnce(s.tree, report.Notice{Kind: report.Remark, Path: w.Path, Cause: report.LeadsBack.Skip()})
		}
	}
	return synced.Env, err
}

// checkShadow words the verdict as if it were on the work tree.
func (s *site) checkShadow(ctx context.Context, job *tool.Job, snap snapshot) (tool.Verdict, error) {
	leave, err := s.occupy(ctx, snap)
	if err != nil {
		return tool.Verdict{}, err
	}
	defer leave()
	alone := s.writing.RLocker()
	if job.Writes != nil {
		alone = &s.writing
	}
	alone.Lock()
	defer alone.Unlock()
	job = job.Rewritten(s.shadow.Map)
	if !files.IsDir(job.Dir) { // the project is new
		return tool.Verdict{}, nil
	}
	if job.Env = slices.Concat(s.env, job.Env); job.Command.Program != "" && files.Exists(s.shadow.Map(job.Program)) {
		job.Copy = &tool.Copy{Program: s.shadow.Map(job.Program), Lead: job.Lead, Environ: job.Environ}
	}
	v, err := s.run(ctx, withBuildDir(ctx, nil, *job))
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
