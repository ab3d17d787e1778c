package bench

import (
	"strings"
	"testing"
)

// BenchmarkShadow times without-mine around a command that does nothing.
func BenchmarkShadow(b *testing.B) {
	repo := journalProject(b, 5000)
	recordEdits(repo, 10, 1)
	const verb = "handrail without-mine --session one -- "
	status, warm, cold := running(repo, "git -c core.hooksPath=/dev/null status"), running(repo, verb+"true"), running(repo, verb+"true")
	status.name, cold.prepare = "`git status`", "rm -rf "+repo.Home+"/.cache/handrail/v1/shadows"
	header("ms, median", "baseline", "`without-mine -- true`")
	compare(b, "the first run", 1, status, cold)
	compare(b, "a later run", 5, status, warm)
	if got := repo.Must("sh", "-c", verb+"cat "+note(0)); strings.TrimSpace(got) != "edited = 0" {
		b.Errorf("the shadow has %q", got)
	}
}
