package formatlint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/wiring/project"
)

// What one reply to an agent may hold.
const (
	replyFindings  = 20
	replyDiffLines = 40
)

// answerStdin handles an agent's event, if that is what stdin holds.
func (r *run) answerStdin() (answered bool, err error) {
	r.FaultCode = exitEventFault
	if r.event, err = cli.ReadEvent(); r.event == nil && err == nil {
		r.FaultCode = exitFault
		return false, nil
	}
	if err != nil || cli.Allowed("all") {
		return true, err
	}
	message, objects, err := r.answer()
	if err != nil {
		return true, err
	}
	return true, project.Send(r.event.Reply(message, objects))
}

// Answer judges the files of an agent's event. It returns what to tell the
// model, and whether that holds findings. Bad input that leaves nothing else to
// say is printed, and returned as an exit code.
func Answer(event *host.Event) (message string, objects bool, err error) {
	r := newRun()
	r.event = event
	return r.answer()
}

func (r *run) answer() (message string, objects bool, err error) {
	r.dir = files.Real(r.event.Dir)
	switch {
	case r.event.Kind == host.AfterTool && len(r.event.Edited) > 0:
		r.admitAll(r.event.Edited)
		r.judge()
	case r.event.Kind == host.TurnEnd && !r.event.Continued:
		r.catchUp()
	default:
		return "", false, nil
	}
	report := r.finish()
	if len(report.Findings)+len(report.Formatted) > 0 || slices.ContainsFunc(report.Notices, func(n notice) bool { return n.Kind != badInput }) {
		return r.message(report), len(report.Findings) > 0, nil
	}
	for _, n := range report.Notices {
		r.Say(term.Bad, "%s", n)
		err = cli.Exit(exitEventFault)
	}
	return "", false, err
}

func (r *run) admitAll(paths []string) {
	paths = slices.Clone(paths)
	for i, path := range paths {
		paths[i] = files.RealParent(path)
	}
	slices.Sort(paths)
	for _, path := range slices.Compact(paths) {
		r.admit(r.locate(path))
	}
}

// message words the report for a model, within the reply limit. Findings are
// given room first, though they are shown last.
func (r *run) message(report *report) string {
	room := host.ReplyLimit - 600
	fit := func(lines []string, most int) (kept []string) {
		for _, line := range lines[:min(len(lines), most)] {
			line = text.Clip(text.Escape(line), 600)
			if room -= len(line) + 1; room < 0 {
				room += len(line) + 1
				break
			}
			kept = append(kept, line)
		}
		return kept
	}
	var found, notices, paths []string
	for _, f := range report.Findings {
		found, paths = append(found, f.String()), append(paths, shell.Path(f.Path))
	}
	for _, n := range report.Notices {
		notices = append(notices, "format-and-lint: "+n.String())
	}
	found, notices = fit(found, replyFindings), fit(notices, len(notices))
	unsaid := len(report.Notices) - len(notices)
	for _, f := range report.Formatted {
		header, diff := "format-and-lint: "+r.describe(f)+":", f.diff
		if len(diff) > replyDiffLines || len(strings.Join(diff, "\n")) > room-600 || len(diff) == 0 {
			header, diff = "format-and-lint: "+r.describe(f)+"; read it again before your next edit", nil
		}
		lines := fit(append([]string{header}, diff...), 1+len(diff))
		if notices = append(notices, lines...); lines == nil {
			unsaid++
		}
	}
	if unsaid > 0 {
		notices = append(notices, fmt.Sprintf("format-and-lint: %d more files were formatted or have notices; read files again before you edit them", unsaid))
	}
	if rest := len(report.Findings) - len(found); rest > 0 {
		command := "format-and-lint --check --since HEAD"
		if operands := shell.Join(slices.Compact(paths)...); len(operands) < 300 {
			command += " " + operands
		}
		found = append(found, fmt.Sprintf("… and %d more; see them all with: %s", rest, command))
	}
	return strings.Join(append(notices, found...), "\n")
}
