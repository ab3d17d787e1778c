package guard

import (
	"cmp"
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/decision/note"
	"github.com/handrail/handrail/internal/decision/settings"
	"github.com/handrail/handrail/internal/decision/shell"
	"github.com/handrail/handrail/internal/edge/files"
	"github.com/handrail/handrail/internal/edge/term"
)

// branchNote is an issue's note on the current branch.
type branchNote struct {
	issue, path, head string
	// base is "" if no branch to compare with was found.
	base string
	// onBase is set if HEAD is the default base itself, so that no range holds the note.
	onBase bool
}

func (g *guard) findNote(verb string, args []string, define func(*flag.FlagSet)) (n branchNote, err error) {
	var base string
	operands, err := g.Parse(args, func(flags *flag.FlagSet) { flags.StringVar(&base, "base", "", ""); define(flags) })
	if err != nil {
		return n, err
	}
	if len(operands) != 1 || !onePathElement(strings.TrimPrefix(operands[0], "#")) {
		return n, g.Usage("%s needs one issue, such as 146", verb)
	}
	n.issue = strings.TrimPrefix(operands[0], "#")
	n.path = settings.NoteDir + "/" + n.issue + ".md"
	if err := g.open(); err != nil {
		return n, err
	}
	if n.head, err = g.repo.Commit("HEAD"); err != nil || n.head == "" {
		return n, err
	}
	if base != "" {
		if n.base, err = g.repo.Commit(base); err == nil && n.base == "" {
			err = g.Usage("--base %q is not a commit", base)
		}
		return n, err
	}
	for _, trunk := range []string{"origin/HEAD", "main", "master", "origin/main", "origin/master"} {
		if n.base, _ = g.repo.MergeBase(trunk); n.base != "" {
			break
		}
	}
	n.onBase = n.base == n.head
	return n, nil
}

func (n branchNote) above(commit string) []string {
	if n.base == "" {
		return []string{commit}
	}
	return []string{commit, "^" + n.base}
}

// walk returns the pure note commits from a commit down, and last the work beneath them.
func (g *guard) walk(n branchNote, from string) ([]string, error) {
	commits, err := g.repo.Touching(n.path, append(n.above(from), "--first-parent")...)
	if err != nil {
		return nil, err
	}
	err = g.repo.Describe(commits)
	pure := map[string]string{}
	for _, c := range commits {
		if c.OnlyWrites(n.path) && len(c.Parents) > 0 {
			pure[c.ID] = c.Parents[0]
		}
	}
	return note.Walk(from, pure), err
}

// note prints a note that verifies once it is committed.
func (g *guard) note(args []string) error {
	var reason string
	n, err := g.findNote("note", args, func(flags *flag.FlagSet) { flags.StringVar(&reason, "reason", "", "") })
	switch reason = strings.ToLower(reason); {
	case err != nil:
		return err
	case !slices.Contains(note.Reasons, reason):
		return g.Usage("--reason must be one of %s", strings.Join(note.Reasons, ", "))
	case n.head == "":
		g.Say(term.Bad, "there is no commit yet for a note to name")
		return exitRefused
	}
	passed, err := g.walk(n, n.head)
	if err == nil {
		fmt.Print(note.Note{Issue: n.issue, StartedAt: time.Now().UTC().Format(time.RFC3339), Reason: reason, LastWork: passed[len(passed)-1]})
	}
	return err
}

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
	blobs, err := g.repo.Blobs("HEAD", []string{n.path})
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
	newest, err := g.repo.Touching(n.path, append(n.above(n.head), "-1")...)
	if err != nil {
		return err
	} else if len(newest) == 0 || len(newest[0].Parents) == 0 {
		return refuse("inherited", "was not written on this branch: no commit above the base touches it", writeOne)
	}
	passed, walkErr := g.walk(n, newest[0].Parents[0])
	content, readErr := g.repo.Content(blobs[n.path], n.path)
	differing, err := g.repo.Differing(blobs)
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
