package hookfile

import (
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/host"
)

func FuzzAddToHost(f *testing.F) {
	for _, content := range []string{
		"", "{}", `{"a":1,}`, "\xef\xbb\xbf{\r\n\t\"hooks\": { // mine\r\n} /* too */ }// end",
		`{"hooks": {"Stop": [{"hooks": [{"command": "x"}]},], "PostToolUse": 1}}`,
	} {
		f.Add(content)
	}
	f.Fuzz(func(t *testing.T, content string) {
		for _, h := range host.Hosts {
			added, err := AddToHost(h.Setup, content)
			if err != nil || InHost(content) {
				continue
			}
			if again, err := AddToHost(h.Setup, added); err != nil || again != added {
				t.Fatalf("%s: adding twice gave %q, %v", h.Name, again, err)
			}
			rest := added
			for _, b := range []byte(strings.Join(strings.Fields(content), "")) {
				at := strings.IndexByte(rest, b)
				if at < 0 {
					t.Fatalf("%s: part of %q is lost in %q", h.Name, content, added)
				}
				rest = rest[at+1:]
			}
			removed, err := RemoveFromHost(h.Setup, added)
			if _, broken := AddToHost(h.Setup, removed); err != nil || broken != nil || InHost(removed) {
				t.Fatalf("%s: removing gave %q, %v, %v", h.Name, removed, err, broken)
			}
		}
	})
}
