package check

import (
	"context"
	"os"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/parallel"
)

// runBatches does as many tasks as it can by naming the files on disk. Whatever
// that leaves in doubt, a failure too, is piped to the tool afterwards.
func runBatches(ctx context.Context, t *tree) {
	batches := groupTasks(t.files, func(f *file, one *task) bool { return len(t.files) > 1 && one.CanBatch(f.File) })
	if batches = slices.DeleteFunc(batches, func(g *group) bool { return len(g.files) < 2 }); len(batches) > 0 {
		var unlike map[string]bool
		parallel.Do(
			func() { parallel.Each(batches, func(g *group) { runBatch(ctx, g) }) },
			func() { unlike = t.source.unlikeDisk(ctx, relsOf(t.files)) })
		for _, f := range t.files {
			if unlike[f.Rel] || changedSincePlanned(f) {
				for _, task := range f.tasks() {
					task.reset()
				}
			}
		}
	}
	total := len(t.files)
	t.files = slices.DeleteFunc(t.files, func(f *file) bool { return !f.open() })
	t.out.progress.Done.Add(int64(total - len(t.files)))
	debug.Log("batches", "runs", len(batches), "files", total, "left", len(t.files))
	askGitLater(ctx, t, t.files)
}

func runBatch(ctx context.Context, g *group) {
	if g.Formats() {
		clean, _ := g.Clean(ctx, g.paths()) // piping will meet the same error
		for path, task := range g.tasks {
			task.done = clean[path]
		}
		return
	}
	found, err := g.LintFiles(ctx, g.paths())
	trusted := len(g.deal(found)) == 0 && err == nil
	for _, task := range g.tasks {
		if task.done = trusted; !trusted {
			task.reset()
		}
	}
}

func changedSincePlanned(f *file) bool {
	now, err := os.Lstat(f.Path)
	return err != nil || f.Info == nil || !os.SameFile(f.Info, now) || now.Size() != f.Info.Size() || !now.ModTime().Equal(f.Info.ModTime())
}
