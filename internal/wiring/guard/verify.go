package guard

import (
	"cmp"
	"context"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/note"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
)

// verdict is also the --json output.
type verdict struct {
	Valid bool   `json:"valid"`
	Path  string `json:"path"`
	// Problem is "missing", "uncommitted", "inherited", "malformed" or "stale".
	Problem  string   `json:"problem,omitempty"`
	Message  string   `json:"message"`
	Named    string   `json:"last_work_commit,omitempty"`
	Expected string   `json:"expected,omitempty"`
	Warnings []string `json:"warnings"`
	hint     string
}

func (g *guard) verifyNote(args []string) error {
	var asJSON bool
	n, err := g.findNote("verify-note", args, func(flags *flag.FlagSet) { flags.BoolVar(&asJSON, "json", false, "") })
	if err != nil {
		return err
	}
	v := &verdict{Path: n.path, Warnings: []string{}}
	if err := g.verify(n, v); err != nil {
		return err
	}
	v.Valid = v.Problem == ""
	if asJSON {
		err = json.NewEncoder(os.Stdout).Encode(v)
	} else {
		g.Say(map[bool]term.Style{true: term.Good, false: term.Bad}[v.Valid], "%s %s", g.show(n.path), v.Message)
		for _, warning := range v.Warnings {
			g.Say(term.Caution, "warning: %s", warning)
		}
		if v.hint != "" {
			g.Hint("%s", v.hint)
		}
	}
	if !v.Valid {
		return exitRefused
	}
	return err
}

func (g *guard) verify(n branchNote, v *verdict) error {
	refuse := func(problem, message, hint string) error {
		v.Problem, v.Message, v.hint = problem, message, hint
		return nil
	}
	path := shell.Join(g.show(n.path))
	writeOne := "to print a correct one: " + shell.Join("handoff-guard", "note", n.issue) + " --reason turn_limit"
	blobs, err := g.repo.Blobs(context.TODO(), "HEAD", []string{n.path})
	switch {
	case err != nil:
		return err
	case blobs[n.path] == "" && files.Exists(g.repo.Path(n.path)):
		return refuse("uncommitted", "is not committed", "commit it alone: git add "+path+" && git commit -- "+path)
	case blobs[n.path] == "":
		return refuse("missing", "is missing", writeOne)
	}
	if n.onBase {
		n.base = ""
	}
	newest, err := g.repo.Touching(context.TODO(), n.path, append(n.above(n.head), "-1")...)
	if err != nil {
		return err
	} else if len(newest) == 0 || len(newest[0].Parents) == 0 {
		return refuse("inherited", "was not written on this branch: no commit above the base touches it", writeOne)
	}
	passed, walkErr := g.walk(n, newest[0].Parents[0])
	content, readErr := g.repo.Content(context.TODO(), blobs[n.path], n.path)
	differing, err := g.repo.Differing(context.TODO(), blobs)
	if err := cmp.Or(walkErr, readErr, err); err != nil {
		return err
	} else if len(content) > files.Limit {
		return refuse("malformed", "is malformed: "+files.TooLarge("it", files.Limit).Error(), writeOne)
	}
	if differing[n.path] {
		v.Warnings = append(v.Warnings, "it has uncommitted changes; the committed note was checked")
	}
	parsed, err := note.Parse([]byte(content), n.issue)
	v.Named, v.Expected = parsed.LastWork, passed[len(passed)-1]
	if err != nil {
		return refuse("malformed", "is malformed: "+err.Error(), writeOne)
	}
	// On the base branch, any of these may have been the base when the note was written.
	if !n.onBase {
		passed = passed[len(passed)-1:]
	}
	if !slices.ContainsFunc(passed, func(commit string) bool { return strings.HasPrefix(commit, parsed.LastWork) }) {
		return refuse("stale", fmt.Sprintf("names %s, but the last work commit is %s", parsed.LastWork, v.Expected), "the correct line is: "+note.Line(v.Expected))
	}
	if !parsed.Dated() {
		v.Warnings = append(v.Warnings, fmt.Sprintf("started_at %q is not a time such as 2026-10-13T10:19:46Z", parsed.StartedAt))
	}
	if newest[0].ID != n.head {
		v.Warnings = append(v.Warnings, "there are commits above the note, which it does not describe")
	}
	v.Message = "is valid"
	return nil
}
