package bench

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/handrail/handrail/internal/testbed"
)

// BenchmarkScale sets a repository beside one ten times its size, whose ledger
// has a claim on each staged file and whose cache has seen 1,000 sessions.
func BenchmarkScale(b *testing.B) {
	header("ms, median", "5,000 files, 1,000 staged", "50,000 files, 10,000 staged")
	small, large := project(b, python, 5000).Hooked(), project(b, python, 50_000).Hooked()
	stage(small, 1000)
	stage(large, 10_000)
	for n := range 1000 {
		large.Feed(testbed.Event("Read", fmt.Sprint("earlier", n), large.Dir, large.Path(module(n))), "deliver-leaf")
	}
	both := func(job string, runs int, of func(*testbed.Repo) contender) {
		medians := measure(b, runs, of(small), of(large))
		fmt.Printf("| %s | %s | %s (%.2f×) |\n", job, milliseconds(medians[0]), milliseconds(medians[1]), medians[1]/medians[0])
	}
	both("a repeat touch of a leaf", 50, func(r *testbed.Repo) contender { return hook(r, "deliver-leaf", module(7)) })
	both("all hooks on a clean edit", 10, func(r *testbed.Repo) contender { return hook(r, "handrail hook", module(7)) })
	both("all hooks on an edit needing format", 5, func(r *testbed.Repo) contender {
		r.Write("../edit", source(4000)+python.untidy)
		c := hook(r, "handrail hook", module(4000))
		c.prepare = "cp ../edit " + module(4000)
		return c
	})
	for _, command := range []string{"handoff-guard check", "format-and-lint --staged"} {
		both("`"+command+"`", 1, func(r *testbed.Repo) contender { return running(r, command) })
		fmt.Printf("| its own peak memory, MB | %d | %d |\n", peakMemory(small, command), peakMemory(large, command))
	}
}

// peakMemory samples Linux's high-water mark, which unlike rusage leaves the tools out.
func peakMemory(repo *testbed.Repo, command string) int {
	kilobytes := 0
	cmd := repo.Command(strings.Fields(command)...)
	if err := cmd.Start(); err != nil {
		repo.T.Fatal(err)
	}
	for ; ; time.Sleep(500 * time.Microsecond) {
		status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", cmd.Process.Pid))
		_, mark, running := strings.Cut(string(status), "VmHWM:")
		if !running {
			_ = cmd.Wait()
			return kilobytes / 1024
		}
		_, _ = fmt.Sscan(mark, &kilobytes)
	}
}
