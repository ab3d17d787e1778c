package tool

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/handrail/handrail/internal/tool/enforced"
)

// Uncovered is something that the repository enforces and we do not run.
type Uncovered struct {
	// Name is the program's, or the hook's id.
	Name string `json:"name"`
	// Source is the file that has the command, from the top.
	Source  string `json:"source"`
	Command string `json:"command"`
	Why     string `json:"why"`
	// Settings are the lines of .handrail.toml that would add it, or "" if none can.
	Settings string `json:"settings,omitempty"`
	InCI     bool   `json:"-"`
}

const unknownFlags = "its flags cannot be known, so it runs only where it has a config of its own"

// ownHooks are the ids under which the pre-commit framework runs handrail.
var ownHooks = []string{"format-and-lint", "handoff-guard", "handrail"}

// Uncovered lists each name once, in order. Besides the top and a JavaScript workspace's
// members, it reads only the directories of the files that have been planned.
func (p *Planner) Uncovered() (all []Uncovered) {
	commands := slices.Clone(p.index.All())
	slices.SortStableFunc(commands, func(a, b *enforced.Command) int { return int(b.Rank - a.Rank) })
	for _, own := range commands {
		one := p.uncovered(own)
		if one.Why != "" && !p.describes(one.Name) && !slices.ContainsFunc(all, func(earlier Uncovered) bool { return earlier.Name == one.Name }) {
			all = append(all, one)
		}
	}
	slices.SortFunc(all, func(a, b Uncovered) int { return cmp.Compare(a.Name, b.Name) })
	return all
}

// describes reports whether the settings give a tool of that name a command, or switch it off.
func (p *Planner) describes(name string) bool {
	for key, entry := range p.Settings.Tools {
		if strings.EqualFold(key, tableName(name)) && (len(entry.Format)+len(entry.Lint) > 0 || entry.Enabled != nil && !*entry.Enabled) {
			return true
		}
	}
	return false
}

// uncovered has no Why if we run the command, or there is nothing to run.
func (p *Planner) uncovered(own *enforced.Command) Uncovered {
	if own.Unreadable != "" {
		return Uncovered{Name: own.Source, Source: own.Source, Why: "its commands cannot be read: " + own.Unreadable}
	}
	one := Uncovered{Name: own.Program, Source: own.Source, Command: own.String(), InCI: own.Rank == enforced.InCI}
	if own.Program == "" && own.Hook != nil {
		one.Name = own.Hook.ID
	}
	if own.Idle() || own.Generating && own.Rank < enforced.InCI || own.Program == "" && (own.Hook == nil || own.Hook.Repo == "meta") ||
		slices.ContainsFunc(ownHooks, func(id string) bool { return strings.HasPrefix(one.Name, id) }) {
		return one
	}
	inCatalogue := false
	for _, tool := range p.tools {
		for _, command := range []*Command{tool.Lint, tool.Format, tool.Sort, cmp.Or(tool.Project, new(Project)).Command} {
			if command == nil || !slices.Contains(tool.Binaries(), own.Program) && (own.Program != "" || !slices.Contains(command.Hooks, one.Name)) {
				continue
			}
			inCatalogue = true
			if uses := p.uses([]*enforced.Command{own}, tool, command); len(uses) > 0 && uses[0].Unknown {
				one.Name = tool.Name
				one.Why, one.Settings = p.withoutFlags(tool, command, uses[0])
				return one
			} else if own.Program == "" || command.Verbs == nil || own.Verb(command.Verbs) >= 0 {
				if one.InCI && p.neverWanted(command) {
					one.Why = "handrail runs it only beside " + strings.Join(configNames(tool), " or ")
				}
				return one
			}
		}
	}
	if at := own.Verb([]string{"lint", "check", "validate"}); inCatalogue && at >= 0 {
		one.Name, one.Why = one.Name+" "+own.Args[at], "handrail runs only this program's other commands"
	} else if !inCatalogue {
		one.Why, one.Settings = "it is not in the catalogue", asOwnTool(one.Name, own.Dir)
	}
	return one
}

// neverWanted reports whether files were planned for a checker of projects, and it was to run for none.
func (p *Planner) neverWanted(command *Command) (planned bool) {
	for key, job := range p.jobs {
		if key.command == command && job != nil {
			if planned = true; job.unwanted == nil || !job.Checks() {
				return false
			}
		}
	}
	return planned
}

func configNames(tool *Tool) (names []string) {
	for _, config := range tool.Configs {
		names = append(names, config.Name)
	}
	return slices.Compact(names)
}

// tableName makes "go vet" a bare key.
func tableName(name string) string { return strings.ReplaceAll(name, " ", "-") }

// asOwnTool has no lines for a project below the top, where a user's command cannot run.
func asOwnTool(name, dir string) string {
	files, role, command := enforced.AsOwnTool(name)
	more := ""
	if command == nil || role == "project" && dir != "." {
		return ""
	} else if role == "project" {
		role, more = "lint", "project = true\n"
	}
	for i, word := range command {
		command[i] = strconv.Quote(word)
	}
	return fmt.Sprintf("[tools.%s]\nfiles = [%q]\n%s = [%s]\n%s", tableName(name), files, role, strings.Join(command, ", "), more)
}
