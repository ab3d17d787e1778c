package guard

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// foreignRefusal names the entries, and the commands that get past them without losing anything.
func (g *guard) foreignRefusal(a *attempt, foreign map[string]string) *commitrule.Refusal {
	refusal := &commitrule.Refusal{Reason: "it would carry " + text.Count(len(foreign), "staged file") + " that you do not own", Items: g.grouped(foreign)}
	hint := func(lead string, unchanged []string, command string, paths []string) {
		line := command + " " + g.pathspecs(paths)
		if unchanged != nil && os.Getenv("PRE_COMMIT") == "1" {
			// The framework has stashed what is unstaged, so only the command can look.
			line = "git diff --quiet -- " + g.pathspecs(unchanged) + " && " + line
		}
		if refusal.Hints != nil {
			lead = "or " + lead
		}
		refusal.Hints = append(refusal.Hints, lead+": "+strings.TrimSpace(line))
	}
	// The commit may be of another index than the one that the hints act on.
	lasting, _ := g.repo.WithIndex("").Only("", nil).Staged(context.TODO())
	theirs, mine := slices.Sorted(maps.Keys(foreign)), g.committableAlone(foreign)
	if len(mine) > 0 && a.op.Verb == "" && len(g.asStaged(a.changes, mine)) == len(mine) {
		command := commitAgain(a.command, "-a", "--all", "-i", "--include") + " --"
		if fresh := unknownTo(lasting, a.changes, mine); fresh != nil {
			command = "git add -- " + g.pathspecs(fresh) + " && " + command
		}
		hint("commit only yours", mine, command, mine)
	} else if safe := g.asStaged(lasting, theirs); len(safe) > 0 && !g.repo.ByPathspec() {
		command, lead := "git restore --staged --", "unstage them, keeping the changes"
		if a.op.Unborn {
			command = "git rm --cached --quiet --"
		}
		if a.command.Has("-a", "--all") {
			lead += ", and commit without -a"
		}
		hint(lead, safe, command, safe)
	}
	hint("take them over", nil, "handoff-guard adopt --", theirs)
	return refusal
}

// commitAgain is the refused command without its paths, and without the flags named.
func commitAgain(command shell.Git, without ...string) string {
	words := []string{"git", "commit"}
	for _, option := range command.Options {
		if command.Verb == "commit" && !slices.Contains(without, option) && !strings.Contains(option, shell.Unknown) && !strings.HasPrefix(option, "--pathspec-") {
			if message, attached := strings.CutPrefix(option, "-m"); attached {
				words = append(words, "-m", message)
			} else {
				words = append(words, option)
			}
		}
	}
	return shell.Join(words...)
}

// asStaged picks the paths that are staged just as the work tree has them.
func (g *guard) asStaged(staged []git.Change, paths []string) []string {
	all, blobs := map[string]string{}, map[string]string{}
	for _, c := range staged {
		all[c.Path] = c.Blob
	}
	for _, path := range paths {
		if blob, isStaged := all[path]; isStaged {
			blobs[path] = blob
		}
	}
	differing, err := g.repo.Differing(context.TODO(), blobs)
	return slices.DeleteFunc(slices.Sorted(maps.Keys(blobs)), func(path string) bool { return err != nil || differing[path] })
}

// unknownTo picks the paths that the commit adds, but that the lasting index does not have yet.
func unknownTo(lasting, changes []git.Change, paths []string) (fresh []string) {
	wanted := map[string]bool{}
	for _, path := range paths {
		wanted[path] = true
	}
	for _, c := range lasting {
		delete(wanted, c.Path)
	}
	for _, c := range changes {
		if wanted[c.Path] && c.Status == 'A' {
			fresh = append(fresh, c.Path)
		}
	}
	return fresh
}

// committableAlone lists the committer's paths, less any that are half of a rename.
func (g *guard) committableAlone(foreign map[string]string) (mine []string) {
	changes, _ := g.repo.StagedSince(context.TODO(), "HEAD")
	for _, c := range changes {
		if foreign[c.Path]+foreign[c.OldPath] == "" {
			mine = append(mine, slices.Compact([]string{c.OldPath, c.Path})...)
		}
	}
	slices.Sort(mine)
	return slices.Compact(mine)
}

// show is a path from the top as the caller would type it.
func (g *guard) show(path string) string {
	rel, err := filepath.Rel(g.dir, g.repo.Path(path))
	if err != nil {
		return path
	}
	return filepath.ToSlash(rel)
}

// pathspecs quotes paths for the shell, and for git where it would read a pattern.
func (g *guard) pathspecs(paths []string) string {
	specs := make([]string, len(paths))
	for i, path := range paths {
		if specs[i] = g.show(path); strings.ContainsAny(specs[i], `*?[\`) || specs[i][0] == ':' {
			specs[i] = ":(literal)" + specs[i]
		}
	}
	return shell.Join(specs...)
}

// grouped lists paths under their labels.
func (g *guard) grouped(labels map[string]string) (lines []string) {
	byLabel := map[string][]string{}
	for _, path := range slices.Sorted(maps.Keys(labels)) {
		byLabel[labels[path]] = append(byLabel[labels[path]], "  "+g.show(path))
	}
	for _, label := range slices.Sorted(maps.Keys(byLabel)) {
		lines = append(append(lines, label+":"), byLabel[label]...)
	}
	return lines
}
