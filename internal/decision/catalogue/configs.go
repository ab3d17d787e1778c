package catalogue

import (
	"bytes"
	"path/filepath"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/editorconfig/editorconfig-core-go/v2"

	"github.com/handrail/handrail/configdetect"
)

// relative is path as seen from dir, with forward slashes.
func relative(dir, path string) string {
	rel, _ := filepath.Rel(dir, path)
	return filepath.ToSlash(rel)
}

// ignoring applies patterns in the style of .gitignore, read from dir.
func ignoring(dir string, patterns []string) func(string) bool {
	return func(path string) bool {
		rel, ignored := relative(dir, path), false
		for _, pattern := range patterns {
			pattern, negated := strings.CutPrefix(strings.TrimSpace(pattern), "!")
			if pattern = strings.TrimSuffix(pattern, "/"); pattern == "" || pattern[0] == '#' {
				continue
			}
			if !strings.Contains(pattern, "/") {
				pattern = "**/" + pattern
			}
			pattern = strings.TrimPrefix(strings.TrimPrefix(pattern, "./"), "/")
			if doublestar.MatchUnvalidated(pattern, rel) || doublestar.MatchUnvalidated(pattern+"/**", rel) {
				ignored = !negated
			}
		}
		return ignored
	}
}

// lineEndsAt makes the config decide line ends if it has one of the keys, other than as "auto".
func (s *Setup) lineEndsAt(keys ...string) {
	for _, key := range keys {
		if value := s.Config.Text(key); value != "" {
			s.SetsLineEnds = func(string) bool { return !strings.EqualFold(value, "auto") }
		}
	}
}

// editorConfig returns what the .editorconfig files above path say about it.
func (s *Setup) editorConfig(path string) map[string]string {
	properties := map[string]string{}
	for dir := range s.Search.Upward(s.From) {
		content := s.Search.Read(filepath.Join(dir, ".editorconfig"))
		config, _, err := editorconfig.ParseGraceful(bytes.NewReader(content))
		if err != nil {
			continue
		}
		if definition, err := config.GetDefinitionForFilename("/" + relative(dir, path)); err == nil {
			for key, value := range definition.Raw {
				if _, nearer := properties[key]; !nearer {
					properties[key] = value
				}
			}
		}
		if config.Root {
			break
		}
	}
	return properties
}

// nearest is the closest config of another kind than the tool's own, or nil.
// If it is broken, the tool itself will say so.
func (s *Setup) nearest(name, section string) *configdetect.Config {
	config, _ := s.Search.Config(s.From, configdetect.Candidate{Name: name, Section: section})
	return config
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
