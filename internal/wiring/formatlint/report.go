package formatlint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

// report is all that a run has to say. It is also the --json output.
type report struct {
	Version   int                `json:"version"`
	Files     int                `json:"files"`
	Findings  []findings.Finding `json:"findings"`
	Formatted []formatted        `json:"formatted"`
	Notices   []notice           `json:"notices"`

	mu sync.Mutex
}

type formatted struct {
	Path string `json:"path"`
	Tool string `json:"tool"`
	diff []string
}

// severity is what a notice means for the exit code.
type severity string

const (
	remark   severity = "remark"    // nothing
	gap      severity = "skipped"   // a check did not run: a failure only under --strict
	fault    severity = "failure"   // a tool failed
	badInput severity = "bad-input" // a config, a file or git is at fault
)

type notice struct {
	Kind    severity `json:"kind"`
	Path    string   `json:"path,omitempty"`
	Message string   `json:"message"`
	// unparsed marks a formatter's refusal, which a linter's syntax error for the file makes redundant.
	unparsed bool
}

func (n notice) String() string {
	if n.Path == "" {
		return n.Message
	}
	return n.Path + ": " + n.Message
}

func (p *report) addFindings(found []findings.Finding) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Findings = append(p.Findings, found...)
}

func (p *report) addFormatted(f formatted) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Formatted = append(p.Formatted, f)
}

func (p *report) addNotice(n notice) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.Notices = append(p.Notices, n)
}

func (r *run) note(kind severity, path, format string, args ...any) {
	if kind == gap && r.strict {
		kind = fault
	}
	r.report.addNotice(notice{Kind: kind, Path: path, Message: fmt.Sprintf(format, args...)})
}

// noteOnce is for a standing condition, which an agent hears once a session.
func (r *run) noteOnce(kind severity, message string) {
	if r.event != nil && r.event.Session != "" && !r.strict {
		if first, err := state.OfSession(r.event.Session).Once("told-" + state.Key(message)); !first && err == nil {
			return
		}
		state.Sessions().Prune()
	}
	r.note(kind, "", "%s", message)
}

// leave tells a person why a file that they named was not formatted.
func (r *run) leave(f *file, reason string) {
	if f.named {
		r.note(remark, f.path, "not formatted: %s", reason)
	}
}

func (r *run) fail(job *tool.Job, path string, err error) {
	r.report.addNotice(notice{fault, path, fmt.Sprintf("not %s: %s %v", pastTense(job), job.Tool.Name, err), job.Formats() && rejected(err)})
}

// show is path as the reader would type it.
func (r *run) show(path string) string {
	if rel, below := files.Below(r.dir, path); below {
		return rel
	}
	return path
}

func (r *run) describe(f formatted) string {
	if r.check {
		return fmt.Sprintf("would format %s with %s", f.Path, f.Tool)
	}
	return fmt.Sprintf("formatted %s with %s", f.Path, f.Tool)
}

// finish puts the report in order, for its reader.
func (r *run) finish() *report {
	p := &r.report
	p.Version, p.Files = 1, r.fileCount()
	p.Notices = slices.DeleteFunc(p.Notices, func(n notice) bool {
		return n.unparsed && slices.ContainsFunc(p.Findings, func(f findings.Finding) bool { return f.Fatal && f.Path == n.Path })
	})
	for i := range p.Findings {
		p.Findings[i].Path = r.show(p.Findings[i].Path)
	}
	for i := range p.Formatted {
		p.Formatted[i].Path = r.show(p.Formatted[i].Path)
	}
	for i := range p.Notices {
		p.Notices[i].Path = r.show(p.Notices[i].Path)
	}
	slices.SortFunc(p.Findings, func(a, b findings.Finding) int { return cmp.Or(a.Severity()-b.Severity(), findings.Compare(a, b)) })
	slices.SortFunc(p.Formatted, func(a, b formatted) int { return cmp.Compare(a.Path, b.Path) })
	p.Findings = append([]findings.Finding{}, slices.Compact(p.Findings)...)
	p.Formatted = append([]formatted{}, p.Formatted...)
	p.Notices = mergeNotices(p.Notices)
	return p
}

// mergeNotices says each thing once. One cause, such as a config that a tool
// rejects, can fail both of its roles on every file.
func mergeNotices(all []notice) []notice {
	slices.SortFunc(all, func(a, b notice) int { return cmp.Or(cmp.Compare(a.Path, b.Path), cmp.Compare(a.Message, b.Message)) })
	merged, firstOf, others := []notice{}, map[string]int{}, map[int]map[string]bool{}
	for _, n := range slices.Compact(all) {
		role, cause, _ := strings.Cut(n.Message, ": ")
		first, repeated := firstOf[cause]
		if n.Kind != fault || !repeated || cause == "" {
			firstOf[cause], others[len(merged)] = len(merged), map[string]bool{}
			merged = append(merged, n)
			continue
		}
		if !strings.HasPrefix(merged[first].Message, role+":") {
			merged[first].Message = "not formatted or linted: " + cause
		}
		if n.Path != merged[first].Path {
			others[first][n.Path] = true
		}
	}
	for i := range merged {
		if len(others[i]) > 0 {
			merged[i].Message += fmt.Sprintf(" (and likewise %d more)", len(others[i]))
		}
	}
	return merged
}

// gitFailure makes a time-out a failure, which unlike bad input reaches the agent.
func gitFailure(err error) severity {
	if errors.Is(err, context.DeadlineExceeded) {
		return fault
	}
	return badInput
}
