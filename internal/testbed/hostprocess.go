package testbed

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"
)

// hostName is the argv[0] under which a test binary serves as a host's process.
const hostName = "claude"

// hostProcess is a process of its own that starts what it is asked to, one at a time.
// Sessions are told apart, and known to live, by such an ancestor.
type hostProcess struct {
	cmd      *exec.Cmd
	requests io.WriteCloser
	results  *json.Decoder
}

type request struct {
	Argv  []string
	Stdin string
	// Life, if set, is when the program gets SIGKILL.
	Life time.Duration
}

// init serves before any TestMain, so that no test package has to.
func init() {
	if os.Args[0] != hostName {
		return
	}
	for requests := json.NewDecoder(os.Stdin); ; {
		var next request
		if requests.Decode(&next) != nil || json.NewEncoder(os.Stdout).Encode(next.run()) != nil {
			os.Exit(0)
		}
	}
}

func (r request) run() Result {
	var stdout, stderr bytes.Buffer
	cmd := exec.Command(r.Argv[0], r.Argv[1:]...)
	cmd.Env = append(os.Environ(), fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(r.Stdin), &stdout, &stderr
	if err := cmd.Start(); err != nil {
		return Result{Stderr: err.Error(), Code: -2}
	}
	if r.Life > 0 {
		defer time.AfterFunc(r.Life, func() { _ = cmd.Process.Kill() }).Stop()
	}
	_ = cmd.Wait() // the exit code says it
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

func startHostProcess(r *Repo) *hostProcess {
	self, err := os.Executable()
	r.check(err)
	cmd := r.Command(self)
	cmd.Args[0] = hostName
	requests, err := cmd.StdinPipe()
	r.check(err)
	results, err := cmd.StdoutPipe()
	r.check(err)
	r.check(cmd.Start())
	p := &hostProcess{cmd, requests, json.NewDecoder(results)}
	r.T.Cleanup(p.stop)
	return p
}

func (p *hostProcess) run(r request) (result Result) {
	err := json.NewEncoder(p.requests).Encode(r)
	if err == nil {
		err = p.results.Decode(&result)
	}
	if err != nil {
		return Result{Stderr: err.Error(), Code: -2}
	}
	return result
}

// stop may be called twice.
func (p *hostProcess) stop() {
	_ = p.requests.Close()
	_ = p.cmd.Wait()
}
