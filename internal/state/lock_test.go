package state

import (
	"errors"
	"os"
	"testing"
	"time"
)

func TestALockIsWaitedForWhileItsQueueMoves(t *testing.T) {
	dir := Private(t.TempDir(), "locks")
	unlock, err := dir.Lock("lock", 0)
	if err != nil {
		t.Fatal(err)
	}
	if _, err := dir.Lock("lock", 10*time.Millisecond); !errors.Is(err, ErrBusy) {
		t.Fatalf("behind a holder that stays: %v", err)
	}
	// Other waiters take their turns for longer than this one would wait for any of them.
	const wait = time.Second
	go func() {
		defer unlock()
		for start := time.Now(); time.Since(start) < wait*3/2; time.Sleep(10 * time.Millisecond) {
			if err := os.Chtimes(dir.File("lock"), time.Time{}, time.Now()); err != nil {
				t.Error(err)
			}
		}
	}()
	mine, err := dir.Lock("lock", wait)
	if err != nil {
		t.Fatal(err)
	}
	mine()
}
