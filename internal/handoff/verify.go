package handoff

import (
	"cmp"
	"context"
	"errors"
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

// Verdict is what Verify found. The note is valid if Problem is "".
type Verdict struct {
	Path    string
	Problem Problem
	// Cause says what is malformed.
	Cause error
	Note  Note
	// Expected is the last work commit.
	Expected string
	// These do not make a note invalid: it differs in the work tree, its started_at is no time, or commits follow it.
	Modified, Undated, Followed bool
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
	v.Path = notePath(issue)
	head, fork, err := findBranch(ctx, repo, base)
	if err != nil {
		return v, err
	}
	blobs, err := repo.Blobs(ctx, "HEAD", []string{v.Path})
	if err != nil || blobs[v.Path] == "" {
		if v.Problem = Missing; files.Exists(repo.Path(v.Path)) {
			v.Problem = Uncommitted
		}
		return v, err
	}
	onBase := base == "" && fork == head
	if onBase { // no range holds the note
		fork = ""
	}
	newest, err := repo.Touching(ctx, v.Path, above(head, fork, "-1")...)
	if err != nil || len(newest) == 0 || len(newest[0].Parents) == 0 {
		v.Problem = Inherited
		return v, err
	}
	passed, walkErr := walkNotes(ctx, repo, v.Path, newest[0].Parents[0], fork)
	content, readErr := repo.Content(ctx, blobs[v.Path], v.Path)
	differing, err := repo.Differing(ctx, blobs)
	if err := cmp.Or(walkErr, readErr, err); err != nil {
		return v, err
	} else if len(content) > files.Limit {
		v.Problem, v.Cause = Malformed, files.TooLarge("it", files.Limit)
		return v, nil
	}
	v = checkNote(content, issue, passed, onBase)
	v.Modified, v.Followed = differing[v.Path], v.Problem == "" && newest[0].ID != head
	return v, nil
}

// checkNote takes the commits beneath a note as walk returns them.
func checkNote(content, issue string, passed []string, onBase bool) Verdict {
	v := Verdict{Path: notePath(issue), Expected: passed[len(passed)-1]}
	// On the base branch, any of them may have been the base when the note was written.
	if !onBase {
		passed = []string{v.Expected}
	}
	switch v.Note, v.Cause = parseNote([]byte(content), issue); {
	case v.Cause != nil:
		v.Problem = Malformed
	case !slices.ContainsFunc(passed, func(commit string) bool { return strings.HasPrefix(commit, v.Note.LastWork) }):
		v.Problem = Stale
	default:
		v.Undated = !v.Note.dated()
	}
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
