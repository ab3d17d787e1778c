package check

import (
	"cmp"
	"context"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

// snapshot is a whole tree: a commit, and the files that may differ from it.
type snapshot struct {
	head  string
	taken time.Time
	// files has the versions. One with a Digest is that blob in git.
	files map[string]weave.File
	// committed has head's entry for each of them.
	committed map[string]git.Entry
	// onDisk has the changed files that no checker reads, and that are as the work tree has them.
	onDisk map[string]bool
}

// snapWorkTree also returns git's word on what has changed.
func snapWorkTree(ctx context.Context, t *tree) (s snapshot, changes []git.Change, err error) {
	s = snapshot{taken: time.Now(), files: map[string]weave.File{}, committed: map[string]git.Entry{}, onDisk: map[string]bool{}}
	var headErr error
	parallel.Do(func() { s.head, headErr = t.repo.Commit(ctx, "HEAD") }, func() { changes, err = t.repo.Dirty(ctx) })
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return strings.HasSuffix(c.Path, "/") }) // a nested repository
	for _, c := range changes {
		s.committed[c.Path] = c.Old()
		if f, held := readVersion(t, c.Path); held {
			s.files[c.Path] = f
		} else {
			s.onDisk[c.Path] = true
		}
	}
	return s, changes, cmp.Or(headErr, err)
}

func readVersion(t *tree, rel string) (f weave.File, held bool) {
	info, err := os.Lstat(t.repo.Path(rel))
	if err != nil || !info.Mode().IsRegular() || !t.planner.IsRead(rel) {
		return weave.File{Path: rel}, files.Absent(err)
	}
	content, err := files.Read(t.repo.Path(rel))
	if f = (weave.File{Path: rel, Mode: weave.Plain, Content: string(content)}); info.Mode()&0o100 != 0 {
		f.Mode = weave.Executable
	}
	return f, err == nil
}

// stands reports whether, to a tool, the work tree has been this snapshot all along.
func (s snapshot) stands(ctx context.Context, t *tree, reader *tool.Tool) bool {
	var touched bool
	wait := parallel.Start(func() { touched = s.touched(ctx, t, reader) })
	now, _, err := snapWorkTree(ctx, t)
	wait()
	return err == nil && !touched && now.key(reader) == s.key(reader)
}

// touched reports whether a file that the tool reads has been written since, if only to be put back.
func (s snapshot) touched(ctx context.Context, t *tree, reader *tool.Tool) bool {
	rels, err := t.repo.FilesIn(ctx, ".")
	return err != nil || slices.ContainsFunc(rels, func(rel string) bool {
		if !reader.Reads(rel) {
			return false
		}
		info, err := os.Lstat(t.repo.Path(rel))
		return err == nil && info.ModTime().After(s.taken) && time.Since(info.ModTime()) >= 0
	})
}

func versionIn(rel string, entry git.Entry) weave.File {
	return weave.File{Path: rel, Mode: entry.Mode, Digest: entry.Blob}
}

// with is the snapshot with other versions of some files.
func (s snapshot) with(versions []weave.File) snapshot {
	s.files, s.onDisk = maps.Clone(s.files), maps.Clone(s.onDisk)
	for _, f := range versions {
		if f.Mode != git.Submodule {
			s.files[f.Path] = f
			delete(s.onDisk, f.Path)
		}
	}
	return s
}

// version is one of the files that this snapshot, or another of the same commit, lists.
func (s snapshot) version(rel string) weave.File {
	if f, listed := s.files[rel]; listed {
		return f
	}
	return versionIn(rel, s.committed[rel])
}

// id is a version's blob, as git would store it with no filter; "" if there is no file.
func (s snapshot) id(f weave.File) string {
	if f.Mode == "" || f.Digest != "" {
		return f.Digest
	}
	return git.BlobID([]byte(f.Content), s.head)
}

// key is equal for trees that are the same to a tool. A file that is gone counts for every tool, since code may embed it.
func (s snapshot) key(reader *tool.Tool) string { return s.keyOf(reader.Reads) }

func (s snapshot) keyOf(counts func(rel string) bool) string {
	parts := []string{s.head}
	for _, rel := range slices.Sorted(maps.Keys(s.files)) {
		if counts(rel) || s.files[rel].Mode == "" {
			if id := s.id(s.files[rel]); id != s.committed[rel].Blob {
				parts = append(parts, rel, id)
			}
		}
	}
	return state.Key(parts...)
}

