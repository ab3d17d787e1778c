package settings

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
	"github.com/pelletier/go-toml/v2"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
)

// Load reads the settings of the work tree at top, which is "" outside git. With an error come the defaults.
func Load(top string) (s Settings, warnings []string, err error) {
	if top == "" {
		return Default(), nil, nil
	}
	content, err := files.ReadOptional(filepath.Join(top, FileName))
	if err != nil || content == nil {
		return Default(), nil, err
	}
	return Parse(content)
}

// Parse lays the file's content over the defaults. An unknown key is only a
// warning, so that a file written for a later release still works.
func Parse(content []byte) (s Settings, warnings []string, err error) {
	s, content = Default(), text.Decode(content)
	if err := input.CheckTOML(content); err != nil {
		return s, nil, fmt.Errorf("%s: %w", FileName, err)
	}
	err = toml.NewDecoder(bytes.NewReader(content)).DisallowUnknownFields().Decode(&s)
	if unknown, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		warnings = unknownKeys(unknown.Errors)
	} else if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return Default(), nil, fmt.Errorf("%s:%d: %s", FileName, line, explain(malformed))
	} else if err != nil {
		return Default(), nil, fmt.Errorf("%s: %w", FileName, err)
	}
	if err := s.validate(); err != nil {
		return Default(), nil, fmt.Errorf("%s: %w", FileName, err)
	}
	return s, warnings, nil
}

// unknownKeys names the first few, since every hook repeats these warnings.
func unknownKeys(unknown []toml.DecodeError) (warnings []string) {
	const mostKeys, keyBytes = 10, 100
	for i, key := range unknown {
		line, _ := key.Position()
		if i == mostKeys {
			return append(warnings, fmt.Sprintf("%s:%d: %s from this line on", FileName, line, text.Count(len(unknown)-i, "more unknown key")))
		}
		warnings = append(warnings, fmt.Sprintf("%s:%d: unknown key %q; the nearest known key is %q",
			FileName, line, text.Clip(strings.Join(key.Key(), "."), keyBytes), text.Clip(nearestKey(key.Key()), keyBytes)))
	}
	return warnings
}

// explain keeps the decoder's talk of Go types from the user.
func explain(err *toml.DecodeError) string {
	message := strings.TrimPrefix(err.Error(), "toml: ")
	if got, _, mismatch := strings.Cut(strings.TrimPrefix(message, "cannot decode TOML "), " into "); mismatch {
		return fmt.Sprintf("%s cannot be of type %s", cmp.Or(strings.Join(err.Key(), "."), "this value"), got)
	}
	return message
}

func (s *Settings) validate() error {
	problems := []error{
		oneOf("format.scope", &s.Format.Scope, "edited", "file"),
		oneOf("lint.report", &s.Lint.Report, "new", "all"),
		s.Exclude.Validate(), s.Guard.Own.Validate(), s.Leaf.Exclude.Validate(),
	}
	if !filepath.IsLocal(s.Handoff.Path) {
		problems = append(problems, fmt.Errorf("handoff.path %q must stay inside the repository", s.Handoff.Path))
	}
	if err := input.CheckGlob(s.Handoff.Path); err != nil {
		problems = append(problems, fmt.Errorf("handoff.path: %w", err))
	}
	if s.Leaf.InlineBytes < 0 {
		problems = append(problems, errors.New("leaf.inline_bytes cannot be negative"))
	}
	for _, name := range s.Leaf.Names {
		if !filepath.IsLocal(name) {
			problems = append(problems, fmt.Errorf("leaf.names: %q is not a file name", name))
		}
	}
	for name, tool := range s.Tools {
		if problems = append(problems, tool.Files.Validate()); tool.At != "" {
			problems = append(problems, oneOf("tools."+name+".at", &tool.At, AtEdit, AtStop, AtCommit))
			s.Tools[name] = tool
		}
		if tool.Project && (len(tool.Lint) == 0 || strings.Contains(strings.Join(tool.Lint, ""), "{file}")) {
			problems = append(problems, fmt.Errorf("tools.%s.project needs a lint command that checks everything, with no {file}", name))
		}
		if len(tool.Files) == 0 && len(tool.Format)+len(tool.Lint) > 0 {
			problems = append(problems, fmt.Errorf("tools.%s needs files, such as files = [\"*.sql\"]", name))
		}
	}
	return cmp.Or(problems...)
}

func oneOf(key string, value *string, allowed ...string) error {
	*value = strings.ToLower(strings.TrimSpace(*value))
	if !slices.Contains(allowed, *value) {
		return fmt.Errorf("%s is %q, but must be \"%s\"", key, *value, strings.Join(allowed, `" or "`))
	}
	return nil
}

func nearestKey(key []string) string {
	known := keys("", reflect.TypeFor[Settings]())
	if len(key) > 2 && key[0] == "tools" {
		known = keys("tools."+key[1]+".", reflect.TypeFor[Tool]())
	}
	// A right key under the wrong table is the likeliest slip.
	for _, candidate := range known {
		if strings.HasSuffix("."+candidate, "."+key[len(key)-1]) {
			return candidate
		}
	}
	return Nearest(strings.Join(key, "."), known)
}

func keys(prefix string, table reflect.Type) (names []string) {
	for field := range table.Fields() {
		if name := field.Tag.Get("toml"); name != "" {
			names = append(names, prefix+name)
			if field.Type.Kind() == reflect.Struct {
				names = append(names, keys(prefix+name+".", field.Type)...)
			}
		}
	}
	return names
}

// Nearest returns the known word that is the fewest typos away from word.
func Nearest(word string, known []string) string {
	return slices.MinFunc(known, func(a, b string) int {
		return levenshtein.ComputeDistance(word, a) - levenshtein.ComputeDistance(word, b)
	})
}
