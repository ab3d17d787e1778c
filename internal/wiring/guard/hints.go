package guard

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/decision/shell"
	"github.com/handrail/handrail/internal/decision/text"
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
		refusal.Hints = append(refusal.Hints, lead+": "+line)
	}
	blobs := map[string]string{}
	for _, c := range a.changes {
		blobs[c.Path] = c.Blob
	}
	differing, err := g.repo.Differing(blobs)
	differs := func(path string) bool { return err != nil || differing[path] }
	theirs := slices.Sorted(maps.Keys(foreign))
	if mine := g.committableAlone(foreign); len(mine) > 0 && a.op.Verb == "" && !slices.ContainsFunc(mine, differs) {
		command := "git commit --"
		if a.command.Amends() {
			command = "git commit --amend --"
		}
		hint("commit only yours", mine, command, mine)
	} else if safe := slices.DeleteFunc(slices.Clone(theirs), differs); len(safe) > 0 && !g.repo.ByPathspec() {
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

// committableAlone lists the committer's paths, less any that are half of a rename.
func (g *guard) committableAlone(foreign map[string]string) (mine []string) {
	changes, _ := g.repo.StagedSince("HEAD")
	for _, c := range changes {
		if foreign[c.Path]+foreign[c.OldPath] == "" {
			mine = append(mine, slices.Compact([]string{c.OldPath, c.Path})...)
		}
	}
	return mine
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
