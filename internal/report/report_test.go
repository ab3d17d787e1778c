package report

import (
	"errors"
	"fmt"
	"testing"
)

func TestTidyPutsTheWorstFirstAndSaysEachThingOnce(t *testing.T) {
	broken := errors.New("x failed")
	r := Report{
		Findings: []Finding{{Path: "/r/a", Line: 1, Advisory: true}, {Path: "/r/b", Line: 2}, {Path: "/r/b", Line: 2}, {Path: "/s/c", Line: 3, Fatal: true}},
		Notices: []Notice{
			{Kind: Failure, Path: "/r/b", Outcome: NotLinted, Cause: broken}, {Kind: Failure, Path: "/r/b", Outcome: NotFormatted, Cause: broken},
			{Kind: Failure, Path: "/r/a", Outcome: NotLinted, Cause: broken},
			{Kind: Skipped, Cause: StandardAbsent.Skip("y")}, {Kind: Skipped, Cause: StandardAbsent.Skip("y")},
		},
	}
	r.Tidy("/r")
	const want = "[/s/c:3:0:  () b:2:0:  () a:1:0:  ()] [y is not installed a: not formatted or linted: x failed (and likewise 1 more)]"
	if got := fmt.Sprint(r.Findings, r.Notices); got != want {
		t.Errorf("got %s", got)
	}
}
