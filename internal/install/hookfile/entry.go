package hookfile

import (
	"encoding/json"
	"reflect"
	"slices"

	"github.com/tailscale/hujson"
)

// An event has a list of entries. An entry is a hook or, on some hosts, a group of hooks under one matcher.
const entryDepth = 3

// wire leaves an event with one entry of ours, the wanted one, unless the user has wired it by hand.
func (d document) wire(entries *hujson.Array, wanted any) {
	placed, hadOurs := false, slices.ContainsFunc(entries.Elements, ours)
	removeElements(entries, func(entry *hujson.Value) bool {
		if !placed && ours(*entry) && d.renew(entry, wanted) {
			placed = true
			return false
		}
		return strip(entry)
	})
	byHand := slices.ContainsFunc(entries.Elements, func(entry hujson.Value) bool { return hasCommand(entry, callsUs) })
	if !placed && (hadOurs || !byHand) {
		entry := d.value(wanted, entryDepth)
		entry.BeforeExtra = d.makeRoom(&entries.AfterExtra, len(entries.Elements), entryDepth)
		entries.Elements = append(entries.Elements, entry)
	}
}

// renew makes our share of an entry the wanted one where it stands, since Codex trusts hooks
// by their position. It fails where that would change the matcher of a user's hook.
func (d document) renew(entry *hujson.Value, wanted any) (renewed bool) {
	want, group := d.value(wanted, entryDepth), groupOf(*entry)
	switch {
	case isCurrent(*entry, want):
		return true
	case group == nil || !slices.ContainsFunc(group.Elements, theirs):
		entry.Value = want.Value
		return true
	case groupOf(want) == nil:
		return false
	}
	if at := slices.IndexFunc(group.Elements, ours); at >= 0 {
		group.Elements[at].Value = groupOf(want).Elements[0].Value
	}
	return isCurrent(*entry, want)
}

// isCurrent compares our share of an entry by meaning, as a formatter may have laid it out anew.
func isCurrent(entry, want hujson.Value) bool {
	entry = entry.Clone()
	if group := groupOf(entry); group != nil {
		group.Elements = slices.DeleteFunc(group.Elements, theirs)
	}
	return reflect.DeepEqual(meaning(entry), meaning(want))
}

func meaning(v hujson.Value) (decoded any) {
	v = v.Clone()
	v.Minimize()
	_ = json.Unmarshal(v.Pack(), &decoded) // it has been parsed already
	return decoded
}

// groupOf returns the hooks of an entry that is a group, else nil.
func groupOf(entry hujson.Value) *hujson.Array {
	if object, ok := entry.Value.(*hujson.Object); ok && member(object, "hooks") != nil {
		return asList(member(object, "hooks"))
	}
	return nil
}

func ours(v hujson.Value) bool { return hasCommand(v, isOurCommand) }

func theirs(v hujson.Value) bool { return !ours(v) }

// hasCommand reports whether some hook within v has a command that passes the test.
func hasCommand(v hujson.Value, test func(command string) bool) bool {
	for part := range v.All() {
		if object, ok := part.Value.(*hujson.Object); ok && test(commandOf(object)) {
			return true
		}
	}
	return false
}

func commandOf(hook *hujson.Object) string {
	for _, name := range []string{"bash", "command"} {
		if value := member(hook, name); value != nil {
			if literal, ok := value.Value.(hujson.Literal); ok {
				return literal.String()
			}
		}
	}
	return ""
}

// strip takes our hooks out of v, and reports whether nothing is left of it.
func strip(v *hujson.Value) (emptied bool) {
	if !ours(*v) {
		return false
	}
	switch container := v.Value.(type) {
	case *hujson.Array:
		removeElements(container, strip)
		return len(container.Elements) == 0
	case *hujson.Object:
		if isOurCommand(commandOf(container)) {
			return true
		} else if group := member(container, "hooks"); group != nil {
			return strip(group)
		}
		removeMembers(container, strip)
		return len(container.Members) == 0
	}
	return false
}
