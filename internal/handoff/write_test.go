package handoff

import (
	"errors"
	"os"
	"testing"

	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/settings"
)

func TestValidName(t *testing.T) {
	for name, want := range map[string]bool{"api": true, "café 2": true, "": false, ".": false, "..": false, ".GIT": false, "a/b": false, `a\b`: false, " a": false, "a\nb": false} {
		if got := ValidName(name); got != want {
			t.Errorf("%q: %v", name, got)
		}
	}
}

func TestOnlyTheTextThatWasReadIsReplaced(t *testing.T) {
	lane := NewLane(git.Open(t.TempDir()), settings.Default(), "api", session.Session{})
	for _, step := range []struct {
		text, read     string
		prepend, moved bool
		want           string
	}{
		{text: "one\n", want: "one\n"},
		{text: "two\n", moved: true, want: "one\n"},
		{text: "two\n", read: "one\n", prepend: true, want: "two\n---\n\none\n"},
	} {
		err := lane.save(t.Context(), Update{Text: []byte(step.text), Digest: digestOf([]byte(step.read)), Prepend: step.prepend}, "")
		problem, _ := errors.AsType[*Error](err)
		if step.moved != (err != nil) || step.moved && (problem.Problem != DigestMoved || problem.Digest != digestOf([]byte(step.want))) {
			t.Errorf("%+v: %v", step, err)
		}
		if got, err := os.ReadFile(lane.File()); string(got) != step.want {
			t.Errorf("%+v: %q, %v", step, got, err)
		}
	}
}
