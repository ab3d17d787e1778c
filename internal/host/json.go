package host

import (
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/text"
)

// object is decoded one level at a time, because hosts give one key several
// types. A key that is absent, or of another type, reads as empty.
type object map[string]json.RawMessage

func field[T any](o object, key string) (value T) {
	if raw, ok := o[key]; ok {
		_ = json.Unmarshal(raw, &value) // another type reads as empty
	}
	return value
}

func (o object) text(key string) string  { return field[string](o, key) }
func (o object) child(key string) object { return field[object](o, key) }

func (o object) has(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return o[key] != nil })
}

// each returns one key's value from every object of a list.
func (o object) each(list string, keys ...string) (values []string) {
	for _, item := range field[[]object](o, list) {
		values = append(values, item.texts(keys...)...)
	}
	return values
}

// texts returns the keys' values that are set.
func (o object) texts(keys ...string) (values []string) {
	for _, key := range keys {
		if value := o.text(key); value != "" {
			values = append(values, value)
		}
	}
	return values
}

type fields = map[string]any

// answer is a reply whose stdout is one JSON object.
func answer(body fields) Reply {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(body) // strings and bools always encode
	return Reply{Stdout: out.String()}
}

// lenient reads a host's own config, which may have comments.
func lenient(config []byte) (o object, pastLimit error) {
	config = text.Decode(config)
	if err := input.CheckJSON(config); err != nil {
		return nil, err
	}
	if standard, err := hujson.Standardize(config); err != nil || json.Unmarshal(standard, &o) != nil {
		debug.Log("a host's config is absent or does not parse") // the error may quote it
	}
	return o, nil
}

func within(dir, path string) bool {
	rel, err := filepath.Rel(dir, path)
	return err == nil && filepath.IsLocal(rel)
}
