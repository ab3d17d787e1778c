// Package precommit reads which tools a repository's .pre-commit-config.yaml
// runs, on which files and with which flags.
package precommit

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/tool/pyregexp"
)

// FileName is the framework's config, at the top of a work tree.
const FileName = ".pre-commit-config.yaml"

// Hook is one entry that runs at commit.
type Hook struct {
	ID, Repo, Rev string
	// Dependencies are its additional_dependencies.
	Dependencies []string

	search *configdetect.Search
	top    string
	// entry is a local hook's command, in words.
	entry, args []string
	// ownOperands is set if the hook is not given file names, and so may name its own.
	ownOperands                 bool
	files, excludes             []string
	types, anyTypes, otherTypes []string
}

// Load returns the hooks of the work tree at top.
func Load(search *configdetect.Search, top string) ([]*Hook, error) {
	config, err := search.Config(top, configdetect.Candidate{Name: FileName, Section: "."})
	var hooks []*Hook
	for _, repo := range tables(config.Value("repos")) {
		for _, entry := range tables(repo["hooks"]) {
			stages := texts(entry["stages"])
			if stages == nil {
				stages = config.Strings("default_stages")
			}
			if stages != nil && !slices.Contains(stages, "pre-commit") && !slices.Contains(stages, "commit") {
				continue
			}
			hooks = append(hooks, &Hook{
				search: search, top: top,
				ID:   strings.Join(texts(entry["id"]), ""),
				Repo: strings.Join(texts(repo["repo"]), ""), Rev: strings.Join(texts(repo["rev"]), ""),
				Dependencies: texts(entry["additional_dependencies"]),
				ownOperands:  entry["pass_filenames"] == false,
				entry:        strings.Fields(strings.Join(texts(entry["entry"]), "")),
				args:         texts(entry["args"]),
				files:        append(config.Strings("files"), texts(entry["files"])...),
				excludes:     append(config.Strings("exclude"), texts(entry["exclude"])...),
				types:        texts(entry["types"]), anyTypes: texts(entry["types_or"]), otherTypes: texts(entry["exclude_types"]),
			})
		}
	}
	for _, hook := range hooks {
		for _, pattern := range slices.Concat(hook.files, hook.excludes) {
			if err := input.CheckRegexp(pattern); err != nil {
				return nil, fmt.Errorf("%s: %w", config.Path, err)
			}
		}
	}
	return hooks, err
}

// Covers reports whether the hook's filters let the file at rel through, or why that cannot be told.
func (h *Hook) Covers(rel, interpreter string) (covers bool, err error) {
	matches := func(pattern string) bool {
		matched, failure := pyregexp.Search(pattern, rel)
		err = cmp.Or(err, failure)
		return matched
	}
	tags := tagsOf(rel, interpreter)
	tagged := func(tag string) bool { return slices.Contains(tags, tag) }
	covers = all(h.files, matches) && !slices.ContainsFunc(h.excludes, matches) &&
		all(h.types, tagged) && !slices.ContainsFunc(h.otherTypes, tagged) &&
		(h.anyTypes == nil || slices.ContainsFunc(h.anyTypes, tagged))
	return covers, err
}

// tagsOf follows the framework's names for types, most of which are extensions.
func tagsOf(rel, interpreter string) []string {
	kind := strings.ToLower(strings.TrimPrefix(path.Ext(rel), ".")) + interpreter
	tags := []string{"file", "text", kind}
	for tag, kinds := range map[string]string{
		"python": "py pyw", "jupyter": "ipynb", "javascript": "js mjs cjs", "ts": "mts cts", "rust": "rs", "yaml": "yml",
		"html": "htm", "markdown": "md", "shell": "sh bash dash ksh bats", "c++": "cc cp cpp cxx c++ ccm cppm cxxm c++m h hh hpp hxx", "c": "h", "terraform": "tf tfvars",
	} {
		if slices.Contains(strings.Fields(kinds), kind) {
			tags = append(tags, tag)
		}
	}
	return tags
}

// After returns the words that a local hook puts after one of the programs,
// and whether its entry names one.
func (h *Hook) After(programs []string) (words []string, named bool) {
	at := slices.IndexFunc(h.entry, func(word string) bool { return slices.Contains(programs, path.Base(word)) })
	if at < 0 {
		return nil, false
	}
	return slices.Concat(h.entry[at+1:], h.args), true
}

// Flags returns the hook's arguments to one of the programs, without
// those that would fix, write, or change what the tool prints. drop adds to
// them; a trailing "=" marks a flag that takes a value.
func (h *Hook) Flags(programs, drop []string) (kept []string) {
	args, named := h.After(programs)
	if forShell := strings.ContainsAny(strings.Join(h.entry, ""), `'"\$;&|`); !named || forShell || h.ownOperands {
		args = h.args
	}
	drop = append([]string{
		"--write", "--in-place", "--check", "--diff", "--list-different", "--watch", "--add-noqa", "--show-fixes",
		"--quiet", "-q", "--verbose", "-v", "--color", "--format=", "--output-format=", "--output-file=", "--fix-type=",
		"--cache-location=", "--cache-dir=", "--cache-strategy=", "--cache",
	}, drop...)
	flagAt := -2
	for i := 0; i < len(args); i++ {
		name, _, hasValue := strings.Cut(args[i], "=")
		name, _, hasSpacedValue := strings.Cut(name, " ")
		family := func(prefix string) bool { return strings.HasPrefix(name, prefix) }
		switch {
		case slices.Contains(drop, name+"="):
			if !hasValue && !hasSpacedValue {
				i++
			}
		case slices.Contains(drop, name), name == "--":
		case name != "--fixable" && slices.ContainsFunc([]string{"--fix", "--no-fix", "--apply", "--unsafe", "--exit-"}, family):
		case family("-"):
			if kept = append(kept, args[i]); !hasValue {
				flagAt = i
			}
		case i != flagAt+1, name == ".", name == "./...":
			// An operand, which a formatter would rewrite in place.
		case strings.Contains(args[i], "*") || h.search.Has(filepath.Join(h.top, args[i])):
			// Joined, it is the flag's value or an error, and never an operand.
			kept[len(kept)-1] += "=" + args[i]
		default:
			kept = append(kept, args[i])
		}
	}
	return kept
}

func all(items []string, test func(string) bool) bool {
	return !slices.ContainsFunc(items, func(item string) bool { return !test(item) })
}

func tables(value any) (found []map[string]any) {
	list, _ := value.([]any)
	for _, item := range list {
		if table, ok := item.(map[string]any); ok {
			found = append(found, table)
		}
	}
	return found
}

// texts reads a scalar or a list of scalars.
func texts(value any) (found []string) {
	list, isList := value.([]any)
	if !isList && value != nil && value != "" {
		list = []any{value}
	}
	for _, item := range list {
		found = append(found, fmt.Sprint(item))
	}
	return found
}
