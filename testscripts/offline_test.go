package testscripts

import (
	"net"
	"sync/atomic"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// TestToolsStayOffline points configs at a server of its own, which no tool may call.
func TestToolsStayOffline(t *testing.T) {
	testbed.Slow(t)
	server, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	var calls atomic.Int64
	go func() {
		for call, err := server.Accept(); err == nil; call, err = server.Accept() {
			calls.Add(1)
			call.Close()
		}
	}()
	t.Cleanup(func() {
		if server.Close(); calls.Load() > 0 {
			t.Errorf("tools connected %d times", calls.Load())
		}
	})
	runScripts(t, "offline", "SERVER="+server.Addr().String())
}
