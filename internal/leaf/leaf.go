// Package leaf words a directory's instruction file for an agent.
package leaf

import (
	"strings"

	"github.com/handrail/handrail/internal/text"
)

const tag = "leaf-agents-md"

// Leaf is an instruction file below the project root.
type Leaf struct {
	// Path is from the root, or absolute.
	Path string
	// Text is "" for a file too large to read.
	Text string
	// Above lists the leaves between this one and the root that the agent has not had.
	Above []string
}

// Text is a file's content as the agent gets it.
func Text(content []byte) string {
	return strings.ToValidUTF8(text.LF(string(text.Decode(content))), "\uFFFD")
}

// Fit words as many of the leaves as room has bytes for, in order: each as a
// pointer, and then inline for as long as that leaves the others their pointers.
func Fit(leaves []Leaf, inlineBytes, room int) (blocks []string) {
	for _, l := range leaves {
		block := l.wrap(` pointer="true"`, "Read "+escape(l.Path)+" before you work in its directory.")
		if len(block)+1 > room {
			break
		}
		blocks, room = append(blocks, block), room-len(block)-1
	}
	for i, pointer := range blocks {
		if l := leaves[i]; l.Text != "" && len(l.Text) <= inlineBytes {
			block := l.wrap("", defuse(strings.TrimRight(l.Text, " \t\n")))
			// A reply on stderr is escaped, and must still fit.
			if more := len(text.EscapeLines(block)) - len(pointer); more <= room {
				blocks[i], room = block, room-more
			}
		}
	}
	return blocks
}

func (l Leaf) wrap(attributes, body string) string {
	block := "<" + tag + ` path="` + escape(l.Path) + `"` + attributes + ">\n" + body + "\n</" + tag + ">"
	for _, path := range l.Above {
		block += "\nAlso read " + escape(path) + ", which applies here too."
	}
	return block
}

func escape(path string) string {
	return strings.NewReplacer("&", "&amp;", `"`, "&quot;", "<", "&lt;", ">", "&gt;").Replace(text.Escape(path))
}

// defuse keeps a leaf's text from closing the wrapper or opening another.
func defuse(body string) string {
	parts := strings.Split(body, "<")
	for i, part := range parts[1:] {
		name := strings.TrimLeft(part, "/ \t\n")
		if parts[i+1] = "<" + part; len(name) >= len(tag) && strings.EqualFold(name[:len(tag)], tag) {
			parts[i+1] = "&lt;" + part
		}
	}
	return strings.Join(parts, "")
}

// Spellings are the ways in which people write a leaf's name.
func Spellings(name string) []string {
	lower := strings.ToLower(name)
	return []string{name, lower, strings.ToUpper(name[:1]) + lower[1:], strings.ToUpper(name)}
}
