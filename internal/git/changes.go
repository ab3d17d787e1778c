package git

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/parallel"
)

// Change is one path that differs between two trees.
type Change struct {
	// Status is git's letter: A, M, D, R, T or U.
	Status byte
	Path   string
	// OldPath differs from Path after a rename.
	OldPath       string
	Mode, OldMode string
	// Blob and OldBlob are "" where there is none.
	Blob, OldBlob string
	// Unstaged is set by Status if the work tree differs from the index.
	Unstaged bool
}

// Changed lists the tracked paths whose work-tree file may differ from rev's.
func (r *Repo) Changed(ctx context.Context, rev string) ([]Change, error) {
	return r.diffIndex(ctx, rev, nil, "--no-renames", "--ignore-submodules=dirty")
}

// Between lists what differs from one commit to another.
func (r *Repo) Between(ctx context.Context, from, to string) ([]Change, error) {
	out, err := r.run(ctx, "diff-tree", "-r", "--raw", "-z", "--no-renames", from, to, "--")
	return parseChanges(fields(out)), err
}

func (r *Repo) diffIndex(ctx context.Context, rev string, specs []string, flags ...string) ([]Change, error) {
	out, err := r.against(ctx, rev, func(tree string) (string, error) {
		return r.run(ctx, slices.Concat([]string{"diff-index", "--raw", "-z"}, flags, []string{tree, "--"}, specs)...)
	})
	return parseChanges(fields(out)), err
}

func parseChanges(words []string) (changes []Change) {
	for len(words) >= 2 {
		info := strings.Fields(strings.TrimPrefix(words[0], ":"))
		change := Change{OldMode: info[0], Mode: info[1], OldBlob: nonZero(info[2]), Blob: nonZero(info[3]), Status: info[4][0], OldPath: words[1]}
		if change.Status == 'R' || change.Status == 'C' {
			words = words[1:]
		}
		change.Path, words = words[1], words[2:]
		changes = append(changes, change)
	}
	return changes
}

func nonZero(blob string) string {
	if strings.Trim(blob, "0") == "" {
		return ""
	}
	return blob
}

// Tracked lists the files in the index.
func (r *Repo) Tracked(ctx context.Context) ([]string, error) { return r.listFiles(ctx, "--cached") }

// Untracked lists the other files that are not ignored.
func (r *Repo) Untracked(ctx context.Context) ([]string, error) {
	return r.listFiles(ctx, "--others", "--exclude-standard")
}

// FilesIn lists the files below dir, tracked or not, that are not ignored.
func (r *Repo) FilesIn(ctx context.Context, dir string) ([]string, error) {
	return r.listFiles(ctx, "--cached", "--others", "--exclude-standard", "--", literal(dir)[0])
}

// Named lists the tracked files with one of the names, in any directory, and the untracked ones that are not ignored.
func (r *Repo) Named(ctx context.Context, names []string) ([]string, error) {
	args := []string{"--cached", "--others", "--exclude-standard", "--"}
	for _, name := range names {
		args = append(args, ":(glob)**/"+name)
	}
	return r.listFiles(ctx, args...)
}

// Unmerged lists the paths with an unresolved conflict.
func (r *Repo) Unmerged(ctx context.Context) ([]string, error) {
	// Reading the index costs by the repository's size, so look for a merge's traces first.
	if !r.has("MERGE_MSG") && !r.has("AUTO_MERGE") && !r.has("rebase-apply") && !r.has("reftable") {
		return nil, nil
	}
	entries, err := r.listFiles(ctx, "--unmerged")
	for i, entry := range entries {
		_, entries[i], _ = strings.Cut(entry, "\t")
	}
	return entries, err
}

func (r *Repo) listFiles(ctx context.Context, args ...string) ([]string, error) {
	out, err := r.run(ctx, append([]string{"ls-files", "-z"}, args...)...)
	return slices.Compact(fields(out)), err
}

// Ignored picks the paths that git ignores. A tracked file never is.
func (r *Repo) Ignored(ctx context.Context, paths ...string) (map[string]bool, error) {
	ignored := map[string]bool{}
	if len(paths) == 0 {
		return ignored, nil
	}
	// "./" keeps a leading colon from being read as pathspec magic.
	list := "./" + strings.Join(paths, "\x00./") + "\x00"
	// The index costs by the repository's size, and only matters for a path that a pattern matches.
	out, err := r.feed(ctx, list, "check-ignore", "-z", "--stdin", "--no-index")
	if out != "" {
		out, err = r.feed(ctx, list, "check-ignore", "-z", "--stdin")
	}
	if err != nil && !exitedWith(err, 1) {
		return nil, err
	}
	for _, path := range fields(out) {
		ignored[strings.TrimPrefix(path, "./")] = true
	}
	return ignored, nil
}

