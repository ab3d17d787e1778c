// Package hookenv finds the environment that pre-commit or prek has built for
// a hook. It only reads their stores.
package hookenv

import (
	"cmp"
	"encoding/json"
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/files"
)

// Hook is what decides a hook's environment. Repo is "local" for one that has none.
type Hook struct {
	ID, Repo, Rev string
	Dependencies  []string
}

// Env is a finished environment.
type Env struct {
	// Builder is "pre-commit" or "prek".
	Builder string
	Dir     string
	// Path holds its programs, and then the interpreter that it was built with.
	Path []string
}

// Stores reads each framework's store once, when it is first needed.
type Stores struct {
	search     *configdetect.Search
	clones     func() [][]string
	prekHooks  func() []prekRecord
	prekClones func() []prekRecord
}

// Open reads nothing yet.
func Open(search *configdetect.Search) *Stores {
	return &Stores{
		search: search,
		clones: sync.OnceValue(func() [][]string {
			content, _ := files.Read(filepath.Join(home("PRE_COMMIT_HOME", "pre-commit"), "db.db")) // without one, nothing is built
			return rowsOf(content, "repos")
		}),
		prekHooks:  sync.OnceValue(func() []prekRecord { return prekRecords("hooks", ".prek-hook.json") }),
		prekClones: sync.OnceValue(func() []prekRecord { return prekRecords("repos", ".prek-repo.json") }),
	}
}

func home(variable, name string) string {
	user, _ := os.UserHomeDir() // without one, there is no store either
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), filepath.Join(user, ".cache"))
	if runtime.GOOS == "windows" && name == "prek" {
		cache = os.Getenv("LOCALAPPDATA")
	}
	return cmp.Or(os.Getenv(variable), filepath.Join(cache, name))
}

// Built yields the hook's environments. There is one for each framework and version of its language.
func (s *Stores) Built(hook Hook) iter.Seq[Env] {
	return func(yield func(Env) bool) {
		// A local hook gets its programs from its dependencies alone.
		if hook.Repo == "local" && len(hook.Dependencies) == 0 {
			return
		}
		for _, built := range []func(Hook) []Env{s.byPreCommit, s.byPrek} {
			for _, env := range built(hook) {
				if !env.lostItsPython() && !yield(env) {
					return
				}
			}
		}
	}
}

// lostItsPython is true after an upgrade, until the framework builds the environment anew.
func (e Env) lostItsPython() bool {
	python := filepath.Join(e.Dir, "bin", "python")
	_, err := os.Stat(python)
	return err != nil && files.Exists(python)
}

func (s *Stores) byPreCommit(hook Hook) (envs []Env) {
	if hook.Repo == "local" {
		hook.Rev = "1"
	}
	clone := func(dependencies []string) string {
		// Its older releases sorted them.
		for _, list := range [][]string{dependencies, slices.Sorted(slices.Values(dependencies))} {
			name := strings.TrimSuffix(hook.Repo+":"+strings.Join(list, ","), ":")
			for _, row := range s.clones() {
				if len(row) == 3 && row[0] == name && row[1] == hook.Rev {
					return row[2]
				}
			}
		}
		return ""
	}
	for _, dir := range directoriesIn(clone(s.dependencies(hook, func() string { return clone(nil) }))) {
		if files.Exists(filepath.Join(dir, ".install_state_v2")) || files.Exists(filepath.Join(dir, ".install_state_v1")) {
			envs = append(envs, Env{"pre-commit", dir, append(programsOf(dir), filepath.Join(dir, ".go", "bin"))})
		}
	}
	return envs
}

// prekRecord describes an environment, or a clone.
type prekRecord struct {
	dir          string
	Repo         json.RawMessage
	Rev          string
	Dependencies []string
	Toolchain    string
}

func prekRecords(kind, name string) (records []prekRecord) {
	for _, dir := range directoriesIn(filepath.Join(home("PREK_HOME", "prek"), kind)) {
		record := prekRecord{dir: dir}
		if content, err := files.Read(filepath.Join(dir, name)); err == nil && json.Unmarshal(content, &record) == nil {
			records = append(records, record)
		}
	}
	return records
}

// isOf reports whether the record is for the hook's repository and rev.
func (r prekRecord) isOf(hook Hook) bool {
	source := struct{ URL, Rev string }{"local", ""}
	if r.Repo != nil && json.Unmarshal(r.Repo, &source) != nil {
		source.Rev = r.Rev
		_ = json.Unmarshal(r.Repo, &source.URL) // a clone's is a string, and anything else matches no hook
	}
	return source.URL == hook.Repo && source.Rev == hook.Rev
}

func (s *Stores) byPrek(hook Hook) (envs []Env) {
	asSet := func(list []string) []string { return slices.Compact(slices.Sorted(slices.Values(list))) }
	wanted := asSet(s.dependencies(hook, func() string {
		for _, clone := range s.prekClones() {
			if clone.isOf(hook) {
				return clone.dir
			}
		}
		return ""
	}))
	for _, record := range s.prekHooks() {
		if record.isOf(hook) && slices.Equal(asSet(record.Dependencies), wanted) {
			env := Env{"prek", record.dir, programsOf(record.dir)}
			if filepath.IsAbs(record.Toolchain) {
				env.Path = append(env.Path, filepath.Dir(record.Toolchain))
			}
			envs = append(envs, env)
		}
	}
	return envs
}

// dependencies are the config's, or else those in the manifest of the hook's
// repository, which is how the mirrors of npm packages name their tool.
func (s *Stores) dependencies(hook Hook, clone func() string) (dependencies []string) {
	if len(hook.Dependencies) > 0 || clone() == "" {
		return hook.Dependencies
	}
	manifest, _ := s.search.Config(clone(), configdetect.Candidate{Name: ".pre-commit-hooks.yaml"}) // the framework built nothing from a broken one
	entries, _ := manifest.Value("").([]any)
	for _, entry := range entries {
		if entry, _ := entry.(map[string]any); entry["id"] == hook.ID {
			list, _ := entry["additional_dependencies"].([]any)
			for _, item := range list {
				text, _ := item.(string)
				dependencies = append(dependencies, text)
			}
		}
	}
	return dependencies
}

func programsOf(dir string) []string {
	if runtime.GOOS == "windows" {
		return []string{filepath.Join(dir, "Scripts"), filepath.Join(dir, "bin"), dir}
	}
	return []string{filepath.Join(dir, "bin")}
}

func directoriesIn(dir string) (dirs []string) {
	entries, _ := os.ReadDir(dir) // a store may be absent, or cleaned at any moment
	for _, entry := range entries {
		if entry.IsDir() {
			dirs = append(dirs, filepath.Join(dir, entry.Name()))
		}
	}
	return dirs
}
