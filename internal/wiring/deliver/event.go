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
	"github.com/handrail/handrail/internal/wiring/project"
)

// reportsLoads is remembered once a host has told us of any file that it loaded.
const reportsLoads = "host-reports-loads"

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
		mark(memory, reportsLoads)
	}
	leaves, reals := t.collect(touched(event, t.root), func(real string) bool { return had.Has(state.Key(real)) })
	if len(leaves) == 0 {
		return ""
	}
	state.Sessions().Prune()
	var blocks []string
	for i, block := range leaf.Fit(leaves, t.settings.Leaf.InlineBytes, room) {
		byHost := t.hostWillLoad(event, filepath.Join(t.root, leaves[i].Path))
		// Its report is surer than our forecast.
		if awaited := byHost && memory.Has(reportsLoads); !awaited && mark(had, state.Key(reals[i])) && !byHost {
			blocks = append(blocks, block)
		}
	}
	return strings.Join(blocks, "\n")
}

// hostWillLoad forecasts whether the host adds the leaf to this same tool result.
func (t *tree) hostWillLoad(event *host.Event, path string) bool {
	h := event.Host
	if !event.Reads || !h.LoadsOnRead || h.SessionVar != "" && (event.Session == "" || os.Getenv(h.SessionVar) != event.Session) {
		return false
	}
	if h.OwnLeaf != "" {
		own := filepath.Join(filepath.Dir(path), h.OwnLeaf)
		content, _ := files.Read(own)
		if files.Real(own) == files.Real(path) || slices.Contains(strings.Fields(string(content)), "@"+filepath.Base(path)) {
			return true
		}
		if content != nil || files.Exists(filepath.Join(t.root, h.OwnLeaf)) || files.Exists(filepath.Join(t.root, "."+h.Name, h.OwnLeaf)) {
			return false
		}
	}
	return filepath.Base(path) == "AGENTS.md"
}

func touched(event *host.Event, root string) []string {
	paths := slices.Concat(event.Edited, event.Seen)
	for _, hit := range event.Hits {
		paths = append(paths, filepath.Dir(hit)) // a leaf among the hits has not been read
	}
	if event.Command == "" {
		return paths
	}
	commands := project.Commands(event, event.Dir)
	if slices.ContainsFunc(commands, func(c shell.Command) bool { return c.Lost }) {
		// Some hosts report the directory in which the command ended.
		commands = append(commands, project.Commands(event, root)...)
	}
	for _, command := range commands {
		paths = append(paths, slices.DeleteFunc(command.Paths(), func(path string) bool {
			// A word is a path if it exists, or lies in a directory that it names.
			return !files.Exists(path) && (filepath.Dir(path) == command.Dir || !files.IsDir(filepath.Dir(path)))
		})...)
	}
	return append(paths, event.Dir)
}