// Attributes maps each path to the values of those attributes that it has.
func (r *Repo) Attributes(ctx context.Context, paths []string, names ...string) (map[string]map[string]string, error) {
	// The work tree has the attribute files, and an absent index is not read.
	out, err := r.WithIndex(filepath.Join(r.Dir, "no-index")).feed(ctx, strings.Join(paths, "\x00")+"\x00", append([]string{"check-attr", "-z", "--stdin"}, names...)...)
	values := map[string]map[string]string{}
	for answer := range slices.Chunk(fields(out), 3) {
		if len(answer) == 3 && answer[2] != "unspecified" && answer[2] != "unset" {
			if values[answer[0]] == nil {
				values[answer[0]] = map[string]string{}
			}
			values[answer[0]][answer[1]] = answer[2]
		}
	}
	return values, err
}

// Status lists every uncommitted change within the pathspecs, with HEAD's entry as the old one
// and the staged one as the new. Status is 'U' for a conflict, '?' if untracked, and else 'M'.
func (r *Repo) Status(ctx context.Context, specs ...string) ([]Change, error) {
	return r.status(ctx, specs, "--ignore-submodules=dirty", "--untracked-files=all")
}

// Dirty is the quickest Status that misses no file of this work tree's own.
func (r *Repo) Dirty(ctx context.Context, specs ...string) ([]Change, error) {
	// git status would do these two halves in turn.
	var tracked []Change
	var untracked []string
	var trackedErr, untrackedErr error
	index := r.indexStamp()
	parallel.Do(
		func() { tracked, trackedErr = r.status(ctx, specs, "--ignore-submodules=all", "--untracked-files=no") },
		func() {
			untracked, untrackedErr = r.listFiles(ctx, append([]string{"--others", "--exclude-standard", "--"}, specs...)...)
		})
	if r.indexStamp() != index { // a file that was added meanwhile may be in neither
		return r.status(ctx, specs, "--ignore-submodules=all", "--untracked-files=all")
	}
	for _, path := range untracked {
		tracked = append(tracked, Change{Status: '?', Path: path})
	}
	return firstOfEach(tracked), cmp.Or(trackedErr, untrackedErr)
}

func (r *Repo) indexStamp() string {
	info, err := os.Stat(cmp.Or(r.Index, filepath.Join(r.Dir, "index")))
	if err != nil {
		return ""
	}
	return fmt.Sprint(info.Size(), info.ModTime().UnixNano())
}

// firstOfEach mends that a path comes twice after git rm --cached.
func firstOfEach(changes []Change) []Change {
	listed := map[string]bool{"": true}
	return slices.DeleteFunc(changes, func(c Change) (again bool) {
		again, listed[c.Path] = listed[c.Path], true
		return again
	})
}

func (r *Repo) status(ctx context.Context, specs []string, flags ...string) (changes []Change, err error) {
	out, err := r.run(ctx, slices.Concat([]string{"status", "--porcelain=v2", "-z", "--no-renames"}, flags, []string{"--"}, specs)...)
	for _, line := range fields(out) {
		var change Change
		switch line[0] {
		case '1':
			words := strings.SplitN(line, " ", 9)
			change = Change{Status: 'M', OldMode: words[3], Mode: words[4], OldBlob: nonZero(words[6]), Blob: nonZero(words[7]), Path: words[8], Unstaged: words[1][1] != '.'}
		case 'u':
			words := strings.SplitN(line, " ", 11)
			change = Change{Status: 'U', OldMode: words[4], OldBlob: nonZero(words[8]), Path: words[10]}
		case '?':
			change = Change{Status: '?', Path: line[2:]}
		}
		changes = append(changes, change)
	}
	return firstOfEach(changes), err
}

// Old is the entry that the change starts from.
func (c Change) Old() Entry { return entryOf(c.OldMode, c.OldBlob) }

// New is the entry that it ends at.
func (c Change) New() Entry { return entryOf(c.Mode, c.Blob) }

func entryOf(mode, blob string) Entry {
	if blob == "" {
		return Entry{}
	}
	return Entry{mode, blob}
}
