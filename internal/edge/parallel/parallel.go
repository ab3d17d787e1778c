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
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("%v", cause)
				}
			}()
			work(item)
			return nil
		})
	}
	if err := group.Wait(); err != nil {
		panic(err)
	}
}

// Do runs the jobs and waits for them all.
func Do(jobs ...func()) {
	Each(jobs, func(job func()) { job() })
}
