package weave

import (
	"crypto/sha256"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// File is what git would keep of a path.
type File struct {
	Path string
	// Mode is git's, and "" if there is no file.
	Mode    string
	Content string
	// Digest, if set, stands for content that is too large to hold.
	Digest string
}

// The modes.
const (
	Plain      = "100644"
	Executable = "100755"
	Link       = "120000"
)

// Version is a file as lines. All that is not text is a line too, which starts
// with NUL, so that a new file, a rename, a mode and a binary are owned as lines are.
type Version []string

const (
	nameLine   = "\x00name "
	modeLine   = "\x00mode "
	digestLine = "\x00digest "
	bomLine    = "\x00bom\n"
	crlfLine   = "\x00crlf\n"
	// fence is in every version, and keeps changes of different kinds in different hunks.
	fence = "\x00-"
)

func named(path string) string { return nameLine + strconv.Quote(path) + "\n" }

// IsText tells a line of the file from one that describes it.
func IsText(line string) bool { return !strings.HasPrefix(line, "\x00") }

// Version splits the file into lines.
func (f File) Version() Version {
	var v Version
	section := func(present bool, line string) {
		if present {
			v = append(v, line)
		}
	}
	whole := f.Digest != "" || f.Mode == Link || strings.Contains(f.Content, "\x00")
	content, marked := strings.CutPrefix(f.Content, text.BOM)
	section(f.Mode != "", named(f.Path))
	section(true, fence+"\n")
	section(f.Mode != "" && f.Mode != Plain, modeLine+f.Mode+"\n")
	section(true, fence+"-\n")
	section(!whole && marked, bomLine)
	section(!whole && 2*strings.Count(content, "\r\n") > strings.Count(content, "\n"), crlfLine)
	section(true, fence+"--\n")
	if whole {
		return append(v, fmt.Sprintf("%s%x\n", digestLine, sha256.Sum256([]byte(f.Digest+f.Content))))
	}
	return append(v, text.Lines(content)...)
}

// Exists reports whether there is a file in this version.
func (v Version) Exists() bool { return v.find(nameLine) != "" }

func (v Version) find(prefix string) string {
	for _, line := range v {
		if value, found := strings.CutPrefix(line, prefix); found {
			return value
		}
	}
	return ""
}

// Text is the content, less any byte-order mark. It is empty for a file that is owned whole.
func (v Version) Text() string {
	var out strings.Builder
	for _, line := range v {
		if IsText(line) {
			out.WriteString(line)
		}
	}
	return out.String()
}

// File joins a version that was made of the lines of some files. Under another name, there is no file at path.
func (v Version) File(path string, sources ...File) File {
	if !slices.Contains(v, named(path)) {
		return File{Path: path}
	}
	f := File{Path: path, Mode: Plain}
	if mode := v.find(modeLine); mode != "" {
		f.Mode = strings.TrimSpace(mode)
	}
	crlf, convert := slices.Contains(v, crlfLine), false
	for _, source := range sources {
		theirs := source.Version()
		if digest := v.find(digestLine); digest != "" && digest == theirs.find(digestLine) {
			f.Content, f.Digest = source.Content, source.Digest
			return f
		}
		convert = convert || strings.Contains(source.Content, "\n") && slices.Contains(theirs, crlfLine) != crlf
	}
	convert = convert && !keepLineEnds(sources)
	end := map[bool]string{false: "\n", true: "\r\n"}[crlf]
	var out strings.Builder
	if slices.Contains(v, bomLine) {
		out.WriteString(text.BOM)
	}
	for i, line := range v {
		if ended := strings.HasSuffix(line, "\n"); !IsText(line) {
			continue
		} else if ended && convert || !ended && i < len(v)-1 {
			line = strings.TrimSuffix(text.LF(line), "\n") + end
		}
		out.WriteString(line)
	}
	f.Content = out.String()
	return f
}

// keepLineEnds reports whether two files share lines, each with the same end in both. If they
// differ in their usual line end even so, added lines have outnumbered the rest, and nobody converted the file.
func keepLineEnds(sources []File) (kept bool) {
	if len(sources) != 2 {
		return false
	}
	exact, bare := map[string]bool{}, map[string]bool{}
	for line := range strings.Lines(sources[0].Content) {
		exact[line], bare[text.LF(line)] = true, true
	}
	for line := range strings.Lines(sources[1].Content) {
		if bare[text.LF(line)] && !exact[line] && strings.TrimSpace(line) != "" {
			return false
		}
		kept = kept || exact[line] && strings.HasSuffix(line, "\n")
	}
	return kept
}

// Body is the same for two versions with the same content.
func (v Version) Body() string { return v.find(digestLine) + v.Text() }

// Same reports whether two versions differ in no more than a checkout may change.
func (v Version) Same(other Version) bool {
	return slices.EqualFunc(v, other, func(a, b string) bool { return keyOf(a) == keyOf(b) })
}
