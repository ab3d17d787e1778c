// Package hookfile adds handrail to the files in which git and the agent hosts
// keep their hooks, and takes it out again, leaving all else as it was written.
package hookfile

import (
	"bytes"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/handrail/handrail/internal/decision/host"
	"github.com/handrail/handrail/internal/decision/text"
)

// Missing is what someone without the binaries is told.
const Missing = "handrail is not installed, so its hooks are off. To install it, run this in a checkout of handrail: go install ./cmd/..."

const hookCall = "handrail hook"

// command exits 1 only at a session's start, where a host shows that to the person and blocks nothing.
func command(event string) string {
	line := "command -v handrail >/dev/null && exec " + hookCall + "; echo '" + Missing + "' >&2"
	if strings.EqualFold(event, "SessionStart") {
		line += "; exit 1"
	}
	return line
}

// InHost reports whether a host's file calls us.
func InHost(content string) bool { return strings.Contains(content, hookCall) }

// AddToHost returns the host's file with our hooks in it.
func AddToHost(setup host.Setup, content string) (string, error) {
	if setup.Adapter != "" {
		if content != "" && !InHost(content) {
			return "", errors.New("it is not a file that handrail wrote")
		}
		if adapter := strings.ReplaceAll(setup.Adapter, "{missing}", Missing); text.LF(content) != adapter {
			return adapter, nil
		}
		return content, nil
	}
	return editJSON(content, func(d document, root *hujson.Object) error {
		if setup.Version != 0 && member(root, "version") == nil {
			d.addMember(root, 1, "version", setup.Version)
		}
		if member(root, "hooks") == nil {
			d.addMember(root, 1, "hooks", struct{}{})
		}
		hooks, ok := member(root, "hooks").Value.(*hujson.Object)
		if !ok {
			return fmt.Errorf(`line %d: "hooks" is not an object`, d.line(member(root, "hooks")))
		}
		for _, hook := range setup.Events {
			if member(hooks, hook.Event) == nil {
				d.addMember(hooks, 2, hook.Event, []any{})
			}
			entries, ok := member(hooks, hook.Event).Value.(*hujson.Array)
			if !ok {
				return fmt.Errorf("line %d: %q is not a list", d.line(member(hooks, hook.Event)), hook.Event)
			}
			if !slices.ContainsFunc(entries.Elements, ours) {
				entry := d.value(setup.Entry(hook.Matcher, command(hook.Event)), 3)
				entry.BeforeExtra = d.makeRoom(&entries.AfterExtra, len(entries.Elements), 3)
				entries.Elements = append(entries.Elements, entry)
			}
		}
		return nil
	})
}

// RemoveFromHost returns the file without our hooks, or "" if nothing else is in it.
func RemoveFromHost(setup host.Setup, content string) (string, error) {
	if !InHost(content) {
		return content, nil
	} else if setup.Adapter != "" {
		return "", nil
	}
	rest, err := editJSON(content, func(_ document, root *hujson.Object) error {
		root.Members = removeEmptied(root.Members, &root.AfterExtra, func(m *hujson.ObjectMember) (*hujson.Value, *hujson.Value) { return &m.Name, &m.Value })
		return nil
	})
	if bare := strings.Join(strings.Fields(rest), ""); bare == "{}" || bare == fmt.Sprintf(`{"version":%d}`, setup.Version) {
		rest = ""
	}
	return rest, err
}

func ours(v hujson.Value) bool {
	for part := range v.All() {
		if literal, ok := part.Value.(hujson.Literal); ok && strings.Contains(literal.String(), "exec "+hookCall) {
			return true
		}
	}
	return false
}

// strip takes our commands out of v, and reports whether nothing is left of it.
func strip(v *hujson.Value) (emptied bool) {
	if !ours(*v) {
		return false
	}
	switch container := v.Value.(type) {
	case *hujson.Array:
		container.Elements = removeEmptied(container.Elements, &container.AfterExtra, func(e *hujson.Value) (*hujson.Value, *hujson.Value) { return e, e })
		return len(container.Elements) == 0
	case *hujson.Object:
		if group := member(container, "hooks"); group != nil {
			return strip(group)
		} else if member(container, "command") == nil && member(container, "bash") == nil {
			container.Members = removeEmptied(container.Members, &container.AfterExtra, func(m *hujson.ObjectMember) (*hujson.Value, *hujson.Value) { return &m.Name, &m.Value })
			return len(container.Members) == 0
		}
		return true
	}
	return false
}

// removeEmptied drops the items that strip empties. Comments before one pass to what follows it.
func removeEmptied[T any](items []T, closing *hujson.Extra, parts func(*T) (first, value *hujson.Value)) (kept []T) {
	var comments hujson.Extra
	for i := range items {
		first, value := parts(&items[i])
		first.BeforeExtra, comments = slices.Concat(comments, first.BeforeExtra), nil
		if strip(value) {
			comments = bytes.TrimRight(first.BeforeExtra, " \t\r\n")
		} else {
			kept = append(kept, items[i])
		}
	}
	if len(comments) > 0 && !bytes.Contains(*closing, []byte("\n")) {
		comments = append(comments, '\n')
	}
	*closing = slices.Concat(comments, *closing)
	return kept
}

func member(object *hujson.Object, name string) *hujson.Value {
	for i, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return &object.Members[i].Value
		}
	}
	return nil
}
