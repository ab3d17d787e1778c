package host

import (
	"fmt"
	"strconv"
	"strings"
	"time"
)

const (
	// A host waits a margin longer than we work, so that our own notice of an overrun gets through.
	timeoutMargin = 15 * time.Second
	leastTimeout  = time.Minute
	// Node's timers fire at once when they are set to 25 days.
	mostTimeout = 24 * time.Hour
	// adapterTimeout is leastTimeout as the adapters spell it.
	adapterTimeout = "60_000"
)

// Fitted is the setup with time-outs that outlast our work on a stop, and on any other event.
func (s Setup) Fitted(stop, other time.Duration) Setup {
	s.stopTime, s.eventTime = stop, other
	return s
}

// Timeout is how many seconds the host is to wait at an event.
func (s Setup) Timeout(event string) int {
	work := s.eventTime
	if event == s.Stop {
		work = s.stopTime
	}
	return int(max(min(work, mostTimeout)+timeoutMargin, leastTimeout).Round(time.Second).Seconds())
}

// FittedAdapter has the stop's time-out, which is the longest, for all events.
func (s Setup) FittedAdapter() string {
	return strings.Replace(s.Adapter, adapterTimeout, fmt.Sprint(s.Timeout(s.Stop), "_000"), 1)
}

// AdapterTimeout reads the time-out of an installed adapter. It is 0 if there is none to find.
func (s Setup) AdapterTimeout(content string) time.Duration {
	before, _, _ := strings.Cut(s.Adapter, adapterTimeout)
	_, rest, _ := strings.Cut(content, before[strings.LastIndex(before, "timeout"):])
	milliseconds, _ := strconv.ParseInt(strings.TrimSuffix(rest, strings.TrimLeft(rest, "0123456789_")), 0, 32)
	return time.Duration(milliseconds) * time.Millisecond
}
