// Package enforced reads the commands with which a repository checks its
// files: in CI, in hook runners and in task runners. It parses, and runs nothing.
package enforced

import (
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/tool/fileset"
	"github.com/handrail/handrail/internal/tool/precommit"
)

// Command is one run of a formatter or checker, with its launcher taken off.
type Command struct {
	// Source is the file that has it, from the top, and Task is its script, target or recipe there.
	Source, Task string `json:",omitempty"`
	// Dir is where it runs, from the top.
	Dir string
	// Program is "" for a hook that is known only by its id.
	Program string
	// Args and Dir may hold shell.Unknown.
	Args []string `json:",omitempty"`
	Rank Rank
	// Files are those that set it off.
	Files fileset.Set `json:",omitzero"`
	// Hook is set if the pre-commit framework runs it.
	Hook *precommit.Hook `json:",omitempty"`
	// Generating is set if its task makes files, and Follows if another program goes before it there.
	Generating, Follows bool `json:",omitempty"`
	// Unreadable, in place of all but Source, says why that file's commands are not known.
	Unreadable string `json:",omitempty"`
}

// Rank is how surely a command is the repository's verdict, weakest first.
type Rank int

// The ranks.
const (
	Listed   Rank = iota // only named as a dependency
	Lenient              // it may fail, or it is there to fix
	OnOffer              // a task that neither CI nor a hook is seen to run
	InCI                 // CI runs it
	AtCommit             // a hook runner runs it
)

const (
	// handed stands in Args for the files that a hook runner passes.
	handed = "\uE001"
	// somewhere stands for paths that cannot be told. Unlike shell.Unknown alone, it is no flag.
	somewhere = shell.Unknown + "/"
)

// String is the command as a person would read it.
func (c *Command) String() string {
	words := slices.DeleteFunc(append([]string{c.Program}, c.Args...), func(word string) bool { return word == handed })
	if c.Program == "" && c.Hook != nil {
		words[0] = c.Hook.ID
	}
	for i, word := range words {
		word = strings.ReplaceAll(strings.ReplaceAll(word, top+"/", ""), top, ".")
		if words[i] = shell.Join(word); strings.Contains(word, shell.Unknown) {
			words[i] = strings.ReplaceAll(strings.TrimSuffix(word, "/"), shell.Unknown, "…")
		}
	}
	return strings.Join(words, " ")
}

// Verb is the subcommand, if it is one of verbs. Flags may go before it.
func (c *Command) Verb(verbs []string) (at int) {
	for i, word := range c.Args {
		if slices.Contains(verbs, word) {
			return i
		} else if !isFlag(word) && (i == 0 || !isFlag(c.Args[i-1])) {
			break
		}
	}
	return -1
}

func isFlag(word string) bool { return len(word) > 1 && word[0] == '-' }
