package check

import (
	"context"
	"errors"
	"slices"
	"sync"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// tree is one work tree's share of a request. The files outside git share one with no repo.
type tree struct {
	req *Request
	out *collector
	// planner is nil if the settings are broken.
	planner *tool.Planner
	repo    *git.Repo
	blobs   *git.Reader
	source  source
	files   []*file
	// baselines and protections each ask git once, for all the files that a batch has not cleared.
	baselines   func() ([]commit, error)
	protections func() (map[string]*report.Skip, error)
}

func (t *tree) close() {
	if t.blobs != nil {
		t.blobs.Close()
	}
}

// journal opens the work tree's journal, for one goroutine.
func (t *tree) journal() *journal.Journal {
	if agent := t.req.Agent; agent != nil && agent.Caller != nil {
		return journal.Open(t.repo, agent.Caller(), nil)
	}
	return journal.Open(t.repo, session.Current("", ""), nil)
}

// state is where the tree's caches go.
func (t *tree) state() state.Dir {
	if t.repo == nil {
		return state.InCache()
	}
	return state.InGit(t.repo.Dir)
}

// file is one file on its way through the steps.
type file struct {
	tool.File
	named, gitIgnored bool
	// waited is set at a stop for a file that no tool has seen yet.
	waited            bool
	sorter, formatter *task
	linters           []*task
	// content is nil until it is needed, and again once it no longer is.
	content *string
	// formatted is what the format step wants written, and changedBy has the tools that made it so.
	formatted *string
	changedBy []*task
	history   *history
}

// task is one tool's work on one file.
type task struct {
	*tool.Job
	done     bool
	findings []report.Finding
	err      error
	// early is a run of the linter that was started beside the formatter.
	early *earlyRun
}

func (t *task) speaks() bool { return t.err != nil || len(t.findings) > 0 }

// rewriters are the tasks that may change the file, in the order in which they run.
func (f *file) rewriters() []*task {
	return slices.DeleteFunc([]*task{f.sorter, f.formatter}, func(t *task) bool { return t == nil })
}

func (f *file) tasks() []*task { return append(f.rewriters(), f.linters...) }

// open reports whether a tool has, or may yet have, something to say about the file.
func (f *file) open() bool {
	return f.formatted != nil || slices.ContainsFunc(f.tasks(), func(t *task) bool { return !t.done || t.speaks() })
}

// drop ends the file's checks with nothing to say.
func (f *file) drop() {
	for _, linter := range f.linters {
		linter.reset()
	}
	f.sorter, f.formatter, f.linters, f.formatted = nil, nil, nil, nil
}

// load reads the content, and drops a file that tools may not see.
func load(ctx context.Context, t *tree, f *file) bool {
	if f.content != nil {
		return true
	}
	content, err := t.source.read(ctx, f.File)
	switch {
	case files.Absent(err):
	case errors.Is(err, files.ErrTooLarge):
		t.out.skipped(f, nil, report.TooLarge.Skip(files.Limit>>20))
	case err != nil:
		t.out.fault(ctx, err)
	case text.Binary(content):
		t.out.left(f, report.Binary.Skip())
	default:
		f.content = &content
		return true
	}
	f.drop()
	return false
}

// askGitLater prepares the questions that are put to git at most once.
func askGitLater(ctx context.Context, t *tree, open []*file) {
	t.baselines = sync.OnceValues(func() ([]commit, error) { return t.source.baselines(ctx, open) })
	t.protections = sync.OnceValues(func() (map[string]*report.Skip, error) { return protectedByGit(ctx, t.repo, relsOf(open)) })
}

func relsOf(all []*file) []string {
	rels := make([]string, len(all))
	for i, f := range all {
		rels[i] = f.Rel
	}
	return rels
}
