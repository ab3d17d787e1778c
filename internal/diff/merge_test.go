package diff

import "testing"

func TestMerge(t *testing.T) {
	for _, c := range []struct{ name, base, ours, theirs, want string }{
		{"apart", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n"},
		{"side by side", "a\nb\n", "A\nb\n", "a\nB\n", "A\nB\n"},
		{"the same layout on both sides", "a=1\nb\nc\n", "a = 1\nb\nC\n", "a = 1\nb\nc\n", "a = 1\nb\nC\n"},
		{"one line", "a\n", "b\n", "c\n", ""},
		{"one gap", "a\n", "a\nb\n", "a\nc\n", ""},
		{"a line moved to two places", "x\na\nb\nc\nd\n", "a\nb\nx\nc\nd\n", "a\nb\nc\nd\nx\n", ""},
	} {
		if got, clean := Merge(c.base, c.ours, c.theirs); got != c.want || clean != (c.want != "") {
			t.Errorf("%s: got %q, %v", c.name, got, clean)
		}
	}
}
