package githooks

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/install/hookfile"
)

// Script is the file that holds a hook's commands.
type Script struct {
	Name, Path, Content string
	Runs, Link          bool
	// theirs is set if the hook does something besides calling us.
	theirs bool
	husky  bool
}

// ScriptOf follows the hook of that name in dir to the file where our line belongs.
func ScriptOf(dir, name string) Script {
	path := filepath.Join(dir, name)
	hook, husky := Read(path), false
	theirs := runnable(path) && hookfile.RemoveFromScript(hook) != ""
	if filepath.Base(dir) == "_" && files.Exists(filepath.Join(dir, "h")) && strings.Contains(hook, `/h"`) {
		// husky rewrites its directory on every npm install, and runs the scripts in the one above.
		path, husky = filepath.Join(filepath.Dir(dir), name), true
	} else if hookfile.Runs(hook, framework) && !hookfile.Runs(hook, "handoff-guard") && hookfile.Runs(Read(path+legacy), "handoff-guard") {
		path += legacy
	}
	_, notLink := os.Readlink(path)
	return Script{name, path, Read(path), husky || runnable(path), notLink == nil, theirs, husky}
}

// IsTheirs reports whether the hook does something besides calling us.
func (s Script) IsTheirs() bool { return s.theirs }

// Calls reports whether it does that hook's job.
func (s Script) Calls(hook hookfile.GitHook) bool { return s.Runs && hook.In(s.Content) }

// IsStale reports whether it has a line of ours that we would not write now.
func (s Script) IsStale() bool {
	// Behind a link may be one script for many hooks, which needs only to have this one's line.
	return s.Renew(s.Content) != s.Content && (!s.Link || !strings.Contains(s.Content, hookfile.LineFor(s.Name)))
}

// Add returns the script's content with the hook's line in it.
func (s Script) Add(content string, hook hookfile.GitHook) (string, error) {
	content, err := hookfile.AddToScript(content, hook)
	return s.Renew(content), err
}

// Renew returns the script's content with our lines as we write them now.
func (s Script) Renew(content string) string {
	content = hookfile.RenewScript(content, s.Name)
	if s.husky || runnerIn(content) != "" || hookfile.Forward(s.Name).In(content) {
		return hookfile.Yield(content)
	}
	return content
}

func runnable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && (info.Mode()&0o111 != 0 || runtime.GOOS == "windows")
}
