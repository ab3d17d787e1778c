// Package settings reads .handrail.toml.
package settings

import (
	"fmt"
	"path"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handrail/handrail/configdetect/input"
)

// FileName is the settings file, at the top of a work tree.
const FileName = ".handrail.toml"

// Settings mirrors the file.
type Settings struct {
	Exclude Globs `toml:"exclude"`
	Format  struct {
		Scope string `toml:"scope"`
	} `toml:"format"`
	Lint struct {
		Report   string   `toml:"report"`
		Debounce Duration `toml:"debounce"`
	} `toml:"lint"`
	Limits struct {
		EventTime   Duration `toml:"event_time"`
		ToolTime    Duration `toml:"tool_time"`
		ProjectTime Duration `toml:"project_time"`
	} `toml:"limits"`
	Guard struct {
		Own  Globs    `toml:"own"`
		Idle Duration `toml:"idle"`
	} `toml:"guard"`
	Handoff struct {
		Path string `toml:"path"`
		Repo string `toml:"repo"`
	} `toml:"handoff"`
	Leaf struct {
		Names       []string `toml:"names"`
		InlineBytes int      `toml:"inline_bytes"`
		Exclude     Globs    `toml:"exclude"`
	} `toml:"leaf"`
	Tools map[string]Tool `toml:"tools"`
}

// Tool switches a built-in tool, or adds one.
type Tool struct {
	Enabled *bool    `toml:"enabled"`
	Files   Globs    `toml:"files"`
	Format  []string `toml:"format"`
	Lint    []string `toml:"lint"`
	Project bool     `toml:"project"`
	At      string   `toml:"at"`
}

// The moments of an agent's work at which a tool may first run.
const (
	AtEdit   = "edit"
	AtStop   = "stop"
	AtCommit = "commit"
)

// Default is what holds without a file.
func Default() Settings {
	var s Settings
	s.Format.Scope = "edited"
	s.Lint.Report = "new"
	s.Lint.Debounce.Duration = 30 * time.Second
	s.Limits.EventTime.Duration = 45 * time.Second
	s.Limits.ToolTime.Duration = 10 * time.Minute
	s.Limits.ProjectTime.Duration = 40 * time.Second
	s.Guard.Idle.Duration = 2 * time.Hour
	s.Handoff.Path = NoteDir + "/{lane}.md"
	s.Leaf.Names = []string{"AGENTS.md"}
	s.Leaf.InlineBytes = 6144
	s.Leaf.Exclude = Globs{"repos", "**/node_modules", "**/vendor", "**/.venv", "**/site-packages"}
	return s
}

// StopTime is the limit of an agent's stop, which outlasts its check of the projects.
func (s Settings) StopTime() time.Duration {
	return max(s.Limits.EventTime.Duration, s.Limits.ProjectTime.Duration+5*time.Second)
}

// NoteDir holds the handoff notes, and by default the lanes' handoffs.
const NoteDir = ".agent/handoff"

// IsNote reports whether the path, relative to the top, is a handoff note.
func IsNote(rel string) bool {
	return path.Dir(rel) == NoteDir && path.Ext(rel) == ".md"
}

// IsHandoff reports whether the path is a note or some lane's handoff.
func (s Settings) IsHandoff(rel string) bool {
	return IsNote(rel) || doublestar.MatchUnvalidated(strings.ReplaceAll(path.Clean(s.Handoff.Path), "{lane}", "*"), rel)
}

// Duration is written as "30s" or "10m".
type Duration struct{ time.Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(value []byte) (err error) {
	if d.Duration, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(value), " ", ""))); err != nil || d.Duration < 0 {
		return fmt.Errorf("%q is not a duration such as \"30s\"", value)
	}
	return nil
}

// Globs are doublestar patterns, relative to the top of the work tree.
type Globs []string

// Match reports whether a pattern matches the path or a directory above it.
func (g Globs) Match(rel string) bool {
	for _, pattern := range g {
		pattern = path.Clean(strings.TrimPrefix(pattern, "/"))
		if pattern == "." || doublestar.MatchUnvalidated(pattern, rel) || doublestar.MatchUnvalidated(pattern+"/**", rel) {
			return true
		}
	}
	return false
}

// Validate names the first pattern that is malformed.
func (g Globs) Validate() error {
	for _, pattern := range g {
		if err := input.CheckGlob(pattern); err != nil {
			return err
		}
		if pattern == "" || !doublestar.ValidatePattern(pattern) {
			return fmt.Errorf("%q is not a valid glob", pattern)
		}
	}
	return nil
}
