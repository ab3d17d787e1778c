// Package leaf tells which leaves an agent is due, and marks those it has had.
// A leaf is an instruction file, such as AGENTS.md, below the project's root.
// Nothing here starts a process.
package leaf

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/text"
)

// reportsLoads is remembered once a host has told us of any file that it loaded.
const reportsLoads = "host-reports-loads"

// Leaf is an instruction file that the agent has not had as it is now.
type Leaf struct {
	// Path is from the root, or absolute.
	Path string
	// Text is "" for a file past leaf.inline_bytes.
	Text string
	// Above lists the leaves between this one and the root that the agent has not had.
	Above []string

	file  file
	marks marks
	// byHost forecasts that the host gives the model this leaf itself; awaited, that it will then tell us.
	byHost, awaited bool
}

// Report holds the leaves that are due, and what went wrong without stopping the search.
type Report struct {
	Leaves   []Leaf
	Warnings []string
	Errors   []error
}

// Preview returns what a first touch of the absolute paths would deliver. It remembers nothing.
func Preview(dir string, paths []string) (report Report) {
	openProject(dir, dir, &report).collect(touching(paths, false), marks{}, &report)
	return report
}

// Due notes what the event shows the agent to have had, and returns the leaves
// that it calls for. Each stays due until it is claimed.
func Due(event *host.Event) (report Report) {
	id := event.Session
	if id == "" {
		id = session.Current("", "").Key()
	}
	memory, agent := state.OfSession(id), "leaves-"+state.Key(event.Agent)
	had := marks{memory.Sub(agent)}
	mark := func(f file) {
		if _, err := had.set(f); err != nil {
			report.Errors = append(report.Errors, err)
		}
	}
	for _, path := range event.Loaded {
		mark(locate(path))
		state.FirstTime(id, reportsLoads)
	}
	switch event.Kind {
	case host.Compacted:
		memory.Remove(agent)
	case host.BeforeTool:
		// The agent's own edit must not hide a change that it has not seen.
		for _, path := range event.Edited {
			if f := locate(path); had.status(f) == outdated {
				had.unset(f)
			}
		}
	case host.AfterTool:
		p := openProject(cmp.Or(event.Project, os.Getenv("CLAUDE_PROJECT_DIR"), event.Dir), event.Dir, &report)
		touches := touched(event, p.root)
		for _, t := range touches {
			if t.known && had.status(t.file) == outdated {
				mark(t.file)
			}
		}
		p.collect(touches, had, &report)
		for i := range report.Leaves {
			l := &report.Leaves[i]
			// A host loads a leaf once, and not again when it changes.
			l.byHost = hostWillLoad(event, p.root, l.file.path) && had.status(l.file) != outdated
			l.awaited = l.byHost && memory.Has(reportsLoads)
		}
	}
	return report
}

// Claim marks the leaf, and reports whether it is the caller's to send: not
// if the host sends it, or if a hook that raced this one was first.
func (l Leaf) Claim() (send bool, err error) {
	if !l.awaited { // the host's report is surer than our forecast
		send, err = l.marks.set(l.file)
	}
	debug.Log("leaf claimed", "path", l.Path, "first", send, "by_host", l.byHost)
	return send && !l.byHost, err
}

// hostWillLoad forecasts whether the host adds the leaf to this same tool result.
func hostWillLoad(event *host.Event, root, path string) bool {
	h := event.Host
	fromHost := h.SessionVar == "" || event.Session != "" && os.Getenv(h.SessionVar) == event.Session
	if _, inside := files.Below(root, path); !inside || !event.Reads || !h.LoadsOnRead || !fromHost {
		return false
	}
	if h.OwnLeaf != "" {
		own := filepath.Join(filepath.Dir(path), h.OwnLeaf)
		content, err := files.ReadOptional(own)
		debug.Dropped("reading the host's own leaf", err)
		if files.Real(own) == files.Real(path) || slices.Contains(strings.Fields(string(content)), "@"+filepath.Base(path)) {
			return true
		}
		if content != nil || files.Exists(filepath.Join(root, h.OwnLeaf)) || files.Exists(filepath.Join(root, "."+h.Name, h.OwnLeaf)) {
			return false
		}
	}
	return filepath.Base(path) == "AGENTS.md"
}

// onlyLook are the programs that neither write a file that they name nor show all of it.
const onlyLook = "git ls stat wc test [ file find du grep rg head tail diff cmp"

// touch is a path that an event names. The agent knows it if it has written or read it.
type touch struct {
	file
	known bool
}

func touching(paths []string, known bool) (touches []touch) {
	for _, path := range paths {
		touches = append(touches, touch{locate(path), known})
	}
	return touches
}

func touched(event *host.Event, root string) []touch {
	touches := append(touching(event.Edited, true), touching(event.Seen, event.Reads)...)
	for _, hit := range event.Hits {
		touches = append(touches, touch{file: locate(filepath.Dir(hit))}) // a leaf among the hits has not been read
	}
	if event.Command == "" {
		return touches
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
		known := len(command.Argv) == 0 || !text.Among(filepath.Base(command.Argv[0]), onlyLook)
		touches = append(touches, touching(named, known)...)
	}
	return append(touches, touch{file: locate(event.Dir)})
}
