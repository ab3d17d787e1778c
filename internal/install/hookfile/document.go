package hookfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/text"
)

// document is a JSON file being edited, and the layout that additions follow.
type document struct{ source, indent, lineEnd string }

func editJSON(content string, edit func(document, *hujson.Object) error) (string, error) {
	body, marked := strings.CutPrefix(content, text.BOM)
	d := document{body, "  ", "\n"}
	if strings.Contains(body, "\r\n") {
		d.lineEnd = "\r\n"
	}
	if strings.TrimSpace(body) == "" {
		body = "{}" + d.lineEnd
	} else if text.Binary(body) {
		return "", errors.New("line 1: it is not UTF-8")
	}
	if err := input.CheckJSON([]byte(body)); err != nil {
		return "", err
	}
	// The parser wants a line end after a last comment.
	value, err := hujson.Parse([]byte(body + "\n"))
	if err != nil {
		return "", errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	root, ok := value.Value.(*hujson.Object)
	if !ok {
		return "", errors.New("line 1: it is not a JSON object")
	}
	if len(root.Members) > 0 {
		before := string(root.Members[0].Name.BeforeExtra)
		if at := strings.LastIndex(before, "\n"); at >= 0 && strings.TrimSpace(before[at:]) == "" {
			d.indent = before[at+1:]
		}
	}
	if err := edit(d, root); err != nil {
		return "", err
	}
	if body = strings.TrimSuffix(string(value.Pack()), "\n"); marked {
		body = text.BOM + body
	}
	return body, nil
}

func (d document) line(v *hujson.Value) int { return 1 + strings.Count(d.source[:v.StartOffset], "\n") }

func (d document) margin(depth int) string { return d.lineEnd + strings.Repeat(d.indent, depth) }

func (d document) value(content any, depth int) hujson.Value {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", d.indent)
	// Neither can fail: the content is plain data of our own.
	_ = encoder.Encode(content)
	value, _ := hujson.Parse([]byte(strings.ReplaceAll(strings.TrimSpace(encoded.String()), "\n", d.margin(depth))))
	return value
}

// makeRoom returns what goes before a new last item of a container that has
// count items. Comments at the container's end stay with the old last item.
func (d document) makeRoom(closing *hujson.Extra, count, depth int) hujson.Extra {
	comments := bytes.TrimRight(*closing, " \t\r\n")
	if *closing = (*closing)[len(comments):]; count == 0 {
		*closing = hujson.Extra(d.margin(depth - 1))
	}
	return hujson.Extra(string(comments) + d.margin(depth))
}

func (d document) addMember(object *hujson.Object, depth int, name string, content any) {
	added := hujson.ObjectMember{Name: d.value(name, depth), Value: d.value(content, depth)}
	added.Name.BeforeExtra, added.Value.BeforeExtra = d.makeRoom(&object.AfterExtra, len(object.Members), depth), hujson.Extra(" ")
	object.Members = append(object.Members, added)
}

func removeMembers(object *hujson.Object, goes func(*hujson.Value) bool) {
	object.Members = remove(object.Members, &object.AfterExtra, goes, func(m *hujson.ObjectMember) (_, _ *hujson.Value) { return &m.Name, &m.Value })
}

func removeElements(list *hujson.Array, goes func(*hujson.Value) bool) {
	list.Elements = remove(list.Elements, &list.AfterExtra, goes, func(e *hujson.Value) (_, _ *hujson.Value) { return e, e })
}

// remove drops the items whose value goes. Comments before one pass to what follows it.
func remove[T any](items []T, closing *hujson.Extra, goes func(*hujson.Value) bool, parts func(*T) (first, value *hujson.Value)) (kept []T) {
	var comments hujson.Extra
	var trailingComma bool
	for i := range items {
		first, value := parts(&items[i])
		first.BeforeExtra, comments = slices.Concat(comments, first.BeforeExtra), nil
		if trailingComma = value.AfterExtra != nil; goes(value) {
			comments = bytes.TrimRight(first.BeforeExtra, " \t\r\n")
		} else {
			kept = append(kept, items[i])
		}
	}
	if len(comments) > 0 && !bytes.Contains(*closing, []byte("\n")) {
		comments = append(comments, '\n')
	}
	*closing = slices.Concat(comments, *closing)
	// Space left after the last item would be written with a comma, which strict JSON forbids.
	if len(kept) > 0 && !trailingComma {
		_, last := parts(&kept[len(kept)-1])
		*closing, last.AfterExtra = slices.Concat(last.AfterExtra, *closing), nil
	}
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

// asList is nil if v is something else.
func asList(v *hujson.Value) *hujson.Array {
	list, _ := v.Value.(*hujson.Array)
	return list
}
