package proc

import (
	"os"
	"os/exec"
	"os/signal"
	"sync"
	"syscall"
)

// children have their own process groups, which Ctrl-C does not reach, so we
// end them ourselves.
var children registry

type registry struct {
	watch    sync.Once
	exiting  sync.RWMutex
	graceful sync.Map // *os.Process to bool
}

func (r *registry) run(cmd *exec.Cmd, graceful bool) error {
	r.watch.Do(func() {
		signals := interrupts()
		go func() { r.exit(<-signals) }()
	})
	r.exiting.RLock()
	err := cmd.Start()
	if err == nil {
		r.graceful.Store(cmd.Process, graceful)
	}
	r.exiting.RUnlock()
	if err != nil {
		return err
	}
	err = cmd.Wait()
	// Once we are exiting, nobody may act on the child's death.
	r.exiting.RLock()
	defer r.exiting.RUnlock()
	r.graceful.Delete(cmd.Process)
	return err
}

func (r *registry) exit(cause os.Signal) {
	r.exiting.Lock()
	for process, graceful := range r.graceful.Range {
		_ = end(process.(*os.Process), graceful.(bool))
	}
	os.Exit(128 + int(cause.(syscall.Signal)))
}

func interrupts(more ...os.Signal) chan os.Signal {
	signals := make(chan os.Signal, 4)
	for _, s := range append(more, os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT) {
		if !signal.Ignored(s) {
			signal.Notify(signals, s)
		}
	}
	return signals
}
