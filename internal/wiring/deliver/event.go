package deliver

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/host"
	"github.com/handrail/handrail/internal/decision/leaf"
	"github.com/handrail/handrail/internal/decision/shell"
	"github.com/handrail/handrail/internal/edge/files"
	"github.com/handrail/handrail/internal/edge/session"
	"github.com/handrail/handrail/internal/edge/state"
	"github.com/handrail/handrail/internal/edge/term"
)

// loadsItself is remembered once a host has reported loading a leaf by its own name.
const loadsItself = "host-loads-leaves"

// Answer returns the leaves that the event calls for, in at most room bytes.
func Answer(log *term.Printer, event *host.Event, room int) string {
	if event.Kind != host.AfterTool && event.Kind != host.Compacted && event.Kind != host.InstructionsLoaded {
		return ""
	}
	id := event.Session
	if id == "" {
		id = session.Current("", "").Key()
	}
	memory, context := state.OfSession(id), "leaves-"+state.Key(event.Agent)
	if event.Kind == host.Compacted {
		memory.Remove(context)
		return ""
	}
	had := memory.Sub(context)
	mark := func(dir state.Dir, name string) bool {
		first, err := dir.Once(name)
		if err != nil {
			log.Say(term.Bad, "cannot remember what was delivered: %v", err)
		}
		return first
	}
	t := openTree(log, cmp.Or(event.Project, os.Getenv("CLAUDE_PROJECT_DIR"), event.Dir))
	for _, path := range event.Loaded {
		mark(had, state.Key(files.Real(path)))
		if event.Kind == host.InstructionsLoaded && files.RealParent(path) == filepath.Join(t.root, "AGENTS.md") {
			mark(memory, loadsItself)
		}
	}
	leaves, reals := t.collect(touched(event, t.root), func(real string) bool { return had.Has(state.Key(real)) })
	if len(leaves) == 0 {
		return ""
	}
	state.Sessions().Prune()
	byHost := event.Reads && (event.Host.LoadsOnRead || memory.Has(loadsItself))
	var blocks []string
	for i, block := range leaf.Fit(leaves, t.settings.Leaf.InlineBytes, room) {
		if mark(had, state.Key(reals[i])) && (!byHost || filepath.Base(leaves[i].Path) != "AGENTS.md") {
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n")
}

func touched(event *host.Event, root string) []string {
	paths := slices.Concat(event.Edited, event.Seen)
	if event.Command == "" {
		return paths
	}
	starts := []string{event.Dir}
	if event.Dir != root && strings.Contains(event.Command, "cd ") {
		// Some hosts report the directory in which the command ended.
		starts = append(starts, root)
	}
	for _, start := range starts {
		for _, command := range shell.Parse(event.Command, start, files.IsDir) {
			paths = append(paths, slices.DeleteFunc(command.Paths(), func(path string) bool {
				// A word is a path if it exists, or lies in a directory that it names.
				return !files.Exists(path) && (filepath.Dir(path) == command.Dir || !files.IsDir(filepath.Dir(path)))
			})...)
		}
	}
	return append(paths, event.Dir)
}
