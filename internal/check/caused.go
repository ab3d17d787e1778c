package check

import (
	"context"
	"fmt"
	"slices"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/tool"
)

// caused returns the findings of a tree that its baseline lacks, wherever they are.
// Where the tool gave up on the baseline, only those in the changed files can be told.
func caused(ctx context.Context, t *tree, s trees, now, old tool.Verdict) (found []report.Finding) {
	current, earlier, changed := byPath(now.Findings), byPath(old.Findings), s.tree.differing(s.baseline)
	// What a changed file lost may have moved to another, with its findings.
	type origin struct {
		gone removed
		old  *baseline
	}
	var origins []origin
	for _, rel := range changed {
		if findings := earlier[t.repo.Path(rel)]; findings != nil {
			gone := removedFrom(s.baseline.content(ctx, t, rel), s.tree.content(ctx, t, rel))
			origins = append(origins, origin{gone, &baseline{findings: slices.Clone(findings)}})
		}
	}
	// Only what is mended brings old errors to light. Stopped by the same ones, the tool got as far in both trees.
	unmended := !mendsAnError(now, old)
	for path, findings := range current {
		rel, _ := files.Below(t.repo.Top, path)
		switch {
		case path == "" || t.planner.Settings.Exclude.Match(rel):
		case slices.Contains(changed, rel):
			content := s.tree.content(ctx, t, rel)
			findings = newFindings(content, findings, baseline{content: s.baseline.content(ctx, t, rel), findings: earlier[path], unlinted: !old.Covers(path), typed: true})
			for _, from := range origins {
				findings = from.gone.excuse(content, findings, from.old)
			}
			found = append(found, findings...)
		case old.Covers(path), unmended && !now.Covers(path):
			found = append(found, newInPlace(findings, earlier[path])...)
		}
	}
	return found
}

func mendsAnError(now, old tool.Verdict) bool {
	gone, _ := unpaired(old.Findings, kindInFile, now.Findings, kindInFile)
	return slices.ContainsFunc(gone, func(f report.Finding) bool { return f.Fatal })
}

func kindInFile(f report.Finding) string { return f.Path + "\x00" + kindOf(f) }

// newInPlace is newFindings for a file that is the same on both sides. A message may quote a type that has changed.
func newInPlace(current, old []report.Finding) []report.Finding {
	place := func(f report.Finding) string { return fmt.Sprint(f.Rule, f.Cell, f.Line, f.Column) }
	for _, key := range []func(report.Finding) string{func(f report.Finding) string { return place(f) + f.Message }, place} {
		current, old = unpaired(current, key, old, key)
	}
	return current
}

func byPath(findings []report.Finding) map[string][]report.Finding {
	grouped := map[string][]report.Finding{}
	for _, f := range findings {
		grouped[f.Path] = append(grouped[f.Path], f)
	}
	return grouped
}

// blocker is the error, not among those caused, that kept the tool from one of the changed files.
func blocker(t *tree, s trees, job *tool.Job, now tool.Verdict) (blocking report.Finding, found bool) {
	at := slices.IndexFunc(now.Findings, func(f report.Finding) bool { return f.Fatal })
	if at < 0 {
		return blocking, false
	}
	return now.Findings[at], slices.ContainsFunc(s.tree.differing(s.baseline), func(rel string) bool {
		_, inProject := files.Below(job.Dir, t.repo.Path(rel))
		if now.Findings[at].Path == "" { // it did not get as far as any file
			return inProject && job.Tool.Reads(rel)
		}
		return inProject && job.Tool.Handles(rel, "") && s.tree.version(rel).Mode != "" && !now.Covers(t.repo.Path(rel))
	})
}
