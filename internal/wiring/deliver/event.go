package deliver

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/leaf"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
)

// reportsLoads is remembered once a host has told us of any file that it loaded.
const reportsLoads = "host-reports-loads"

// Answer returns the leaves that the event calls for, in at most room bytes.
func Answer(log *term.Printer, event *host.Event, room int) string {
	willEdit := event.Kind == host.BeforeTool && len(event.Edited) > 0
	if event.Kind != host.AfterTool && event.Kind != host.Compacted && event.Kind != host.InstructionsLoaded && !willEdit {
		return ""
	}
	id := event.Session
	if id == "" {
		id = session.Current("", "").Key()
	}
	memory, context := state.OfSession(id), "leaves-"+state.Key(event.Agent)
	had := marks{memory.Sub(context), log}
	switch event.Kind {
	case host.Compacted:
		memory.Remove(context)
		return ""
	case host.BeforeTool:
		for _, path := range event.Edited {
			had.beforeEdit(locate(path))
		}
		return ""
	}
	for _, path := range event.Loaded {
		had.set(locate(path))
		_, _ = memory.Once(reportsLoads) // set has reported any fault
	}
	if event.Kind == host.InstructionsLoaded {
		return "" // no reply to it reaches the model
	}
	t := openTree(log, cmp.Or(event.Project, os.Getenv("CLAUDE_PROJECT_DIR"), event.Dir), event.Dir)
	paths, handled := touched(event, t.root)
	for _, path := range handled {
		had.afterEdit(locate(path))
	}
	leaves, sources := t.collect(paths, had.current)
	if len(leaves) == 0 {
		return ""
	}
	state.Sessions().Prune()
	var blocks []string
	for i, block := range leaf.Fit(leaves, t.settings.Leaf.InlineBytes, room) {
		// A host loads a leaf once, and not again when it changes.
		byHost := t.hostWillLoad(event, sources[i].path) && !had.outdated(sources[i])
		// Its report is surer than our forecast.
		if awaited := byHost && memory.Has(reportsLoads); !awaited && had.set(sources[i]) && !byHost {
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
	if _, inside := files.Below(t.root, path); !inside {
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

// onlyLooks reports whether a command that names a file neither writes it nor shows all of it.
func onlyLooks(command shell.Command) bool {
	return len(command.Argv) > 0 && slices.Contains(strings.Fields("git ls stat wc test [ file find du grep rg head tail diff cmp"), filepath.Base(command.Argv[0]))
}

// touched returns the event's paths, and those of them that the agent has itself written or read.
func touched(event *host.Event, root string) (paths, handled []string) {
	paths, handled = slices.Concat(event.Edited, event.Seen), slices.Clone(event.Edited)
	if event.Reads {
		handled = slices.Clone(paths)
	}
	for _, hit := range event.Hits {
		paths = append(paths, filepath.Dir(hit)) // a leaf among the hits has not been read
	}
	if event.Command == "" {
		return paths, handled
	}
	commands := event.Commands(event.Dir)
	if slices.ContainsFunc(commands, func(c shell.Command) bool { return c.Lost }) {
		// Some hosts report the directory in which the command ended.
		commands = append(commands, event.Commands(root)...)
	}
	for _, command := range commands {
		named := slices.DeleteFunc(command.Paths(), func(path string) bool {
			// A word is a path if it exists, or lies in a directory that it names.
			return !files.Exists(path) && (filepath.Dir(path) == command.Dir || !files.IsDir(filepath.Dir(path)))
		})
		if paths = append(paths, named...); !onlyLooks(command) {
			handled = append(handled, named...)
		}
	}
	return append(paths, event.Dir), handled
}
