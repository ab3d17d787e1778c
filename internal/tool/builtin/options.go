package builtin

import (
	"io"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// flagValues lists what the repository's command gives to any of the flags.
func flagValues(s *tool.Setup, flags ...string) (values []string) {
	for i, flag := range s.Flags {
		if name, value, joined := strings.Cut(flag, "="); !slices.Contains(flags, name) {
			continue
		} else if joined {
			values = append(values, value)
		} else if i+1 < len(s.Flags) {
			values = append(values, s.Flags[i+1])
		}
	}
	return values
}

func hasFlag(s *tool.Setup, flags ...string) bool {
	return slices.ContainsFunc(s.Flags, func(flag string) bool { return slices.Contains(flags, flag) })
}

// commaSeparated splits lists as Python's tools write them in INI files and flags.
func commaSeparated(lists ...string) (items []string) {
	for item := range strings.FieldsFuncSeq(strings.Join(lists, ","), func(r rune) bool { return r == ',' || r == '\n' }) {
		if item = strings.TrimSpace(item); item != "" {
			items = append(items, item)
		}
	}
	return items
}

// fnmatch is Python's, whose * crosses slashes.
func fnmatch(pattern, name string) bool {
	matched, _ := path.Match(strings.NewReplacer("/", "\x00", `\`, `\\`, "[!", "[^").Replace(pattern), strings.ReplaceAll(name, "/", "\x00"))
	return matched
}

// ignoreHidden leaves out what has a dot before its name, or before that of a directory below s.Dir.
func ignoreHidden(s *tool.Setup) {
	ignore(s, func(path string) bool { return strings.Contains("/"+relative(s.Dir, path), "/.") })
}

// ignoreByContent leaves out the files whose text says so, for a tool that overlooks that on stdin.
func ignoreByContent(s *tool.Setup, says func(content string) bool) {
	ignore(s, func(path string) bool {
		content, _ := files.Read(path) // what cannot be read says nothing
		return says(string(content))
	})
}

// ignoreAllButText spares a tool that takes any file the binary and the huge ones, which are no news.
func ignoreAllButText(s *tool.Setup) {
	ignore(s, func(path string) bool {
		info, err := os.Lstat(path)
		if err != nil || !info.Mode().IsRegular() {
			return false
		}
		file, err := os.Open(path)
		if err != nil {
			return false
		}
		defer file.Close()
		start, _ := io.ReadAll(io.LimitReader(file, 8000)) // the check itself reports a file that cannot be read
		return info.Size() > files.Limit || text.Binary(string(start))
	})
}

func isURL(location string) bool {
	return strings.HasPrefix(location, "https://") || strings.HasPrefix(location, "http://")
}

// withRule names the findings of a tool that has only one rule.
func withRule(rule string, found []finding) []finding {
	for i := range found {
		found[i].Rule = rule
	}
	return found
}
