package configdetect

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/handrail/handrail/configdetect/input"
)

// Config is a config file that a [Search] found.
type Config struct {
	// Path is absolute.
	Path string
	// Candidate is the description that the file matched.
	Candidate Candidate
	// Parent is the config that this one extends, or nil.
	Parent *Config

	document func() (any, error)
}

// Dir is the directory that holds the config.
func (c *Config) Dir() string { return filepath.Dir(c.Path) }

// OptsIn reports whether the config, or one that it extends, asks for formatting.
func (c *Config) OptsIn() bool {
	return c != nil && c.Candidate.OptIn != "" && (c.Candidate.OptIn == Always || c.Value(c.Candidate.OptIn) != nil)
}

// Value returns the setting at a dotted key within the tool's section, also
// an inherited one; a number picks from a list. Tables are map[string]any and lists []any. It is nil if
// the key is not set, c is nil, or the file is not data (a script, say).
func (c *Config) Value(key string) any {
	if c == nil {
		return nil
	}
	root, _ := c.document()
	if value := descend(descend(root, c.Candidate.Section), key); value != nil {
		return value
	}
	return c.Parent.Value(key)
}

// Strings is [Config.Value] for a setting that is a string or a list of them.
func (c *Config) Strings(key string) (texts []string) {
	value := c.Value(key)
	list, isList := value.([]any)
	if !isList {
		list = []any{value}
	}
	for _, item := range list {
		if text, ok := item.(string); ok {
			texts = append(texts, text)
		}
	}
	return texts
}

// Text is [Config.Value] for a setting that is a string. It is "" otherwise.
func (c *Config) Text(key string) string {
	text, _ := c.Value(key).(string)
	return text
}

func descend(value any, key string) any {
	for part := range strings.FieldsFuncSeq(key, func(r rune) bool { return r == '.' }) {
		list, _ := value.([]any)
		if at, err := strconv.Atoi(part); err == nil && at >= 0 && at < len(list) {
			value = list[at]
		} else {
			table, _ := value.(map[string]any)
			value = table[part]
		}
	}
	return value
}

// load returns nil if the file lacks the candidate's section. A malformed file
// is an error only if we need an answer from it, since a tool may accept more
// than our parsers do.
func (s *Search) load(path string, candidate Candidate, siblings []Candidate, depth int) (*Config, error) {
	config := &Config{Path: path, Candidate: candidate, document: s.document(path)}
	root, err := config.document()
	if _, pastLimit := errors.AsType[input.LimitError](err); !pastLimit &&
		candidate.Section == "" && candidate.Extends == "" && (candidate.OptIn == "" || candidate.OptIn == Always) {
		return config, nil
	}
	if err != nil {
		return nil, err
	}
	if candidate.Section != "" && descend(root, candidate.Section) == nil {
		return nil, nil
	}
	if candidate.Extends == "" || config.Text(candidate.Extends) == "" {
		return config, nil
	}
	if depth > 32 {
		return nil, fmt.Errorf("%s: %q leads round in a circle", path, candidate.Extends)
	}
	parentPath := filepath.Clean(expand(config.Text(candidate.Extends)))
	if !filepath.IsAbs(parentPath) {
		parentPath = filepath.Join(config.Dir(), parentPath)
	}
	parent := Candidate{Name: filepath.Base(parentPath), OptIn: candidate.OptIn, Extends: candidate.Extends}
	for _, sibling := range siblings {
		if sibling.Name == parent.Name {
			parent = sibling
		}
	}
	if config.Parent, err = s.load(parentPath, parent, siblings, depth+1); input.Absent(err) {
		return nil, fmt.Errorf("%s: it extends %s, which does not exist", path, parentPath)
	} else if err != nil {
		return nil, err
	}
	return config, nil
}

func expand(path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		home, _ := os.UserHomeDir()
		path = filepath.Join(home, rest)
	}
	return os.ExpandEnv(path)
}
