// Package parallel runs work side by side. A panic in the work resurfaces in
// the caller, because an uncaught one exits 2, which hosts read as "block".
package parallel

import (
	"fmt"
	"runtime"

	"golang.org/x/sync/errgroup"
)

// Each calls work for every item, a few more at a time than there are cores.
func Each[T any](items []T, work func(T)) {
	if len(items) == 1 {
		work(items[0])
		return
	}
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0) + 2)
	for _, item := range items {
		group.Go(caught(func() { work(item) }))
	}
	finish(&group)
}

// Start runs job in the background, and returns the way to wait for it.
func Start(job func()) (wait func()) {
	var group errgroup.Group
	group.Go(caught(job))
	return func() { finish(&group) }
}

func caught(job func()) func() error {
	return func() (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("%v", cause)
			}
		}()
		job()
		return nil
	}
}

func finish(group *errgroup.Group) {
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

// Do runs the jobs and waits for them all.
func Do(jobs ...func()) {
	Each(jobs, func(job func()) { job() })
}
