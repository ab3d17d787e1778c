package check

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

// source is where the content being checked lies: the work tree or the index.
// A third kind, the commit, supplies the baseline.
type source interface {
	read(ctx context.Context, f tool.File) (string, error)
	// baselines returns the commits that the files are compared with: several in a merge.
	baselines(ctx context.Context, open []*file) ([]commit, error)
	// changes lists all that differs from the first of those.
	changes(ctx context.Context) ([]git.Change, error)
	// unlikeDisk picks the paths whose work-tree file has other content.
	unlikeDisk(ctx context.Context, rels []string) map[string]bool
	// write stores each file's formatted content, and returns the files for which it did.
	write(ctx context.Context, formatted []*file) []*file
}

// commit maps each path to its blob there, which after a rename is that of its old name.
type commit map[string]string

type workTree struct {
	repo    *git.Repo
	out     *collector
	journal func() *journal.Journal
	// since is the baseline commit, if not HEAD.
	since string
}

func openWorkTree(ctx context.Context, t *tree) (err error) {
	source := &workTree{repo: t.repo, out: t.out, journal: t.journal}
	if t.source = source; t.repo != nil {
		source.since, err = mergeBase(ctx, t.repo, t.req.Since)
	}
	return err
}

// mergeBase is "" for HEAD.
func mergeBase(ctx context.Context, repo *git.Repo, rev string) (string, error) {
	if rev == "" || rev == "HEAD" {
		return "", nil
	}
	return repo.MergeBase(ctx, rev)
}

func (w *workTree) read(_ context.Context, f tool.File) (string, error) {
	content, err := files.Read(f.Path)
	return string(content), err
}

func (w *workTree) unlikeDisk(context.Context, []string) map[string]bool { return nil }

func (w *workTree) changes(ctx context.Context) ([]git.Change, error) {
	if w.repo == nil {
		return nil, nil
	}
	return w.repo.Changed(ctx, cmp.Or(w.since, "HEAD"))
}

func (w *workTree) write(ctx context.Context, formatted []*file) []*file {
	parallel.Each(formatted, func(f *file) {
		replace := func() error {
			return files.Replace(f.Path, []byte(*f.content), []byte(*f.formatted), state.Scratch(w.repo.Dir))
		}
		if err := w.journal().Format(ctx, f.Rel, replace); err != nil {
			w.out.failed(f.Path, report.NotChecked, err)
			f.drop()
		}
	})
	return slices.DeleteFunc(formatted, func(f *file) bool { return f.formatted == nil })
}

func (w *workTree) baselines(ctx context.Context, open []*file) (commits []commit, err error) {
	if w.repo == nil {
		return nil, nil
	}
	revs := []string{w.since}
	if w.since == "" {
		revs = w.repo.Sources(ctx)
	}
	fresh := slices.Clone(open)
	for _, rev := range revs {
		blobs, err := w.repo.Blobs(ctx, rev, relsOf(open))
		if err != nil {
			return nil, err
		}
		commits, fresh = append(commits, blobs), slices.DeleteFunc(fresh, func(f *file) bool { return blobs[f.Rel] != "" })
	}
	if len(fresh) == 0 {
		return commits, nil
	}
	ignored, err := w.repo.Ignored(ctx, relsOf(fresh)...)
	for _, f := range fresh {
		f.gitIgnored = ignored[f.Rel]
	}
	return commits, cmp.Or(err, w.followRenames(ctx, relsOf(fresh), commits[0]))
}

// followRenames gives each new file the deleted or gutted one that it most
// resembles. git cannot: after a plain mv, it does not know the new name.
func (w *workTree) followRenames(ctx context.Context, fresh []string, into commit) error {
	changes, err := w.changes(ctx)
	origins := likelyOrigins(changes, fresh)
	if err != nil || len(origins) == 0 {
		return err
	}
	var blobs []string
	for _, origin := range origins {
		blobs = append(blobs, origin.OldBlob)
	}
	contents, err := w.repo.RawContents(ctx, blobs)
	if errors.Is(err, files.ErrTooLarge) {
		return nil
	}
	onDisk := func(rel string) string {
		content, _ := files.Read(w.repo.Path(rel)) // what cannot be read resembles nothing
		return string(content)
	}
	for _, rel := range fresh {
		// If the old file is still much the same, this is a new one that copies it.
		if at := diff.MostSimilar(onDisk(rel), contents); at >= 0 && diff.MostSimilar(onDisk(origins[at].Path), contents[at:at+1]) < 0 {
			into[rel] = blobs[at]
		}
	}
	return err
}

// likelyOrigins bounds the files that new ones are compared with, and prefers deleted ones of a like name.
func likelyOrigins(changes []git.Change, fresh []string) []git.Change {
	const most, unlike = 500, 3
	names := func(rel string) []string {
		return []string{"name " + path.Base(rel), "stem " + strings.TrimSuffix(path.Base(rel), path.Ext(rel)), "kind " + path.Ext(rel)}
	}
	wanted, distance := map[string]bool{}, map[string]int{}
	for _, rel := range fresh {
		for _, name := range names(rel) {
			wanted[name] = true
		}
	}
	origins := slices.DeleteFunc(changes, func(c git.Change) bool {
		if distance[c.Path] = slices.IndexFunc(names(c.Path), func(name string) bool { return wanted[name] }); distance[c.Path] < 0 {
			distance[c.Path] = unlike
		}
		gutted := c.Status == 'M' && path.Ext(c.Path) != "" && distance[c.Path] < unlike
		return !git.IsFile(c.OldMode) || c.Status != 'D' && !gutted
	})
	slices.SortStableFunc(origins, func(a, b git.Change) int {
		return cmp.Or(distance[a.Path]-distance[b.Path], cmp.Compare(a.Status, b.Status))
	})
	return origins[:min(len(origins), most+len(fresh))]
}
