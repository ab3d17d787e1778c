// Package hookfile adds handrail to the files in which git and the agent hosts
// keep their hooks, and takes it out again, leaving all else as it was written.
package hookfile

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/text"
)

// InHost reports whether a host's file calls us.
func InHost(content string) bool { return callsUs(content) }

// AddToHost returns the host's file with our hooks in it as we write them now, and no others of ours.
func AddToHost(setup host.Setup, content string) (string, error) {
	if setup.Adapter != "" {
		if content != "" && !InHost(content) {
			return "", errors.New("it is not a file that handrail wrote")
		}
		if adapter := strings.ReplaceAll(setup.FittedAdapter(), "{missing}", Missing); text.LF(content) != adapter {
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
		var wired []*hujson.Array
		for _, event := range setup.Events {
			if member(hooks, event) == nil {
				d.addMember(hooks, 2, event, []any{})
			}
			entries := asList(member(hooks, event))
			if entries == nil {
				return fmt.Errorf("line %d: %q is not a list", d.line(member(hooks, event)), event)
			}
			d.wire(entries, setup.Entry(event, commandFor(event), setup.Timeout(event)))
			wired = append(wired, entries)
		}
		removeMembers(hooks, func(entries *hujson.Value) bool { return !slices.Contains(wired, asList(entries)) && strip(entries) })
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
		removeMembers(root, strip)
		return nil
	})
	if bare := strings.Join(strings.Fields(rest), ""); bare == "{}" || bare == fmt.Sprintf(`{"version":%d}`, setup.Version) {
		rest = ""
	}
	return rest, err
}
