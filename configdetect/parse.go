package configdetect

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"
	"gopkg.in/ini.v1"

	"github.com/handrail/handrail/configdetect/input"
)

// document returns a function that parses the file, once.
func (s *Search) document(path string) func() (any, error) {
	return remember(&s.documents, path, func() func() (any, error) {
		return sync.OnceValues(func() (any, error) {
			content, err := input.Read(path)
			if err != nil {
				return nil, err
			}
			root, err := parse(filepath.Base(path), input.Decode(content))
			if err != nil {
				return nil, fmt.Errorf("%s: %w", path, err)
			}
			return root, nil
		})
	})
}

func parse(name string, content []byte) (any, error) {
	if len(bytes.TrimSpace(content)) == 0 {
		return nil, nil
	}
	// Tools pass over a package.json that npm would reject, and fall back on their defaults.
	if name == "package.json" && !json.Valid(content) {
		_, err := parseJSON(content)
		return nil, cmp.Or(err, errors.New("it has a comment or a trailing comma, which npm does not allow"))
	}
	switch strings.ToLower(cmp.Or(filepath.Ext(name), name)) {
	case ".toml":
		return parseTOML(content)
	case ".json", ".jsonc", ".json5":
		return parseJSON(content)
	case ".yaml", ".yml":
		return parseYAML(content)
	case ".ini", ".cfg", ".flake8", ".codespellrc", ".pylintrc", "pylintrc":
		return parseINI(content)
	case ".js", ".cjs", ".mjs", ".ts", ".cts", ".mts", ".editorconfig":
		return nil, nil
	}
	// An rc file is JSON or YAML.
	if root, err := parseJSON(content); err == nil {
		return root, nil
	}
	return parseYAML(content)
}

func parseTOML(content []byte) (any, error) {
	if err := input.CheckTOML(content); err != nil {
		return nil, err
	}
	var root map[string]any
	err := toml.Unmarshal(content, &root)
	if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		err = fmt.Errorf("line %d: %s", line, strings.TrimPrefix(err.Error(), "toml: "))
	}
	return root, err
}

func parseJSON(content []byte) (root any, err error) {
	if err := input.CheckJSON(content); err != nil {
		return nil, err
	}
	standard, err := hujson.Standardize(append(bytes.Clone(content), '\n'))
	if err != nil {
		return nil, errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	err = json.Unmarshal(standard, &root)
	return root, err
}

func lf(content []byte) []byte { return bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")) }

func parseINI(content []byte) (any, error) {
	if err := input.CheckINI(content); err != nil {
		return nil, err
	}
	file, err := ini.LoadSources(ini.LoadOptions{
		AllowPythonMultilineValues: true, SkipUnrecognizableLines: true, IgnoreInlineComment: true, IgnoreContinuation: true,
	}, lf(content))
	if err != nil {
		return nil, err
	}
	root := map[string]any{}
	for _, section := range file.Sections() {
		table := map[string]any{}
		for key, value := range section.KeysHash() {
			table[key] = value
		}
		root[section.Name()] = table
	}
	return root, nil
}
