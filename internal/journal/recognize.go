package journal

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
)

// Recognize works out who calls from a shell, whose variables never name a subagent,
// and on some hosts not even the session: it is whoever announced the command above us.
func (j *Journal) Recognize() {
	// unnamed is the host whose sessions in our process are all candidates.
	unnamed := ""
	for _, h := range host.Hosts {
		if !j.Me.Agent() && h.ShellSign != "" && os.Getenv(h.ShellSign) != "" || h.RenamesSubagents && h.Name == j.Me.Host && j.member(j.Me.Key()) == nil {
			unnamed = h.Name
		}
	}
	if !j.Me.Agent() && unnamed == "" {
		return
	}
	announcer := j.announcer(func(m *member) bool {
		return m.ID == j.Me.ID || unnamed != "" && m.Host == unnamed && m.Process == j.Me.Process
	})
	if announcer == nil && !j.Me.Agent() {
		announcer = cmp.Or(j.inMyProcess(unnamed)...)
	}
	if announcer != nil {
		j.Me.ID, j.Me.Host, j.Me.Subagent = announcer.ID, announcer.Host, announcer.Subagent
	}
}

// announcer is the one candidate whose open call best matches the command lines above us.
func (j *Journal) announcer(candidate func(*member) bool) (found *member) {
	above := []string{diff.Letters(shell.Program(os.Args[0]) + strings.Join(os.Args[1:], " "))}
	for _, p := range session.Ancestors() {
		if p.Pid == j.Me.Process.Pid {
			break
		}
		above = append(above, diff.Letters(strings.Join(p.Argv, " ")))
	}
	best := 0
	for _, c := range j.readCalls() {
		m := j.member(c.Session)
		if m == nil || c.Command == "" || !candidate(m) {
			continue
		}
		// A shell gives way to the last command of its line, or runs within its host: one command is then all that shows.
		match := 0
		if slices.ContainsFunc(above, func(line string) bool { return strings.Contains(line, c.Command) }) {
			match = 1 + len(c.Command)
		} else if strings.Contains(c.Command, above[len(above)-1]) {
			match = 1
		}
		if match > best {
			found, best = m, match
		} else if match == best && m != found {
			found = nil
		}
	}
	return found
}
