package githooks

import (
	"maps"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/install/hookfile"
	"github.com/handrail/handrail/internal/state"
)

// Receipt names install's record in the git directory. Its "files" are keyed by their paths from there.
const Receipt = "installed"

// Restore puts our line back in each hook that install wired and a runner has generated anew, and names
// those that had ceased to call us. It starts no process, and leaves a script that a person wrote alone.
func Restore(repo *git.Repo) (lost []string) {
	gitDir := files.Real(repo.CommonDir())
	var receipt struct{ Files map[string]struct{} }
	_, err := state.InGit(gitDir).Load(Receipt, &receipt)
	debug.Dropped("reading what install wired", err)
	for _, key := range slices.Sorted(maps.Keys(receipt.Files)) {
		path := filepath.Join(gitDir, key)
		at := slices.IndexFunc(hookfile.GitHooks, func(hook hookfile.GitHook) bool { return hook.Name == filepath.Base(path) })
		if at >= 0 && restore(path, hookfile.GitHooks[at], gitDir) {
			lost = append(lost, filepath.Base(path))
		}
	}
	return lost
}

func restore(path string, hook hookfile.GitHook, gitDir string) (wasLost bool) {
	generated := Read(path)
	if hook.In(generated) || !hookfile.Runs(generated, framework) && !hookfile.Runs(generated, lefthook) {
		return false
	}
	s := ScriptOf(filepath.Dir(path), hook.Name)
	next, err := s.Add(generated, hook)
	if err != nil || s.Link {
		return false
	} else if s.Path == path {
		return rewrite(path, generated, next, gitDir)
	}
	// A framework has moved our hook aside. From there we would judge before its fixers, and a refusal would not
	// stop them. So we go in front too, and the line there is idle until the framework is uninstalled.
	if idle := hookfile.Yield(s.Renew(s.Content)); hookfile.Yields(idle) && rewrite(s.Path, s.Content, idle, gitDir) {
		rewrite(path, generated, next, gitDir)
	}
	return false
}

func rewrite(path, old, next, gitDir string) (done bool) {
	debug.Log("restoring our line", "hook", path)
	err := files.Replace(path, []byte(old), []byte(next), state.Scratch(gitDir))
	debug.Dropped("restoring our line", err)
	return err == nil
}
