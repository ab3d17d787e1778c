package handoff

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// Reasons are the causes that a note may give for handing off.
var Reasons = []string{
	"token_soft_threshold", "token_hard_ceiling", "cost_soft_threshold", "cost_hard_limit", "turn_limit", "time_limit", "operator_request",
}

// Note is the fields at the head of a note.
type Note struct{ Issue, StartedAt, Reason, LastWork string }

// CommitLine is the field that names a commit.
func CommitLine(commit string) string { return "- last_work_commit: " + commit[:min(len(commit), 12)] }

func (n Note) String() string {
	return fmt.Sprintf("# Handoff note: issue #%s\n\n- issue: %s\n- started_at: %s\n- reason: %s\n%s\n", n.Issue, n.Issue, n.StartedAt, n.Reason, CommitLine(n.LastWork))
}

// parseNote reads a note for the issue. The first of a repeated field counts, since
// the text below may quote older notes. An error says what is malformed.
func parseNote(content []byte, issue string) (n Note, err error) {
	fields := map[string]*string{"issue": &n.Issue, "started_at": &n.StartedAt, "reason": &n.Reason, "last_work_commit": &n.LastWork}
	plain := func(s string) string { return strings.Trim(strings.Join(strings.Fields(s), " "), " `*\"'") }
	for line := range strings.FieldsFuncSeq(string(text.Decode(content)), func(r rune) bool { return r == '\n' || r == '\r' }) {
		key, value, _ := strings.Cut(strings.TrimLeft(plain(line), "-+*• "), ":")
		if field := fields[strings.NewReplacer(" ", "_", "-", "_").Replace(strings.ToLower(plain(key)))]; field != nil && *field == "" {
			*field = plain(value)
		}
	}
	hash, _, _ := strings.Cut(n.LastWork, " ") // a subject may follow
	n.Reason, n.LastWork, n.Issue = strings.ToLower(n.Reason), strings.ToLower(plain(hash)), strings.TrimPrefix(n.Issue, "#")
	switch {
	case n.Issue == "":
		err = errors.New(`it has no "- issue:" line`)
	case !strings.EqualFold(n.Issue, issue):
		err = fmt.Errorf("it is for issue %s, not %s", n.Issue, issue)
	case !slices.Contains(Reasons, n.Reason):
		err = fmt.Errorf("its reason %q is none of %s", n.Reason, strings.Join(Reasons, ", "))
	case n.LastWork == "":
		err = errors.New(`it has no "- last_work_commit:" line`)
	case len(n.LastWork) < 7 || strings.Trim(n.LastWork, "0123456789abcdef") != "":
		err = fmt.Errorf("its last_work_commit %q is not seven or more hex digits", n.LastWork)
	}
	return n, err
}

// walk goes down first parents from a commit, past the pure note commits, which
// pure maps to their parents. The last commit that it returns is the work.
func walk(from string, pure map[string]string) (passed []string) {
	for ; pure[from] != ""; from = pure[from] {
		passed = append(passed, from)
	}
	return append(passed, from)
}
