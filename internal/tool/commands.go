package tool

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/tool/enforced"
)

type useKey struct {
	own     *enforced.Command
	command *Command
}

func newIndex(top string, tools []*Tool) *enforced.Index {
	var programs []string
	for _, tool := range tools {
		programs = append(programs, tool.Binaries()...)
	}
	return enforced.NewIndex(top, programs)
}

// uses picks the repository's own commands that run the tool in the command's role.
func (p *Planner) uses(own []*enforced.Command, tool *Tool, command *Command) (uses []*enforced.Use) {
	if command.Program != "" { // a user's command is run as written
		return nil
	}
	for _, one := range own {
		use, known := p.parsed[useKey{one, command}]
		if !known {
			use = one.Use(p.Top, enforced.Syntax{
				Formats: command == tool.Format || command == tool.Sort, Verbs: command.Verbs, Drop: command.Drop, Valued: command.Valued, Lists: command.Lists,
				Own: slices.Concat(command.Args, command.Batch, command.Stdin),
			})
			p.parsed[useKey{one, command}] = use
		}
		if use != nil {
			uses = append(uses, use)
		}
	}
	// A dependency says nothing of paths or flags, so it counts only for want of a command.
	if run := slices.DeleteFunc(slices.Clone(uses), func(u *enforced.Use) bool { return u.Rank == enforced.Listed }); len(run) > 0 {
		return run
	}
	return uses
}

// usesIn is uses for the files of one directory.
func (p *Planner) usesIn(dir string, tool *Tool, command *Command) ([]*enforced.Use, error) {
	key := jobKey{dir: dir, command: command}
	if _, known := p.usesByDir[key]; !known {
		own, err := p.index.Above(dir, tool.Binaries(), command.Hooks)
		if err != nil {
			return nil, err
		}
		p.usesByDir[key] = p.uses(own, tool, command)
	}
	return p.usesByDir[key], nil
}

// covering keeps the uses that reach the file. One whose filter cannot be applied is kept, and is the error.
func covering(uses []*enforced.Use, f File, interpreter string) (kept []*enforced.Use, err error) {
	for _, use := range uses {
		if covers, failure := use.Covers(f.Rel, interpreter); covers || f.Manifest || failure != nil {
			if kept = append(kept, use); failure != nil {
				err = fmt.Errorf("%s: %w", use.Source, failure)
			}
		}
	}
	return kept, err
}

// keysFor gives a key for each run of the command on a file that the uses cover. There is at least one.
func keysFor(f File, tool *Tool, command *Command, uses []*enforced.Use) (keys []jobKey) {
	key := jobKey{dir: filepath.Dir(f.Path), command: command}
	if at := slices.IndexFunc(uses, func(u *enforced.Use) bool { return u.Hook != nil }); at >= 0 {
		key.hook = uses[at].Hook
	}
	chosen := enforced.Choose(uses)
	// All the runs agree on this, so that a finding which they share is one.
	strict := slices.ContainsFunc(chosen, func(u *enforced.Use) bool { return u.Strict })
	for _, use := range chosen {
		// A file has one layout; and a whole project is too slow to lint for each entry of CI's matrix.
		if len(keys) == 0 || command != tool.Format && command != tool.Sort && (command.Unit == nil || use.Hook != nil) {
			keys = append(keys, jobKey{key.dir, command, use, cmp.Or(use.Hook, key.hook), strict})
		}
	}
	if keys == nil {
		return []jobKey{key}
	}
	return keys
}

// leftOutBy words that the tool is run on other files only.
func leftOutBy(use *enforced.Use) *report.Skip {
	if use.Hook != nil {
		return report.HookOmits.Skip(use.Hook.Source)
	}
	return report.CommandOmits.Skip(use.Source, use.String())
}

// withoutFlags says what becomes of a command whose flags are unknown, and which settings would run its tool.
func (p *Planner) withoutFlags(tool *Tool, command *Command, use *enforced.Use) (why, settings string) {
	job, _ := p.job(tool, jobKey{dir: use.WorkDir, command: command}) // a broken config is reported with its files
	if job != nil && job.Basis >= OptIn {
		return "handrail runs the tool, but without this command's flags, which cannot be known", ""
	}
	return unknownFlags, fmt.Sprintf("[tools.%s]\nenabled = true\n", tool.Name)
}

// anchored makes absolute the files that a command's flags name, for a tool that runs elsewhere than it does.
func anchored(flags []string, use *enforced.Use) []string {
	flags = slices.Clone(flags)
	for i, flag := range flags {
		if name, value, joined := strings.Cut(flag, "="); joined && slices.Contains(use.Flags, flag) {
			if path := files.From(use.WorkDir, value); files.Exists(path) && !files.IsDir(path) {
				flags[i] = name + "=" + path
			}
		}
	}
	return flags
}
