package configdetect

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/handrail/handrail/configdetect/input"
)

func TestNestingIsLimited(t *testing.T) {
	for _, shape := range []struct{ name, start, open, middle, close string }{
		{"a.json", "", "[", "1", "]"}, {"a.jsonc", "// ]\n", `{"]":`, "1", "}"}, {"package.json", "", "[", "1", "]"}, {".rc", "", "[", "1", "]"},
		{"a.yaml", "", "[", "1", "]"}, {"a.yaml", "", "{a: ", "1", "}"}, {"a.yaml", "", "- ", "1", ""}, {"a.yaml", "", "[1, ", "1", "]"},
		{"a.toml", "a = ", "[", "1", "]"}, {"a.toml", "a = ", "{a = ", "1", "}"}, {"a.toml", "", "a.", "a = 1", ""},
		{"a.toml", "b = \"\"\"x\"\"\"\"\nc = '\\'\na = ", "[\n", "1", "]"},
	} {
		for _, n := range []int{1000, 1001, 1_000_000} {
			_, err := parse(shape.name, []byte(shape.start+strings.Repeat(shape.open, n)+shape.middle+strings.Repeat(shape.close, n)))
			if n == 1000 && err != nil || n > 1000 && !errors.Is(err, input.ErrTooDeep) {
				t.Errorf("%q at %d levels: %v", shape, n, err)
			}
		}
	}
}

func TestYAMLThatMultiplies(t *testing.T) {
	lists, merges, chain, indented := "a0: &a0 [x]\n", "a0: &a0 {x: 1}\n", "a0: &a0 [x]\n", ""
	for i := range 1100 {
		if i < 40 {
			lists += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i+1, i)
			merges += fmt.Sprintf("a%d: &a%[1]d {<<: [*a%d, *a%[2]d]}\n", i+1, i)
		}
		chain += fmt.Sprintf("a%d: &a%[1]d [*a%d]\n", i+1, i)
		indented += strings.Repeat(" ", i) + "a:\n"
	}
	for _, content := range []string{
		lists, merges, chain, indented, "&a [*a]", "a: &a {<<: *a}",
		strings.Repeat("? ", 1_000_000), strings.Repeat("&a ", 1_000_000), strings.Repeat("!a ", 1_000_000), strings.Repeat("a: 1\n", 1_000_000),
	} {
		_, err := parse("a.yaml", []byte(content))
		if _, refused := errors.AsType[input.LimitError](err); !refused {
			t.Errorf("%.50q: %v", content, err)
		}
	}
}

func TestKeysAreLimited(t *testing.T) {
	for _, shape := range []struct{ name, line string }{
		{"a.yaml", "k%d: 1\n"}, {"a.yaml", "k%d:\n"}, {"a.yaml", "? k%d\n"},
		{"a.toml", "k%d = 1\n"}, {"a.toml", "[k%d]\n"},
		{"a.cfg", "k%d = 1\n# a = 1\n"}, {"a.cfg", "k%d: 1\n"}, {"a.ini", "[k%d]\n"},
	} {
		var content []byte
		for i := range input.MaxKeys + 1 {
			content = fmt.Appendf(content, shape.line, i)
		}
		if _, err := parse(shape.name, content); !errors.Is(err, input.ErrTooManyKeys) {
			t.Errorf("%q: %v", shape, err)
		}
	}
	if _, err := parse("a.cfg", []byte(strings.Repeat("a = 1\n# b = 1\n\n", input.MaxKeys))); err != nil {
		t.Errorf("at the limit: %v", err)
	}
}

func TestTextIsNotNesting(t *testing.T) {
	for name, content := range map[string]string{
		"a.jsonc": "// X\n/* X */ {\"a\": \"\\\"X\\\\\", \"b\": \"X\", \"ok\": true}",
		"a.toml":  "# X\nok = true\n'X' = \"\\\"X\"\nb = '''\n'X'''\nc = \"\"\"\n\"X\\\"\"\"X\"\"\"\nd = [" + strings.Repeat("1.5, ", 2000) + "]",
		"a.yaml":  "%YAML 1.2\n---\n# X\na: |\n  X\nb: 'X'\nc: \"X\"\nd: it's" + strings.Repeat("[", 2000) + "\ne: &e {ok: true}\n<<: *e\nf:\n" + strings.Repeat("- a: [1]\n", 2000),
		".rc":     "a: >\n  X\nok: true",
	} {
		root, err := parse(name, []byte(strings.ReplaceAll(content, "X", strings.Repeat("[{- ? a.", 10_000))))
		if err != nil || descend(root, "ok") != true {
			t.Errorf("%s: %.200v", name, err)
		}
	}
}
