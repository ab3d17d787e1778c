// Package fileset describes the files that a hook runner hands to a command.
package fileset

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/tool/pyregexp"
)

// Set is the files that match all of Only and none of Except. The zero value has every file.
type Set struct {
	Only, Except []Pattern `json:",omitempty"`
	// The types are the pre-commit framework's: a file has all of the first, one of the second and none of the third.
	Types, AnyTypes, OtherTypes []string `json:",omitempty"`
}

// Pattern matches a path from the top, by a Python regular expression or by any of some doublestar globs.
type Pattern struct {
	Regexp string   `json:",omitempty"`
	Globs  []string `json:",omitempty"`
}

// Has reports whether the file at rel is in the set, or why that cannot be told.
func (s Set) Has(rel, interpreter string) (has bool, err error) {
	matches := func(pattern Pattern) bool {
		if pattern.Regexp == "" {
			return slices.ContainsFunc(pattern.Globs, func(glob string) bool {
				return input.CheckGlob(glob) == nil && doublestar.MatchUnvalidated(glob, rel)
			})
		}
		matched, failure := pyregexp.Search(pattern.Regexp, rel)
		err = cmp.Or(err, failure)
		return matched
	}
	tagged := func(tag string) bool { return hasType(rel, interpreter, tag) }
	has = all(s.Only, matches) && !slices.ContainsFunc(s.Except, matches) &&
		all(s.Types, tagged) && !slices.ContainsFunc(s.OtherTypes, tagged) &&
		(s.AnyTypes == nil || slices.ContainsFunc(s.AnyTypes, tagged))
	return has, err
}

// hasType follows the framework's names for types, most of which are extensions.
func hasType(rel, interpreter, tag string) bool {
	name := strings.ToLower(path.Base(rel))
	kind := strings.TrimPrefix(path.Ext(name), ".") + interpreter
	switch tag {
	case "file", "text", kind:
		return true
	case "dockerfile":
		return strings.HasPrefix(name, "dockerfile") || strings.HasPrefix(name, "containerfile")
	}
	return slices.Contains(strings.Fields(map[string]string{
		"python": "py pyw", "jupyter": "ipynb", "javascript": "js mjs cjs", "ts": "mts cts", "rust": "rs", "yaml": "yml", "ruby": "rb rake gemspec",
		"html": "htm", "markdown": "md", "shell": "sh bash dash ksh bats", "c++": "cc cp cpp cxx c++ ccm cppm cxxm c++m h hh hpp hxx", "c": "h", "terraform": "tf tfvars",
	}[tag]), cmp.Or(kind, name))
}

func all[T any](items []T, test func(T) bool) bool {
	return !slices.ContainsFunc(items, func(item T) bool { return !test(item) })
}

// Spanning rewrites, for doublestar, globs whose * also matches a slash.
func Spanning(globs []string) (rewritten []string) {
	for _, glob := range globs {
		variants := []string{""}
		for i, piece := range strings.Split(strings.ReplaceAll(glob, "**", "\x00"), "*") {
			var longer []string
			for _, start := range variants {
				if i == 0 {
					longer = append(longer, piece)
				} else if longer = append(longer, start+"*"+piece); i <= 4 {
					longer = append(longer, start+"*/**/*"+piece)
				}
			}
			variants = longer
		}
		for _, variant := range variants {
			rewritten = append(rewritten, strings.ReplaceAll(variant, "\x00", "**"))
		}
	}
	return rewritten
}

// Extended rewrites groups such as @(js|ts) for doublestar. One that negates or repeats is widened.
func Extended(glob string) string {
	for range 16 {
		open := strings.LastIndex(glob, "(")
		length := strings.Index(glob[open+1:], ")")
		if open < 0 || length < 0 {
			break
		}
		before, choices, after := glob[:open], strings.ReplaceAll(glob[open+1:open+1+length], "|", ","), glob[open+length+2:]
		switch mark := before[max(len(before)-1, 0):]; {
		case mark == "!":
			glob = before[:open-1] + "{*}" + after
		case mark == "?" || mark == "*":
			glob = before[:open-1] + "{" + choices + ",}" + after
		case mark == "@" || mark == "+":
			glob = before[:open-1] + "{" + choices + "}" + after
		case strings.Contains(choices, ","):
			glob = before + "{" + choices + "}" + after
		default:
			return glob
		}
	}
	return glob
}

// Literal is the glob that matches just this path.
func Literal(path string) string {
	return strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`, "{", `\{`).Replace(path)
}
