package builtin

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/editorconfig/editorconfig-core-go/v2"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/tool"
)

// relative is path as seen from dir, with forward slashes.
func relative(dir, path string) string {
	rel, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(rel)
}

// lineEndsAt makes the config decide line ends if it has one of the keys, other than as "auto".
func lineEndsAt(s *tool.Setup, keys ...string) {
	for _, key := range keys {
		if value := s.Config.Text(key); value != "" {
			s.SetsLineEnds = func(string) bool { return !strings.EqualFold(value, "auto") }
		}
	}
}

// editorConfig returns a look-up of what the .editorconfig files above say about a path.
func editorConfig(s *tool.Setup) func(path, key string) string {
	var dirs []string
	var configs []*editorconfig.Editorconfig
	for dir := range s.Search.Upward(s.From) {
		file := filepath.Join(dir, ".editorconfig")
		content := s.Search.Read(file)
		if err := input.CheckINI(content); err != nil {
			s.Obstacle = file + ": " + err.Error()
			continue
		}
		config, _, err := editorconfig.ParseGraceful(bytes.NewReader(content))
		if err != nil || slices.ContainsFunc(config.Definitions, func(section *editorconfig.Definition) bool {
			return !accepts(s, file, input.CheckGlob, section.Selector)
		}) {
			continue
		}
		if dirs, configs = append(dirs, dir), append(configs, config); config.Root {
			break
		}
	}
	return func(path, key string) string {
		for i, config := range configs {
			if definition, err := config.GetDefinitionForFilename("/" + relative(dirs[i], path)); err == nil {
				if value, set := definition.Raw[key]; set {
					return value
				}
			}
		}
		return ""
	}
}

// nearest is the closest config of another kind than the tool's own, or nil. If it is
// broken, the tool itself will say so; if it is only past our limits, the tool does not run.
func nearest(s *tool.Setup, dir string, candidates ...configdetect.Candidate) *configdetect.Config {
	config, err := s.Search.Config(dir, candidates...)
	if errors.As(err, new(input.LimitError)) || errors.Is(err, input.ErrTooLarge) {
		s.Obstacle = err.Error()
	}
	return config
}

// configsAbove lists every config on the way up, for a tool that merges them.
func configsAbove(s *tool.Setup, names ...string) (configs []*configdetect.Config) {
	for dir := range s.Search.Upward(s.From) {
		if config := nearest(s, dir, named(names...)...); config != nil && config.Dir() == dir {
			configs = append(configs, config)
		}
	}
	return configs
}

// hookConfig is the config that a hook names with one of the flags, else the one that was found.
func hookConfig(s *tool.Setup, section string, flags ...string) *configdetect.Config {
	if path := flagValue(s, flags...); path != "" {
		return nearest(s, s.Dir, configdetect.Candidate{Name: path, Section: section})
	}
	return s.Config
}

// flagValue is what a hook gives to one of the flags, or "".
func flagValue(s *tool.Setup, flags ...string) string {
	return cmp.Or(flagValues(s, flags...)...)
}

// tolerate reads a file of bulk suppressions, in the form that eslint and stylelint share.
func tolerate(s *tool.Setup, name string) {
	suppressions := sync.OnceValue(func() (counts map[string]map[string]struct{ Count int }) {
		debug.Dropped("reading suppressions", json.Unmarshal(s.Search.Read(files.From(s.Dir, name)), &counts))
		return counts
	})
	s.Tolerates = func(path, rule string) int { return suppressions()[relative(s.Dir, path)][rule].Count }
}

// isolate keeps a tool that has no config in the work tree from finding one above it.
// The flag must not hide what else the tool reads there, such as .editorconfig.
func isolate(s *tool.Setup, flag string) {
	if s.Config == nil && len(s.Flags) == 0 {
		s.Flags = []string{flag}
	}
}

// named describes config files that configure a tool by being there.
func named(names ...string) []configdetect.Candidate {
	candidates := make([]configdetect.Candidate, len(names))
	for i, name := range names {
		candidates[i].Name = name
	}
	return candidates
}

// optIns is named for files that also opt in to formatting.
func optIns(names ...string) []configdetect.Candidate {
	candidates := named(names...)
	for i := range candidates {
		candidates[i].OptIn = configdetect.Always
	}
	return candidates
}
