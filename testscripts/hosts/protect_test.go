package hosts

import (
	"regexp"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed/agents"
)

var restoreHint = regexp.MustCompile(`handrail restore --id [\w.-]*\w`)

func TestARefusalReachesTheModelAndTheCommandDoesNotRun(t *testing.T) {
	for _, h := range agents.All {
		t.Run(h.Name, func(t *testing.T) {
			repo := shared(t, h)
			peer := repo.Claude("5e1f0c3a-peer")
			peer.Edit("shared.py", "top = 0", "top = 1")
			want := repo.Read("shared.py")
			var afterRefusal string
			requests := h.Run(repo, h.Shell("touch ../ran; git reset --hard"), agents.Meanwhile(func() { afterRefusal = repo.Read("shared.py") }),
				h.Shell("HANDRAIL_ALLOW=foreign git reset --hard"))
			for _, text := range []string{peer.ID, "shared.py", "handrail discard"} {
				if strings.Count(requests[1], text) <= strings.Count(requests[0], text) {
					t.Errorf("the refusal did not bring the model %q", text)
				}
			}
			if afterRefusal != want || repo.Run("test", "-e", "../ran").Code == 0 {
				t.Errorf("the refused command ran, and left %q", afterRefusal)
			}
			hint := restoreHint.FindString(requests[2])
			if got := repo.Read("shared.py"); got != sharedFile || hint == "" {
				t.Fatalf("the allowed command left %q, and the model the hint %q", got, hint)
			}
			if got := peer.Bash(hint); got.Code != 0 || repo.Read("shared.py") != want {
				t.Errorf("%s: %+v", hint, got)
			}
		})
	}
}

func TestTheNoticeOfAWipeReachesTheModel(t *testing.T) {
	for _, h := range agents.All {
		t.Run(h.Name, func(t *testing.T) {
			repo := shared(t, h)
			repo.Write("../tidy.sh", "git checkout -q .\n")
			var wiped string
			requests := h.Run(repo, h.Shell(set("top")), agents.Meanwhile(func() {
				repo.Claude("peer").Bash("sh ../tidy.sh")
				wiped = repo.Read("shared.py")
			}), h.Shell("ls"), h.Shell("handrail restore"))
			if wiped != sharedFile {
				t.Fatalf("the script left %q", wiped)
			}
			for i, want := range []int{0, 0, 1, 1} {
				if got := len(restoreHint.FindAllString(requests[i], -1)); got != want {
					t.Errorf("request %d has %d notices, want %d", i, got, want)
				}
			}
			if got := repo.Read("shared.py"); !strings.Contains(got, "top = 1") {
				t.Errorf("restore left %q", got)
			}
		})
	}
}
