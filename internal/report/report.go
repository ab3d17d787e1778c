// Package report holds what a check has to say: findings, formatted files,
// notices, and the reasons why a tool did not run.
package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
)

// Report is the result of one check.
type Report struct {
	// Files counts those that a tool was to see.
	Files     int
	Findings  []Finding
	Formatted []Formatted
	Notices   []Notice
	// Plans answers a request to explain.
	Plans []Plan
	// Emptied is set if formatting undid every change of a commit that may not be empty.
	Emptied bool
}

// Finding is one thing that a linter reports. Lines and columns count from 1.
type Finding struct {
	Path    string `json:"path"`
	Cell    int    `json:"cell,omitempty"` // in a notebook, Line counts within this cell
	Line    int    `json:"line"`
	Column  int    `json:"column"`
	Message string `json:"message"`
	Tool    string `json:"tool"`
	Rule    string `json:"rule"`
	// Fatal marks a syntax or compile error, which hides other findings.
	Fatal bool `json:"fatal,omitempty"`
	// Advisory marks a warning that the linter itself would let pass.
	Advisory bool `json:"advisory,omitempty"`
}

func (f Finding) String() string {
	cell := ""
	if f.Cell > 0 {
		cell = fmt.Sprintf("cell %d: ", f.Cell)
	}
	return fmt.Sprintf("%s:%d:%d: %s%s (%s)", f.Path, f.Line, f.Column, cell, f.Message, strings.TrimSpace(f.Tool+" "+f.Rule))
}

func (f Finding) rank() int {
	switch {
	case f.Fatal:
		return 0
	case f.Advisory:
		return 2
	}
	return 1
}

// Formatted is a file that was formatted or, in a dry run, would be.
type Formatted struct {
	Path   string `json:"path"`
	Tool   string `json:"tool"`
	Before string `json:"-"`
	After  string `json:"-"`
}

// Describe words it, for a dry run or a real one.
func (f Formatted) Describe(dryRun bool) string {
	if dryRun {
		return fmt.Sprintf("would format %s with %s", f.Path, f.Tool)
	}
	return fmt.Sprintf("formatted %s with %s", f.Path, f.Tool)
}

// Plan is what would happen to one file.
type Plan struct {
	Path, Top string
	// Skip keeps every tool from the file, and Protected its formatter.
	Skip, Protected *Skip
	// WholeFile is set if an opt-in formats more than the edited lines.
	WholeFile bool
	Steps     []Step
}

// Step is one tool in one role.
type Step struct {
	Tool, Role, Why string
	Skip            *Skip
	OptedIn         bool
	// When says at which moments an agent gets it, unless that is each edit.
	When    string
	Configs []string
	// Binary, Dir and Argv are set for a tool that the repository asks for here.
	Binary, Dir string
	Argv        []string
	// Lead is what Binary needs to start the tool, and Origin where the tool came from.
	Lead   []string
	Origin string
	// Unpinned is set if it is not the version that the project pins.
	Unpinned error
}

// Tidy puts the report in order for a reader in dir: short paths, the worst finding first, and each thing once.
func (r *Report) Tidy(dir string) {
	for i := range r.Findings {
		r.Findings[i].Path = files.Show(dir, r.Findings[i].Path)
	}
	for i := range r.Formatted {
		r.Formatted[i].Path = files.Show(dir, r.Formatted[i].Path)
	}
	for i := range r.Notices {
		r.Notices[i].Path = files.Show(dir, r.Notices[i].Path)
	}
	slices.SortFunc(r.Findings, func(a, b Finding) int {
		return cmp.Or(a.rank()-b.rank(), cmp.Compare(a.Path, b.Path), a.Cell-b.Cell, a.Line-b.Line, a.Column-b.Column,
			cmp.Compare(a.Tool, b.Tool), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
	slices.SortFunc(r.Formatted, func(a, b Formatted) int { return cmp.Compare(a.Path, b.Path) })
	r.Findings, r.Notices = slices.Compact(r.Findings), merge(r.Notices)
}
