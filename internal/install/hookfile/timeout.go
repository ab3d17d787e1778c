package hookfile

import (
	"time"

	"github.com/tailscale/hujson"

	"github.com/handrail/handrail/internal/host"
)

// StopTimeout is how long a host's file lets us take at a stop, whoever wired it. It is 0 if the file does not say.
func StopTimeout(setup host.Setup, content string) (longest time.Duration) {
	if setup.Adapter != "" {
		return setup.AdapterTimeout(content)
	}
	_, _ = editJSON(content, func(_ document, root *hujson.Object) error { // AddToHost reports the same error
		entries := (&hujson.Value{Value: root}).Find("/hooks/" + setup.Stop)
		if entries == nil {
			return nil
		}
		for part := range entries.All() {
			if hook, ok := part.Value.(*hujson.Object); ok && callsUs(commandOf(hook)) && member(hook, setup.TimeoutKey) != nil {
				count, _ := meaning(*member(hook, setup.TimeoutKey)).(float64)
				longest = max(longest, time.Duration(count*float64(setup.TimeoutUnit)))
			}
		}
		return nil
	})
	return longest
}
