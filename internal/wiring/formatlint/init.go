package formatlint

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/choice"
	"github.com/handrail/handrail/internal/decision/optin"
	"github.com/handrail/handrail/internal/edge/files"
	"github.com/handrail/handrail/internal/edge/term"
)

// optIn writes the formatter opt-in for each language in the repository.
func (r *run) optIn() error {
	t, err := r.currentTree()
	if err != nil {
		return err
	}
	paths, err := t.absolute(t.repo.FilesIn("."))
	if err != nil {
		return err
	}
	var tools []string
	edits := map[string][]optin.Edit{}
	for _, path := range paths {
		f := r.locate(path)
		if f.tree != t || t.chooser == nil || f.offLimits() != "" {
			continue
		}
		plan, err := f.plan()
		if err != nil {
			return err
		}
		if job := optin.Formatter(plan, f.rel); job != nil {
			choices := optin.Edits(job, t.top)
			if key := job.Tool.Name + " in " + choices[0].Path; edits[key] == nil {
				tools, edits[key] = append(tools, key), choices
				r.noteIfMissing(job)
				if job.Tool.Lint != nil && job.Config == nil {
					r.note(remark, "", "with a config, %s also lints, by its default rules; only new findings are reported", job.Tool.Name)
				}
			}
		}
	}
	for _, key := range tools {
		if err := r.writeOptIn(t, strings.Fields(key)[0], edits[key]); err != nil {
			return err
		}
	}
	if len(r.report.Notices) > 0 {
		return r.print()
	}
	if tools == nil {
		r.Say(term.Good, "nothing to do: no language here lacks an opt-in")
	}
	return nil
}

func (r *run) noteIfMissing(job *choice.Job) {
	if !slices.ContainsFunc(job.Names(), func(name string) bool { return r.search.Binary(job.From, name) != "" }) {
		r.note(remark, "", "%s is not installed yet", job.Tool.Name)
	}
}

// writeOptIn makes the first of the edits that fits its file.
func (r *run) writeOptIn(t *tree, tool string, edits []optin.Edit) error {
	for _, edit := range edits {
		path := files.Real(edit.Path)
		old, err := files.ReadOptional(path)
		if err != nil {
			return err
		}
		next, fits := edit.Apply(old)
		if !fits {
			continue
		}
		if r.check {
			r.Say(term.Good, "would opt in to %s in %s", tool, r.show(edit.Path))
			return nil
		}
		r.Say(term.Good, "opting in to %s in %s", tool, r.show(edit.Path))
		return files.Replace(path, old, next, t.scratch())
	}
	return fmt.Errorf("cannot opt in to %s without rewriting %s; set enabled = true under [tools.%s] yourself",
		tool, filepath.Base(edits[len(edits)-1].Path), tool)
}
