package formatlint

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
	"github.com/handrail/handrail/internal/parallel"
)

// renameCandidates bounds the deleted files that new ones are compared with.
const renameCandidates = 500

// history is what git knows about a file.
type history struct {
	// blobs are its earlier versions: none if it is new, several in a merge.
	blobs []string
	bases []string
	// whole is set if all of the file is judged, not just its change.
	whole             bool
	ignored, unmerged bool
	// mark is an attribute that keeps the file from being formatted.
	mark string
}

func (t *tree) parents() []string {
	if t.since != "" {
		return []string{t.since}
	}
	return t.repo.Sources(context.TODO())
}

// consult fills in the reviews' history with a fixed number of git processes.
func (t *tree) consult(reviews []*review, mayFormat bool) error {
	if t.repo == nil {
		return nil
	}
	var problems [3]error
	questions := []func(){func() { problems[0] = t.findBlobs(reviews) }}
	var marks map[string]map[string]string
	var unmerged []string
	if mayFormat {
		questions = append(questions,
			func() {
				marks, problems[1] = t.repo.Attributes(context.TODO(), relsOf(reviews), "linguist-generated", "linguist-vendored", "binary")
			},
			func() { unmerged, problems[2] = t.repo.Unmerged(context.TODO()) })
	}
	parallel.Do(questions...)
	for _, v := range reviews {
		v.unmerged = slices.Contains(unmerged, v.rel)
		for name, value := range marks[v.rel] {
			if value == "set" || value == "true" {
				v.mark = max(v.mark, name)
			}
		}
	}
	return cmp.Or(problems[:]...)
}

func (t *tree) findBlobs(reviews []*review) error {
	if reviews[0].staged != nil {
		for _, v := range reviews {
			v.blobs = v.staged.parents
		}
		return nil
	}
	for _, parent := range t.parents() {
		blobs, err := t.repo.Blobs(context.TODO(), parent, relsOf(reviews))
		if err != nil {
			return err
		}
		for _, v := range reviews {
			if blob := blobs[v.rel]; blob != "" {
				v.blobs = append(v.blobs, blob)
			}
		}
	}
	fresh := slices.DeleteFunc(slices.Clone(reviews), func(v *review) bool { return v.blobs != nil })
	if len(fresh) == 0 {
		return nil
	}
	ignored, err := t.repo.Ignored(context.TODO(), relsOf(fresh)...)
	for _, v := range fresh {
		v.ignored = ignored[v.rel]
	}
	return cmp.Or(err, t.followRenames(fresh))
}

// followRenames gives each new file the deleted or gutted one that it most resembles.
// git cannot: after a plain mv, it does not know the new name.
func (t *tree) followRenames(fresh []*review) error {
	changes, err := t.repo.Changed(context.TODO(), t.parents()[0])
	gone := slices.DeleteFunc(changes, func(c git.Change) bool { return c.Status != 'D' && c.Status != 'M' || !git.IsFile(c.OldMode) })
	if err != nil || len(gone) == 0 {
		return err
	}
	slices.SortStableFunc(gone, func(a, b git.Change) int { return cmp.Compare(a.Status, b.Status) })
	var likely []string
	paths := map[string]string{}
	for _, alike := range []func(string) string{path.Base, stem, path.Ext, func(string) string { return "" }} {
		wanted := map[string]bool{}
		for _, v := range fresh {
			wanted[alike(v.rel)] = true
		}
		for _, c := range gone {
			if wanted[alike(c.Path)] && len(likely) < renameCandidates+len(fresh) && paths[c.OldBlob] == "" && (c.Status == 'D' || path.Ext(c.Path) != "" && wanted[path.Ext(c.Path)]) {
				likely, paths[c.OldBlob] = append(likely, c.OldBlob), c.Path
			}
		}
	}
	if likely == nil {
		return nil
	}
	contents, err := t.repo.RawContents(context.TODO(), likely)
	if errors.Is(err, files.ErrTooLarge) {
		return nil
	}
	parallel.Each(fresh, func(v *review) {
		if at := diff.MostSimilar(v.content, contents); at >= 0 {
			// If the old file is still much the same, this is a new one that copies it.
			if left, _ := files.Read(t.repo.Path(paths[likely[at]])); diff.MostSimilar(string(left), contents[at:at+1]) < 0 {
				v.blobs = likely[at : at+1]
			}
		}
	})
	return err
}

func stem(rel string) string { return strings.TrimSuffix(path.Base(rel), path.Ext(rel)) }

func relsOf(reviews []*review) []string {
	rels := make([]string, len(reviews))
	for i, v := range reviews {
		rels[i] = v.rel
	}
	return rels
}

func (v *review) loadBases() error {
	for _, blob := range v.blobs {
		base, err := v.tree.repo.Content(context.TODO(), blob, v.rel)
		if err != nil {
			return err
		}
		v.bases = append(v.bases, base)
	}
	return nil
}

func (v *review) unchanged() bool { return slices.Contains(v.bases, v.content) }
