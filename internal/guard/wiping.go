package guard

import (
	"cmp"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/journal"
	"github.com/handrail/handrail/internal/journal/weave"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// restoring is for a step that sets paths to what a commit has, or with none the index. An overlay leaves the files that the commit lacks.
func (r *rehearsal) restoring(s step, source string, specs []string, overlay bool) *Threat {
	if len(specs) == 0 || unknown(source) {
		return nil
	}
	if source == "" {
		changes := r.changes(s, specs, func(c git.Change) bool { return !r.blindIndex && c.Unstaged && (c.Blob != "" || c.Status == 'U') })
		return r.threat(Wipes, r.losses(changes, journal.Unstaged), changes)
	}
	changes := r.changes(s, specs, anyChange)
	has := r.pathsIn(source, changes)
	changes = slices.DeleteFunc(changes, func(c git.Change) bool { return !has[c.Path] && (overlay || !tracked(c)) })
	return r.threat(Wipes, r.losses(changes, journal.WorkTree, source), changes)
}

func (r *rehearsal) pathsIn(commit string, changes []git.Change) map[string]bool {
	var paths []string
	for _, c := range changes {
		paths = append(paths, c.Path)
	}
	entries, err := r.repo.Entries(r.ctx, commit, paths)
	debug.Dropped("reading a command's source", err)
	return setOf(slices.Collect(maps.Keys(entries)))
}

// resetting is for a step that makes the whole work tree a commit's.
func (r *rehearsal) resetting(s step, commit string) *Threat {
	threat := r.restoring(s, commit, []string{":/"}, false)
	if threat != nil {
		threat.Instead.Paths = nil
	}
	return threat
}

// resolve is "" for a word that names no commit.
func (r *rehearsal) resolve(word string) string {
	if word == "-" {
		word = "@{-1}"
	} else if unknown(word) {
		return ""
	}
	commit, err := r.repo.Commit(r.ctx, word)
	debug.Dropped("resolving a command's operand", err)
	return commit
}

func (r *rehearsal) reset(s step) (threat *Threat) {
	target := cmp.Or(cmp.Or(s.Operands...), "HEAD")
	if s.Dashes == 0 && len(s.Operands) > 0 || len(s.Operands) > 1 {
		return nil
	}
	commit := r.resolve(target)
	if s.Has("--hard", "--har") && (commit != "" || len(s.Operands) == 0 || unknown(target) || r.blindHead || r.fetched) {
		threat = r.resetting(s, cmp.Or(commit, "HEAD"))
	} else if s.Has("--merge") {
		threat = r.wiping(Wipes, s, nil, inIndex, r.repo.Sources(r.ctx)[1:]...)
	}
	if threat == nil && commit != "" && target != "HEAD" {
		threat = r.rewriting("HEAD", "^"+commit)
	}
	return threat
}

// inIndex is true for a path that is staged or in conflict.
func inIndex(c git.Change) bool { return c.Status == 'U' || c.New() != c.Old() }

// replay is for a merge, a rebase or the like that is given up, or that stashes first.
func (r *rehearsal) replay(s step) *Threat {
	if s.Has("--autostash") {
		return r.wiping(Stashes, s, nil, tracked)
	}
	op, err := r.repo.Operation(r.ctx)
	if debug.Dropped("reading the operation in progress", err); op.Verb == "" {
		return nil
	}
	// What the operation brought is in a commit, whoever wrote it.
	sources := slices.Concat(op.Merging, op.Picking, r.repo.Sources(r.ctx)[1:])
	if s.Verb == "rebase" {
		return r.wiping(Wipes, s, nil, tracked, sources...)
	}
	return r.wiping(Wipes, s, nil, inIndex, sources...)
}

func (r *rehearsal) clean(s step) *Threat {
	if s.Has("-n", "--dry-run", "-i", "-X") || r.blindIndex || slices.ContainsFunc(s.Args, unknown) {
		return nil
	}
	if required, _ := r.repo.Config(r.ctx, "--type=bool", "clean.requireForce"); !s.Has("-f", "--force") && required != "false" { // unreadable is the default
		return nil
	}
	var excludes []string
	for _, option := range s.Options {
		for _, flag := range []string{"--exclude=", "-e"} {
			if pattern, given := strings.CutPrefix(option, flag); given {
				excludes = append(excludes, pattern)
			}
		}
	}
	listed, err := r.index().In(s.prefix).Cleanable(r.ctx, excludes, s.Operands)
	debug.Dropped("listing what would be cleaned", err)
	doomed, deep := setOf(listed), s.Has("-d") || len(s.Operands) > 0
	return r.wiping(Wipes, s, []string{":/"}, func(c git.Change) bool {
		for dir := path.Dir(c.Path); !deep && dir != "." && dir != s.prefix; dir = path.Dir(dir) {
			if doomed[dir+"/"] {
				return false
			}
		}
		return doomed[c.Path]
	})
}

// reverse is for git apply -R, of a patch that can be read or of git diff's.
func (r *rehearsal) reverse(s, previous step) *Threat {
	if s.Has("--cached", "--check", "--stat", "--numstat", "--summary", "--include", "--exclude", "--directory") {
		return nil
	}
	patch := s.stdin
	for _, file := range append(slices.Clone(s.Operands), s.input) {
		if file != "" && file != "-" && !unknown(file) && !r.wrote {
			content, err := files.Read(files.From(s.dir, file))
			debug.Dropped("reading a patch", err)
			patch += string(content)
		}
	}
	if piped := s.input == "" && cmp.Or(s.Operands...) == "" || cmp.Or(s.Operands...) == "-"; patch == "" && piped && previous.Verb == "diff" && !previous.Has("-R") {
		source, specs := "", previous.Operands
		if len(specs) > 0 && specs[0] == "HEAD" {
			source, specs = "HEAD", specs[1:]
		}
		if len(specs) == 0 {
			specs = []string{"."}
		}
		if !previous.Has("--cached", "--staged") {
			return r.restoring(previous, source, specs, false)
		}
	}
	// lines has each file's lines with their signs.
	lines, file := map[string]map[string]bool{}, ""
	for line := range strings.Lines(text.LF(patch)) {
		if name, names := strings.CutPrefix(strings.Replace(line, "--- a/", "+++ b/", 1), "+++ b/"); names {
			file = strings.TrimRight(name, "\t\n")
			lines[file] = map[string]bool{}
		} else if file != "" {
			lines[file][line] = true
		}
	}
	changes := r.changes(s, nil, func(c git.Change) bool { return lines[c.Path] != nil })
	views, err := r.record.Views(r.ctx, changes, journal.WorkTree)
	debug.Dropped("finding whose work a patch holds", err)
	var losses []Loss
	for _, v := range slices.DeleteFunc(views, func(v journal.View) bool { return v.Comparison == nil }) {
		owners := foreign(writersIn(r.record, v, func(l weave.Owned) bool {
			return lines[v.Path][map[bool]string{true: "+", false: "-"}[l.Added]+strings.TrimSuffix(text.LF(l.Text), "\n")+"\n"]
		}))
		if len(owners) > 0 {
			losses = append(losses, Loss{Path: v.Path, Owners: owners})
		}
	}
	return r.threat(Wipes, losses, changes)
}

// checkRemoval is for rm, and for mv over a file.
func checkRemoval(s step, of func(top string) *rehearsal) *Threat {
	flags, operands := shell.Split(s.argv[1:])
	if shell.HasFlag(flags, "", "--help", "--version") || len(flags) > 0 && flags[len(flags)-1] == "-i" {
		return nil
	}
	var doomed, moved []string
	for _, operand := range operands {
		if !unknown(operand) && (s.dir != "" || filepath.IsAbs(operand)) {
			doomed = append(doomed, files.RealParent(files.From(s.dir, operand)))
		}
	}
	if s.program() == "mv" {
		if len(doomed) < len(operands) || len(operands) < 2 {
			return nil
		}
		moved = doomed[:len(doomed)-1]
		if doomed = overwritten(s.dir, operands, flags); shell.HasFlag(flags, "nibt", "--no-clobber", "--interactive", "--backup", "--target") {
			doomed = nil
		}
	}
	byTop := map[string][]string{}
	for _, path := range doomed {
		top := files.WorkTreeTop(path)
		byTop[top] = append(byTop[top], path)
	}
	for _, top := range slices.Sorted(maps.Keys(byTop)) {
		if top != "" && !of(top).blind {
			if threat := of(top).removing(byTop[top], shell.HasFlag(flags, "rR", "--recursive")); threat != nil {
				return threat
			}
		}
	}
	for _, path := range moved {
		if top := files.WorkTreeTop(filepath.Dir(path)); top != "" {
			rel, _ := files.Below(top, path)
			of(top).gone[rel] = true
		}
	}
	return nil
}

// overwritten lists the absolute paths that a move would replace.
func overwritten(dir string, operands, flags []string) (paths []string) {
	if len(operands) < 2 || slices.ContainsFunc(operands, unknown) {
		return nil
	}
	target := files.From(dir, operands[len(operands)-1])
	if !files.IsDir(target) || shell.HasFlag(flags, "T") {
		return []string{files.RealParent(target)}
	}
	for _, source := range operands[:len(operands)-1] {
		paths = append(paths, filepath.Join(files.Real(target), filepath.Base(source)))
	}
	return paths
}

// removing is for absolute paths that will be gone.
func (r *rehearsal) removing(paths []string, recursive bool) *Threat {
	doomed := func(rel string) bool {
		return slices.ContainsFunc(paths, func(path string) bool {
			inside, below := files.Below(path, r.repo.Path(rel))
			return below && (recursive || inside == ".")
		}) && files.Exists(r.repo.Path(rel))
	}
	// Most of what is removed is ignored or temporary, and needs no word from git.
	if !slices.ContainsFunc(r.record.Dirty(), doomed) && !slices.Contains(paths, r.repo.Top) {
		return nil
	}
	return r.wiping(Wipes, step{}, []string{":/"}, func(c git.Change) bool { return doomed(c.Path) })
}
