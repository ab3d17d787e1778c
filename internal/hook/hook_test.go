package hook

import (
	"testing"
	"time"

	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/settings"
)

func TestAStopEndsBeforeItsHostGivesUp(t *testing.T) {
	for _, h := range host.Hosts {
		ctx, cancel := withEventTime(t.Context(), &host.Event{Host: h, Kind: host.TurnEnd, Dir: t.TempDir()})
		deadline, _ := ctx.Deadline()
		cancel()
		waits := time.Duration(h.Setup.Fitted(settings.Default().StopTime(), 0).Timeout(h.Setup.Stop)) * time.Second
		if h.Name == "omp" {
			waits = 30 * time.Second
		}
		if left := time.Until(deadline); left >= waits-time.Second {
			t.Errorf("%s waits %s, and we may take %s", h.Name, waits, left)
		}
	}
}
