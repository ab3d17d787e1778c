// Package precommit reads the hooks that pre-commit or prek runs at commit.
package precommit

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/tool/fileset"
)

// FileName is the framework's usual config, at the top of a work tree.
const FileName = ".pre-commit-config.yaml"

// FileNames are the configs that prek reads, in its order of precedence.
var FileNames = []string{"prek.toml", FileName, ".pre-commit-config.yml"}

// Hook is one entry that runs at commit.
type Hook struct {
	ID, Repo, Rev string
	// Source is the name of the config that has it.
	Source string
	// Dependencies are its additional_dependencies.
	Dependencies []string `json:",omitempty"`
	// DefaultArgs is set if its args are left to the hook's repository.
	DefaultArgs bool `json:",omitempty"`

	// Entry is its command, unless the hook's repository supplies that.
	Entry string   `json:"-"`
	Args  []string `json:"-"`
	// Files set it off, and are added to its command if PassFilenames is set.
	Files         fileset.Set `json:"-"`
	PassFilenames bool        `json:"-"`
}

// Load returns the hooks of the work tree at top.
func Load(search *configdetect.Search, top string) ([]*Hook, error) {
	var candidates []configdetect.Candidate
	for _, name := range FileNames {
		candidates = append(candidates, configdetect.Candidate{Name: name, Section: "."})
	}
	config, err := search.Config(top, candidates...)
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
			if entry["language"] == "fail" || entry["language"] == "pygrep" {
				entry = maps.Clone(entry)
				delete(entry, "entry") // it is a message or a pattern
			}
			hooks = append(hooks, &Hook{
				ID:   strings.Join(texts(entry["id"]), ""),
				Repo: strings.Join(texts(repo["repo"]), ""), Rev: strings.Join(texts(repo["rev"]), ""),
				Source:        config.Candidate.Name,
				Dependencies:  texts(entry["additional_dependencies"]),
				DefaultArgs:   entry["args"] == nil && repo["repo"] != "local",
				Entry:         strings.Join(texts(entry["entry"]), ""),
				Args:          texts(entry["args"]),
				PassFilenames: entry["pass_filenames"] != false,
				Files: fileset.Set{
					Only: patterns(config.Value("files"), entry["files"]), Except: patterns(config.Value("exclude"), entry["exclude"]),
					Types: texts(entry["types"]), AnyTypes: texts(entry["types_or"]), OtherTypes: texts(entry["exclude_types"]),
				},
			})
		}
	}
	for _, hook := range hooks {
		for _, pattern := range slices.Concat(hook.Files.Only, hook.Files.Except) {
			if err := input.CheckRegexp(pattern.Regexp); err != nil {
				return nil, fmt.Errorf("%s: %w", config.Path, err)
			}
		}
	}
	return hooks, err
}

// patterns reads filters: each a regular expression, or prek's table of globs.
func patterns(values ...any) (found []fileset.Pattern) {
	for _, value := range values {
		if table, ok := value.(map[string]any); ok {
			found = append(found, fileset.Pattern{Globs: fileset.Spanning(texts(table["glob"]))})
			continue
		}
		for _, expression := range texts(value) {
			found = append(found, fileset.Pattern{Regexp: expression})
		}
	}
	return found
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
