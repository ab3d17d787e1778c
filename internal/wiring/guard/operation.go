package guard

import (
	"context"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/commitrule"
	"github.com/handrail/handrail/internal/shell"
)

func (g *guard) judgeOperation(a *attempt) (refusal *commitrule.Refusal, err error) {
	s := commitrule.Situation{
		Operation: a.op.Verb, Applying: a.op.Applying, Sequencing: a.op.Sequencing,
		// For a commit that became empty, git itself suggests git commit --allow-empty.
		Invited: a.op.Paused || len(a.changes) == 0 && a.command.Has("--allow-empty") && !a.command.Amends() && len(a.op.Picking) > 1,
		ByGit:   a.byGit, ByAgent: g.ledger.Me.Agent(), ByPathspec: g.repo.ByPathspec(), Amends: a.command.Amends(), Strict: a.strict,
		Continued: a.continued,
	}
	if a.op.RebasedFrom != "" {
		if rebaser, known := g.ledger.Rebaser(a.op.RebasedFrom); known {
			s.Rebaser = &rebaser
		}
	}
	// Only a commit that follows a stop can hold markers that someone staged.
	if incoming := slices.Concat(a.op.Merging, a.op.Picking, g.repo.Sources(context.TODO())[1:]); len(incoming) > 0 && (!a.byGit || a.continued != "") {
		if s.Marked, err = g.withNewMarkers(incoming); err != nil {
			return nil, err
		}
	}
	if refusal = commitrule.Operation(s); refusal != nil && (s.Rebaser == nil || s.Rebaser.Me || !s.ByAgent) {
		again := commitAgain(a.command)
		if a.command.Verb == "commit" && len(a.command.Operands) > 0 {
			again += " -- " + shell.Join(a.command.Operands...)
		}
		if a.continued != "" {
			again = "git " + a.continued + " --continue"
		}
		refusal.Hints = append(refusal.Hints, "or, if you do mean to commit here: "+strings.TrimSpace("HANDRAIL_ALLOW=operation "+again))
	}
	return refusal, nil
}

// withNewMarkers lists the staged files that have more conflict markers than
// HEAD or any incoming commit gives them.
func (g *guard) withNewMarkers(incoming []string) (paths []string, err error) {
	changes, err := g.repo.StagedMatching(context.TODO(), "^(<<<<<<<|>>>>>>>) ")
	for _, c := range changes {
		if c.Blob == "" || strings.Contains(c.Path, "\n") {
			continue
		}
		versions := []string{c.Blob, c.OldBlob}
		for _, commit := range incoming {
			versions = append(versions, commit+":"+c.Path)
			if len(g.repo.Parents()) == 1 {
				versions = append(versions, commit+"^:"+c.Path) // what a revert brings back
			}
		}
		contents, err := g.repo.RawContents(context.TODO(), versions)
		if err != nil {
			return nil, err
		}
		markers := func(content string) int {
			return min(strings.Count("\n"+content, "\n<<<<<<< "), strings.Count(content, "\n>>>>>>> "))
		}
		if !slices.ContainsFunc(contents[1:], func(old string) bool { return markers(old) >= markers(contents[0]) }) {
			paths = append(paths, g.show(c.Path))
		}
	}
	return paths, err
}
