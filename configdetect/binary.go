package configdetect

import (
	"iter"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
)

// Origin is the kind of place in which a program was found.
type Origin int

// The origins, in the order in which they are searched.
const (
	// InProject is a node_modules/.bin, a virtual environment or a pixi environment, on the way up to the top.
	InProject Origin = iota
	// InMainCheckout is the same place in the main checkout, for a linked worktree.
	InMainCheckout
	// InActiveEnv is $VIRTUAL_ENV or $CONDA_PREFIX, where that is not on PATH.
	InActiveEnv
	// OnPath is a directory of PATH.
	OnPath
)

// Binary returns the path of the first of [Search.Binaries], or "" if there is none.
func (s *Search) Binary(dir, name string) string {
	for path := range s.Binaries(dir, name) {
		return path
	}
	return ""
}

// Binaries yields each copy of a program that serves dir, the nearest first.
func (s *Search) Binaries(dir, name string) iter.Seq2[string, Origin] {
	return func(yield func(string, Origin) bool) {
		for origin := range OnPath + 1 {
			for _, place := range s.places(dir, origin) {
				if path := s.Program(place, name); path != "" && !yield(path, origin) {
					return
				}
			}
		}
	}
}

// Program returns the path of the program that dir itself holds, or "".
func (s *Search) Program(dir, name string) string {
	suffixes := []string{""}
	if runtime.GOOS == "windows" {
		suffixes = []string{".exe", ".cmd", ".bat"}
	}
	for _, suffix := range suffixes {
		if path := filepath.Join(dir, name+suffix); filepath.IsAbs(path) && s.isFile(path) && executable(path) {
			return path
		}
	}
	return ""
}

func (s *Search) places(dir string, origin Origin) (places []string) {
	switch onPath := filepath.SplitList(os.Getenv("PATH")); origin {
	case InProject:
		for dir := range s.Upward(dir) {
			places = append(places, s.placesIn(dir)...)
		}
	case InMainCheckout:
		top := s.Top(dir)
		if main := s.mainCheckout(top); main != "" {
			for dir := range s.Upward(dir) {
				places = append(places, s.placesIn(filepath.Join(main, strings.TrimPrefix(dir, top)))...)
			}
		}
	case InActiveEnv:
		for _, variable := range []string{"VIRTUAL_ENV", "CONDA_PREFIX"} {
			if prefix := os.Getenv(variable); prefix != "" {
				places = append(places, scriptsOf(prefix)...)
			}
		}
		return slices.DeleteFunc(places, func(place string) bool { return slices.Contains(onPath, place) })
	case OnPath:
		return onPath
	}
	return places
}

func (s *Search) placesIn(dir string) []string {
	return remember(&s.environments, dir, func() []string {
		places := []string{filepath.Join(dir, "node_modules", ".bin")}
		for _, venv := range []string{".venv", "venv", ".env", "env"} {
			if s.isFile(filepath.Join(dir, venv, "pyvenv.cfg")) {
				places = append(places, scriptsOf(filepath.Join(dir, venv))...)
			}
		}
		pixi := filepath.Join(dir, ".pixi", "envs")
		envs, _ := os.ReadDir(pixi) // most projects have none
		var others []string
		for _, env := range envs {
			if scripts := scriptsOf(filepath.Join(pixi, env.Name())); env.Name() == "default" {
				places = append(places, scripts...)
			} else {
				others = append(others, scripts...)
			}
		}
		return append(places, others...)
	})
}

// scriptsOf lists where a virtual or conda environment keeps its programs.
func scriptsOf(prefix string) []string {
	if runtime.GOOS == "windows" {
		return []string{filepath.Join(prefix, "Scripts"), filepath.Join(prefix, "Library", "bin"), filepath.Join(prefix, "bin")}
	}
	return []string{filepath.Join(prefix, "bin")}
}

// mainCheckout is "" unless top is a linked worktree of a repository that is not bare.
func (s *Search) mainCheckout(top string) string {
	follow := func(dir, link string) string {
		if link = filepath.FromSlash(strings.TrimRight(link, "\r\n")); filepath.IsAbs(link) {
			return filepath.Clean(link)
		}
		return filepath.Join(dir, link)
	}
	if top == "" || !s.isFile(filepath.Join(top, ".git")) {
		return ""
	}
	gitDir := follow(top, strings.TrimPrefix(string(s.Read(filepath.Join(top, ".git"))), "gitdir: "))
	if common := follow(gitDir, string(s.Read(filepath.Join(gitDir, "commondir")))); common != gitDir && filepath.Base(common) == ".git" {
		return filepath.Dir(common)
	}
	return ""
}

// Behind returns the native binary that a launcher in node_modules/.bin would
// start: the first of paths, read from the launcher's package, that is there.
// It is "" if there is none.
func (s *Search) Behind(launcher, pkg string, paths ...string) string {
	bin := filepath.Dir(launcher)
	if len(paths) == 0 || filepath.Base(bin) != ".bin" {
		return ""
	}
	// pnpm links a package to the place where its dependencies lie beside it.
	dir, err := filepath.EvalSymlinks(filepath.Join(bin, "..", pkg))
	for _, path := range paths {
		if path = filepath.Join(dir, path); err == nil && s.isFile(path) && executable(path) {
			return path
		}
	}
	return ""
}

func executable(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (runtime.GOOS == "windows" || info.Mode()&0o111 != 0)
}
