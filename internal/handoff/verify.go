package handoff

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/settings"
)

// The errors of NewNote; Verify has the first too.
var (
	ErrBadBase  = errors.New("the base is not a commit")
	ErrNoCommit = errors.New("there is no commit yet for a note to name")
)

// The problems of a note, as verify-note --json names them.
const (
	Missing     Problem = "missing"
	Uncommitted Problem = "uncommitted"
	Inherited   Problem = "inherited"
	Malformed   Problem = "malformed"
	Stale       Problem = "stale"
)

// Verdict is what Verify found, and the output of verify-note --json.
type Verdict struct {
	Valid   bool    `json:"valid"`
	Path    string  `json:"path"`
	Problem Problem `json:"problem,omitempty"`
	Message string  `json:"message"`
	// Named is the commit that the note gives as the last work, and Expected the one that is.
	Named    string   `json:"last_work_commit,omitempty"`
	Expected string   `json:"expected,omitempty"`
	Warnings []string `json:"warnings"`
}

func invalid(issue string, problem Problem, message string) Verdict {
	return Verdict{Path: notePath(issue), Problem: problem, Message: message, Warnings: []string{}} // in JSON, not null
}

func notePath(issue string) string { return settings.NoteDir + "/" + issue + ".md" }

// NewNote returns a note that verifies once it is committed. The base "" is the default branch.
func NewNote(ctx context.Context, repo *git.Repo, issue, base, reason string) (Note, error) {
	head, fork, err := findBranch(ctx, repo, base)
	if err != nil || head == "" {
		return Note{}, cmp.Or(err, ErrNoCommit)
	}
	passed, err := walkNotes(ctx, repo, notePath(issue), head, fork)
	if err != nil {
		return Note{}, err
	}
	return Note{Issue: issue, StartedAt: time.Now().UTC().Format(time.RFC3339), Reason: reason, LastWork: passed[len(passed)-1]}, nil
}

// Verify checks that an issue's committed note names the last work commit beneath it.
func Verify(ctx context.Context, repo *git.Repo, issue, base string) (v Verdict, err error) {
	defer func() { debug.Log("note verified", "path", v.Path, "problem", v.Problem, "expected", v.Expected) }()
	path := notePath(issue)
	head, fork, err := findBranch(ctx, repo, base)
	if err != nil {
		return v, err
	}
	blobs, err := repo.Blobs(ctx, "HEAD", []string{path})
	if blobs[path] == "" && files.Exists(repo.Path(path)) {
		return invalid(issue, Uncommitted, "is not committed"), err
	} else if err != nil || blobs[path] == "" {
		return invalid(issue, Missing, "is missing"), err
	}
	onBase := base == "" && fork == head
	if onBase { // no range holds the note
		fork = ""
	}
	newest, err := repo.Touching(ctx, path, above(head, fork, "-1")...)
	if err != nil || len(newest) == 0 || len(newest[0].Parents) == 0 {
		return invalid(issue, Inherited, "was not written on this branch: no commit above the base touches it"), err
	}
	passed, walkErr := walkNotes(ctx, repo, path, newest[0].Parents[0], fork)
	content, readErr := repo.Content(ctx, blobs[path], path)
	differing, err := repo.Differing(ctx, blobs)
	if err := cmp.Or(walkErr, readErr, err); err != nil {
		return v, err
	} else if len(content) > files.Limit {
		return invalid(issue, Malformed, "is malformed: "+files.TooLarge("it", files.Limit).Error()), nil
	}
	v = checkNote(content, issue, passed, onBase)
	if differing[path] {
		v.Warnings = slices.Insert(v.Warnings, 0, "it has uncommitted changes; the committed note was checked")
	}
	if v.Valid && newest[0].ID != head {
		v.Warnings = append(v.Warnings, "there are commits above the note, which it does not describe")
	}
	return v, nil
}

// checkNote takes the commits beneath a note as walk returns them.
func checkNote(content, issue string, passed []string, onBase bool) (v Verdict) {
	expected := passed[len(passed)-1]
	// On the base branch, any of them may have been the base when the note was written.
	if !onBase {
		passed = []string{expected}
	}
	note, err := parseNote([]byte(content), issue)
	switch {
	case err != nil:
		v = invalid(issue, Malformed, "is malformed: "+err.Error())
	case !slices.ContainsFunc(passed, func(commit string) bool { return strings.HasPrefix(commit, note.LastWork) }):
		v = invalid(issue, Stale, "names "+note.LastWork+", but the last work commit is "+expected)
	default:
		v = Verdict{Valid: true, Path: notePath(issue), Message: "is valid", Warnings: []string{}}
		if _, err := time.Parse(time.RFC3339, strings.ToUpper(note.StartedAt)); err != nil {
			v.Warnings = append(v.Warnings, fmt.Sprintf("started_at %q is not a time such as 2026-10-13T10:19:46Z", note.StartedAt))
		}
	}
	v.Named, v.Expected = note.LastWork, expected
	return v
}

// findBranch returns HEAD and the commit that its branch starts from. Either is "" if there is none.
func findBranch(ctx context.Context, repo *git.Repo, base string) (head, fork string, err error) {
	if head, err = repo.Commit(ctx, "HEAD"); err != nil || head == "" {
		return "", "", err
	}
	if base != "" {
		if fork, err = repo.Commit(ctx, base); err == nil && fork == "" {
			err = ErrBadBase
		}
		return head, fork, err
	}
	for _, trunk := range []string{"origin/HEAD", "main", "master", "origin/main", "origin/master"} {
		fork, err = repo.MergeBase(ctx, trunk)
		if debug.Dropped("looking for the default branch", err); fork != "" {
			break
		}
	}
	return head, fork, nil
}

// above selects, for git rev-list, the history of commit that fork lacks.
func above(commit, fork, flag string) []string {
	if fork == "" {
		return []string{flag, commit}
	}
	return []string{flag, commit, "^" + fork}
}

// walkNotes is walk over the commits above fork.
func walkNotes(ctx context.Context, repo *git.Repo, path, from, fork string) ([]string, error) {
	commits, err := repo.Touching(ctx, path, above(from, fork, "--first-parent")...)
	if err != nil {
		return nil, err
	}
	err = repo.Describe(ctx, commits)
	pure := map[string]string{}
	for _, c := range commits {
		if c.OnlyWrites(path) && len(c.Parents) > 0 {
			pure[c.ID] = c.Parents[0]
		}
	}
	return walk(from, pure), err
}
