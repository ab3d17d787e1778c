package hook

import (
	"context"
	"strings"

	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/leaf"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

const leafTag = "leaf-agents-md"

// Leaves is deliver-leaf's Part.
func Leaves(_ context.Context, log *term.Printer, event *host.Event, turn Turn) (Answer, error) {
	return Answer{Text: Deliver(log, leaf.Due(event), turn())}, nil
}

// Deliver claims and words the leaves that fit in room bytes. The others stay due.
func Deliver(log *term.Printer, due leaf.Report, room int) string {
	var blocks []string
	for i, block := range fit(due.Leaves, room) {
		if send, err := due.Leaves[i].Claim(); err != nil {
			due.Errors = append(due.Errors, err)
		} else if send {
			blocks = append(blocks, block)
		}
	}
	for _, warning := range due.Warnings {
		log.Say(term.Caution, "%s", warning)
	}
	for _, err := range due.Errors {
		log.Say(term.Bad, "%v", err)
	}
	return strings.Join(blocks, "\n")
}

// fit words as many of the leaves as room has bytes for, in order: each as a
// pointer, and then inline for as long as that leaves the others their pointers.
func fit(leaves []leaf.Leaf, room int) (blocks []string) {
	for _, l := range leaves {
		block := leafBlock(l, ` pointer="true"`, "Read "+escapePath(l.Path)+" before you work in its directory.")
		if len(block)+1 > room {
			break
		}
		blocks, room = append(blocks, block), room-len(block)-1
	}
	for i, pointer := range blocks {
		block := leafBlock(leaves[i], "", defuse(strings.TrimRight(leaves[i].Text, " \t\n")))
		// A reply on stderr is escaped, and must still fit.
		if more := len(text.EscapeLines(block)) - len(pointer); leaves[i].Text != "" && more <= room {
			blocks[i], room = block, room-more
		}
	}
	return blocks
}

func leafBlock(l leaf.Leaf, attributes, body string) string {
	block := "<" + leafTag + ` path="` + escapePath(l.Path) + `"` + attributes + ">\n" + body + "\n</" + leafTag + ">"
	for _, path := range l.Above {
		block += "\nAlso read " + escapePath(path) + ", which applies here too."
	}
	return block
}

func escapePath(path string) string {
	return strings.NewReplacer("&", "&amp;", `"`, "&quot;", "<", "&lt;", ">", "&gt;").Replace(text.Escape(path))
}

// defuse keeps a leaf's text from closing its block or opening another.
func defuse(body string) string {
	parts := strings.Split(body, "<")
	for i, part := range parts[1:] {
		name := strings.TrimLeft(part, "/ \t\n")
		if parts[i+1] = "<" + part; len(name) >= len(leafTag) && strings.EqualFold(name[:len(leafTag)], leafTag) {
			parts[i+1] = "&lt;" + part
		}
	}
	return strings.Join(parts, "")
}
