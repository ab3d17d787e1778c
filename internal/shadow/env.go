package shadow

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
)

// environment is the variables that keep a command in the shadow.
func (s *Shadow) environment(pythonPath []string) []string {
	// uv run and pnpm run would install the shadow into what it shares with the real tree.
	env := []string{"UV_NO_SYNC=1", "pnpm_config_verify_deps_before_run=false"}
	for _, name := range []string{"PATH", "PYTHONPATH", "MYPYPATH", "NODE_PATH", "GOWORK", "LD_LIBRARY_PATH"} {
		paths := filepath.SplitList(os.Getenv(name))
		for i, path := range paths {
			paths[i] = s.Map(path)
		}
		if name == "PYTHONPATH" {
			paths = append(paths, pythonPath...)
		}
		if value := strings.Join(paths, string(filepath.ListSeparator)); value != os.Getenv(name) {
			env = append(env, name+"="+value)
		}
	}
	// In one directory, cargo would take each tree's build for the other's.
	if s.cargoSets("target-dir", "CARGO_TARGET_DIR", "CARGO_BUILD_TARGET_DIR") {
		env = append(env, "CARGO_TARGET_DIR="+s.home.File("cargo"))
	}
	if s.cargoSets("build-dir", "CARGO_BUILD_BUILD_DIR") {
		env = append(env, "CARGO_BUILD_BUILD_DIR="+s.home.File("cargo"))
	}
	return env
}

// cargoSets reports whether one of the variables is set, or a config of cargo's names the key.
func (s *Shadow) cargoSets(key string, variables ...string) bool {
	home, _ := os.UserHomeDir()
	dirs := []string{cmp.Or(os.Getenv("CARGO_HOME"), filepath.Join(home, ".cargo"))}
	for below, dir := "", s.repo.Top; dir != below; below, dir = dir, filepath.Dir(dir) {
		dirs = append(dirs, filepath.Join(dir, ".cargo"))
	}
	names := func(config string) bool {
		content, _ := files.Read(config)
		return bytes.Contains(content, []byte(key))
	}
	return slices.ContainsFunc(variables, func(name string) bool { return os.Getenv(name) != "" }) ||
		slices.ContainsFunc(dirs, func(dir string) bool {
			return names(filepath.Join(dir, "config.toml")) || names(filepath.Join(dir, "config"))
		})
}
