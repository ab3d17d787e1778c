package formatlint

import (
	"context"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/decision/optin"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/settings"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

// optIn writes the formatter opt-in for each language in the repository, beside the project that it is for.
func (r *run) optIn() error {
	t, err := r.currentTree()
	if err != nil {
		return err
	}
	paths, err := t.absolute(t.repo.FilesIn(context.TODO(), "."))
	if err != nil {
		return err
	}
	var jobs []*tool.Job
	var candidates []*file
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
			jobs = append(jobs, job)
		}
		candidates = append(candidates, f)
	}
	targets, leftOut, err := optin.Targets(jobs, t.top, paths)
	if err != nil {
		return err
	}
	for _, target := range leftOut {
		tool := target.Job.Tool
		r.note(remark, "", "left out the files that are in no project: %s would give %s all that lies below it; to opt in anyway, create it",
			r.show(filepath.Join(target.Dir, tool.Init.Config)), tool.Name)
	}
	for _, target := range targets {
		job := target.Job
		edits := target.Edits(t.top, func() bool { return !r.enablingClaimsMore(t, job.Tool.Name, candidates) })
		if len(edits) == 0 {
			r.note(remark, "", "left out %s: enabled = true under [tools.%[1]s] in %s would also give it files that are another formatter's, or none's",
				job.Tool.Name, settings.FileName)
			continue
		}
		if err := r.writeOptIn(t, job.Tool.Name, edits); err != nil {
			return err
		}
		r.noteIfMissing(job)
		if job.Tool.Lint != nil && job.Config == nil {
			r.noteOnce(remark, "with a config, "+job.Tool.Name+" also lints, by its default rules; only new findings are reported")
		}
	}
	if len(r.report.Notices) > 0 {
		return r.print()
	}
	if targets == nil {
		r.Say(term.Good, "nothing to do: no language here lacks an opt-in")
	}
	return nil
}

// enablingClaimsMore reports whether, enabled in our settings, the tool would format
// a file that it neither formats now nor is the default for.
func (r *run) enablingClaimsMore(t *tree, name string, candidates []*file) bool {
	enabled := *t
	enabled.settings.Tools = map[string]settings.Tool{}
	maps.Copy(enabled.settings.Tools, t.settings.Tools)
	entry := enabled.settings.Tools[name]
	entry.Enabled = new(true)
	enabled.settings.Tools[name] = entry
	enabled.chooser, _ = tool.New(&r.search, t.top, enabled.settings, builtin.With)
	isTool := func(job *tool.Job) bool { return job != nil && job.Formats() && job.Tool.Name == name }
	return slices.ContainsFunc(candidates, func(f *file) bool {
		now, errNow := f.plan()
		then, errThen := enabled.file(f.path).plan()
		return errNow != nil || errThen != nil ||
			slices.ContainsFunc(then.Jobs, isTool) && !slices.ContainsFunc(now.Jobs, isTool) && !isTool(optin.Formatter(now, f.rel))
	})
}

func (r *run) noteIfMissing(job *tool.Job) {
	if !slices.ContainsFunc(job.Names(), func(name string) bool { return r.search.Binary(job.From, name) != "" }) {
		r.noteOnce(remark, job.Tool.Name+" is not installed yet")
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
	return fmt.Errorf("cannot opt in to %s without rewriting %s; add this to it yourself: %s",
		tool, r.show(edits[0].Path), strings.Join(strings.Fields(edits[0].Addition), " "))
}
