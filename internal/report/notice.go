package report

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

// Kind is what a notice means for the exit code.
type Kind string

// The kinds, as --json names them.
const (
	Remark   Kind = "remark"    // nothing
	Skipped  Kind = "skipped"   // a check did not run: a failure only under --strict
	Failure  Kind = "failure"   // a tool failed
	BadInput Kind = "bad-input" // a config, a file or git is at fault
)

// Outcome is what became of a file.
type Outcome string

// The outcomes.
const (
	NotFormatted      Outcome = "not formatted"
	NotLinted         Outcome = "not linted"
	NotChecked        Outcome = "not formatted or linted"
	ProjectNotChecked Outcome = "the project was not checked"
	PassedOver        Outcome = "skipped"
	OnlyStaged        Outcome = "the work-tree copy is left as it was"
)

// Notice is anything to say that is not a finding. Path and Outcome may be empty.
type Notice struct {
	Kind    Kind
	Path    string
	Outcome Outcome
	Cause   error
	// Standing marks a lasting condition, which an agent need hear only once.
	Standing bool
	// others counts the further files that failed for the same cause.
	others int
}

// Fails reports whether the notice makes the command fail.
func (n Notice) Fails() bool { return n.Kind == Failure || n.Kind == BadInput }

func (n Notice) message() string {
	message := n.Cause.Error()
	if n.Outcome != "" {
		message = string(n.Outcome) + ": " + message
	}
	if n.others > 0 {
		message += fmt.Sprintf(" (and likewise %d more)", n.others)
	}
	return message
}

func (n Notice) String() string {
	if n.Path == "" {
		return n.message()
	}
	return n.Path + ": " + n.message()
}

// MarshalJSON implements json.Marshaler.
func (n Notice) MarshalJSON() ([]byte, error) {
	return json.Marshal(struct {
		Kind    Kind   `json:"kind"`
		Path    string `json:"path,omitempty"`
		Message string `json:"message"`
	}{n.Kind, n.Path, n.message()})
}

// merge says each thing once. One cause, such as a config that a tool rejects,
// can fail both of its roles on every file.
func merge(all []Notice) (merged []Notice) {
	slices.SortFunc(all, func(a, b Notice) int {
		return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.message(), b.message()))
	})
	firstWith, lastPath := map[string]int{}, map[string]string{}
	for _, n := range slices.CompactFunc(all, func(a, b Notice) bool { return a.String() == b.String() }) {
		cause := n.Cause.Error()
		at, repeated := firstWith[cause]
		if !repeated || n.Kind != Failure {
			firstWith[cause], lastPath[cause] = len(merged), n.Path
			merged = append(merged, n)
			continue
		}
		if merged[at].Outcome != n.Outcome {
			merged[at].Outcome = NotChecked
		}
		if lastPath[cause] != n.Path {
			lastPath[cause] = n.Path
			merged[at].others++
		}
	}
	return merged
}
