package testscripts

import (
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

func TestTwentyRacingHooksDeliverALeafOnce(t *testing.T) {
	t.Parallel()
	repo := testbed.NewRepo(t)
	for _, content := range []string{"Rule\n", "Rule, changed\n"} {
		repo.Write("pkg/AGENTS.md", content)
		var hooks sync.WaitGroup
		var delivered atomic.Int32
		for range 20 {
			hooks.Go(func() {
				got := repo.Feed(testbed.Payload("claude-code/PostToolUse-Read", repo.Dir), "deliver-leaf")
				delivered.Add(int32(strings.Count(got.Stdout, "Rule")))
			})
		}
		if hooks.Wait(); delivered.Load() != 1 {
			t.Errorf("%q was delivered %d times", content, delivered.Load())
		}
	}
}