// differing lists the files that another snapshot of the same commit has otherwise.
func (s snapshot) differing(other snapshot) []string {
	rels := slices.AppendSeq(slices.Collect(maps.Keys(s.files)), maps.Keys(other.files))
	slices.Sort(rels)
	return slices.DeleteFunc(slices.Compact(rels), func(rel string) bool { return s.id(s.version(rel)) == s.id(other.version(rel)) })
}

// content is "" for a file that is absent, or cannot be read.
func (s snapshot) content(ctx context.Context, t *tree, rel string) string {
	return resolve(ctx, t, s.version(rel)).Content
}

// resolve gives a version its content, unless that is too large to hold.
func resolve(ctx context.Context, t *tree, f weave.File) weave.File {
	if f.Digest != "" && f.Mode == weave.Link {
		targets, _ := t.repo.RawContents(ctx, []string{f.Digest}) // then it leads nowhere
		f.Content, f.Digest = strings.Join(targets, ""), ""
	} else if f.Digest != "" {
		if content, err := t.blobs.Read(ctx, f.Digest, f.Path); err == nil {
			f.Content, f.Digest = content, ""
		}
	}
	return f
}

// overrides are what a copy of the work tree, as it is by now, needs to become the snapshot.
func (s snapshot) overrides(ctx context.Context, t *tree) (overrides []weave.File, err error) {
	repo := t.repo.WithIndex("")
	changes, changedErr := repo.Changed(ctx, cmp.Or(s.head, "HEAD"))
	untracked, untrackedErr := repo.Untracked(ctx)
	all := map[string]weave.File{}
	for _, rel := range untracked {
		all[rel] = weave.File{Path: rel}
	}
	for _, c := range changes {
		all[c.Path] = versionIn(c.Path, c.Old())
	}
	maps.Copy(all, s.files)
	for rel, f := range all {
		if !s.onDisk[rel] && f.Mode != git.Submodule && !strings.HasSuffix(rel, "/") {
			overrides = append(overrides, resolve(ctx, t, f))
		}
	}
	return overrides, cmp.Or(changedErr, untrackedErr)
}

// trees are those that a moment compares, and the work tree.
type trees struct {
	disk, tree, baseline snapshot
	// merged has the commits that are being merged or picked. What one of them has is old too.
	merged []snapshot
}

// snapTrees finds the moment's trees. edited stands for a session's changes where the journal cannot.
func snapTrees(ctx context.Context, t *tree, edited []string) (s trees, err error) {
	var changes []git.Change
	var staged, committed, undone []weave.File
	var known bool
	parallel.Do(func() { s.disk, changes, err = snapWorkTree(ctx, t) }, func() {
		if edited != nil && t.req.Agent.Without != nil {
			undone, known = t.req.Agent.Without(ctx, t.repo)
		}
	})
	if err != nil {
		return s, err
	}
	for _, c := range changes {
		if c.Unstaged || c.Status != 'M' {
			staged = append(staged, versionIn(c.Path, c.New()))
		}
		if edited == nil || slices.Contains(edited, c.Path) {
			committed = append(committed, versionIn(c.Path, c.Old()))
		}
	}
	s.tree, s.baseline = s.disk, s.disk.with(committed)
	switch source := t.source.(type) {
	case *index:
		s.tree = s.disk.with(staged)
	case *workTree:
		if source.since != "" {
			s.baseline, err = s.at(ctx, t, source.since)
			return s, err
		} else if known && committed != nil {
			s.baseline = s.disk.with(undone)
		}
	}
	for _, commit := range t.repo.Sources(ctx)[1:] {
		other, err := s.at(ctx, t, commit)
		if err != nil {
			return s, err
		}
		s.merged = append(s.merged, other)
	}
	return s, nil
}

// at is the baseline with another commit in place of HEAD.
func (s trees) at(ctx context.Context, t *tree, commit string) (snapshot, error) {
	changes, err := t.repo.Between(ctx, commit, s.disk.head)
	var versions []weave.File
	for _, c := range changes {
		s.disk.committed[c.Path], versions = c.New(), append(versions, versionIn(c.Path, c.Old()))
	}
	return s.baseline.with(versions), err
}
