// Package configdetect finds the config that governs a directory, and the
// project's own copy of a tool, by searching upward to the top of the git
// work tree. It parses what it finds, and starts no process.
//
// The package knows no tool. A tool's config files are described as
// [Candidate] values, in the tool's own order of precedence.
package configdetect

import (
	"iter"
	"os"
	"path/filepath"
	"sync"

	"github.com/handrail/handrail/configdetect/input"
)

// Candidate is a file that may configure a tool. Keys are dotted paths.
type Candidate struct {
	// Name is the file's name, such as "pyproject.toml".
	Name string
	// Section is the key that holds the tool's settings in a file shared with
	// others, such as "tool.ruff". A file without that key is passed over.
	Section string
	// OptIn is the key, within the section, whose presence opts in to
	// formatting. [Always] means that the config as such does; "" that nothing does.
	OptIn string
	// Extends is the key, within the section, that names a config to inherit from.
	Extends string
}

// Always is the [Candidate.OptIn] of a config that exists only to format.
const Always = "*"

// Search looks upward and remembers what it has read, so use a new one to see
// later changes. The zero value is ready, and is safe for concurrent use.
type Search struct {
	tops, exists, listings, contents, documents, environments sync.Map
}

func remember[T any](cache *sync.Map, key string, compute func() T) T {
	if known, ok := cache.Load(key); ok {
		return known.(T)
	}
	value := compute()
	cache.Store(key, value)
	return value
}

// Top returns the top of the git work tree that holds dir, or "" outside git.
// Linked worktrees and submodules have their own.
func (s *Search) Top(dir string) string {
	dir = absolute(dir)
	return remember(&s.tops, dir, func() string { return input.WorkTreeTop(dir) })
}

// Upward yields dir and its parents up to the top of the work tree. Outside
// git it stops short of a directory such as /tmp, where anyone may have put
// a config or a program.
func (s *Search) Upward(dir string) iter.Seq[string] {
	return func(yield func(string) bool) {
		top := s.Top(dir)
		for dir := absolute(dir); top != "" || !public(dir); dir = filepath.Dir(dir) {
			if !yield(dir) || dir == top || dir == filepath.Dir(dir) {
				return
			}
		}
	}
}

// Config returns the config nearest to dir, or nil. Within one directory the
// first candidate wins. A file that had to be parsed and is malformed, or that
// is past the nesting limits of package input, is an error that names it.
func (s *Search) Config(dir string, candidates ...Candidate) (*Config, error) {
	for dir := range s.Upward(dir) {
		for _, candidate := range candidates {
			if s.Holds(dir, candidate.Name) {
				if config, err := s.load(filepath.Join(dir, candidate.Name), candidate, candidates, 0); config != nil || err != nil {
					return config, err
				}
			}
		}
	}
	return nil, nil
}

// File returns the path of the nearest file with one of the names, or "".
func (s *Search) File(dir string, names ...string) string {
	for dir := range s.Upward(dir) {
		for _, name := range names {
			if s.Holds(dir, name) {
				return filepath.Join(dir, name)
			}
		}
	}
	return ""
}

// Has reports whether there is a file or directory at path.
func (s *Search) Has(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// Read returns a companion file's content, such as an ignore list, as UTF-8.
// It is nil if the file cannot be read.
func (s *Search) Read(path string) []byte {
	return remember(&s.contents, path, func() []byte {
		content, _ := input.Read(path)
		return input.Decode(content)
	})
}

func (s *Search) isFile(path string) bool {
	return remember(&s.exists, path, func() bool {
		info, err := os.Stat(path)
		return err == nil && info.Mode().IsRegular()
	})
}

func public(dir string) bool {
	info, err := os.Stat(dir)
	return err == nil && info.Mode()&os.ModeSticky != 0
}

func absolute(dir string) string {
	if abs, err := filepath.Abs(dir); err == nil {
		return abs
	}
	return dir
}
