package testbed

import (
	"bytes"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// Repo is a scratch repository, for tests that a script cannot express.
type Repo struct {
	T         testing.TB
	Dir, Home string
	Env       []string
}

// NewRepo makes an empty repository with a home of its own.
func NewRepo(t testing.TB) *Repo {
	base, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	r := &Repo{T: t, Dir: filepath.Join(base, "repo"), Home: filepath.Join(base, "home")}
	r.check(os.Mkdir(r.Dir, 0o777))
	r.check(os.Mkdir(r.Home, 0o777))
	r.Env = Env(r.Home)
	r.Git("init", "-q")
	return r
}

func (r *Repo) check(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

// With is the same repository with more variables set.
func (r *Repo) With(env ...string) *Repo {
	return &Repo{r.T, r.Dir, r.Home, slices.Concat(r.Env, env)}
}

// In is the same environment in another directory.
func (r *Repo) In(dir string) *Repo { return &Repo{r.T, r.Path(dir), r.Home, r.Env} }

// Path makes a name absolute.
func (r *Repo) Path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(r.Dir, name)
}

// Write writes a file. A script is made executable.
func (r *Repo) Write(name, content string) {
	r.T.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	r.check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o777))
	r.check(os.WriteFile(r.Path(name), []byte(content), mode))
}

// Read returns a file's content.
func (r *Repo) Read(name string) string {
	r.T.Helper()
	content, err := os.ReadFile(r.Path(name))
	r.check(err)
	return string(content)
}

// Command prepares a program from the repository's own PATH.
func (r *Repo) Command(argv ...string) *exec.Cmd {
	path := argv[0]
	for _, variable := range r.Env {
		if dirs, ok := strings.CutPrefix(variable, "PATH="); ok && !strings.Contains(argv[0], "/") {
			for _, dir := range slices.Backward(filepath.SplitList(dirs)) {
				if info, err := os.Stat(filepath.Join(dir, argv[0])); err == nil && !info.IsDir() {
					path = filepath.Join(dir, argv[0])
				}
			}
		}
	}
	cmd := exec.Command(path, argv[1:]...)
	cmd.Dir, cmd.Env = r.Dir, r.Env
	return cmd
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Code           int
}

// Feed runs a program with stdin. One that cannot start has Code -2.
func (r *Repo) Feed(stdin string, argv ...string) Result {
	var stdout, stderr bytes.Buffer
	cmd := r.Command(argv...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return Result{Stderr: err.Error(), Code: -2}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a program.
func (r *Repo) Run(argv ...string) Result { return r.Feed("", argv...) }

// Must runs a program that has to succeed, and returns its stdout.
func (r *Repo) Must(argv ...string) string {
	r.T.Helper()
	result := r.Run(argv...)
	if result.Code != 0 {
		r.T.Fatalf("%q: %+v", argv, result)
	}
	return result.Stdout
}

// Git runs git, which has to succeed.
func (r *Repo) Git(args ...string) string {
	r.T.Helper()
	return r.Must(append([]string{"git"}, args...)...)
}

// CommitAll commits the work tree, past any hooks.
func (r *Repo) CommitAll() {
	r.T.Helper()
	r.Git("-c", "core.hooksPath=/dev/null", "add", "-A")
	r.Git("-c", "core.hooksPath=/dev/null", "commit", "-q", "--allow-empty", "-m", "Fixture")
}

// Edited runs format-and-lint as Claude Code does after an edit of the file.
func (r *Repo) Edited(name string) Result {
	return r.Feed(Event("Edit", "one", r.Dir, r.Path(name)), "format-and-lint")
}

// Event is Claude Code's recorded PostToolUse event of a tool, for another file.
func Event(tool, session, cwd, path string) string {
	var event map[string]any
	if err := json.Unmarshal([]byte(Payload("claude-code/PostToolUse-"+tool, cwd)), &event); err != nil {
		panic(err)
	}
	event["session_id"], event["tool_input"].(map[string]any)["file_path"] = session, path
	delete(event, "tool_use_id")
	encoded, _ := json.Marshal(event)
	return string(encoded)
}

// Hooked has git run this project's own hooks in the repository.
func (r *Repo) Hooked() *Repo {
	r.Git("config", "core.hooksPath", filepath.Join(Root(), ".githooks"))
	return r
}
