package formatlint

import (
	"context"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/tool"
)

// sweep is one run of a linter that cannot read stdin, over one project.
type sweep struct {
	job   *tool.Job
	files []*file
}

// sweepsOf groups the files by the on-disk linter runs that they share.
func sweepsOf(all []*file) (sweeps []*sweep) {
	byIdentity := map[string]*sweep{}
	for _, f := range all {
		for _, job := range f.jobs {
			if !job.Command.OnDisk {
				continue
			}
			identity := job.Identity()
			if job.Command.Stdin != nil {
				identity += f.path
			}
			if byIdentity[identity] == nil {
				byIdentity[identity] = &sweep{job: job}
				sweeps = append(sweeps, byIdentity[identity])
			}
			byIdentity[identity].files = append(byIdentity[identity].files, f)
		}
	}
	return sweeps
}

// lintOnDisk runs after all formatting, since these linters see the work tree.
func (r *run) lintOnDisk(t *tree) {
	parallel.Each(r.due(t, sweepsOf(t.files)), func(s *sweep) {
		partly := t.partlyStaged(s.files)
		s.files = slices.DeleteFunc(s.files, func(f *file) bool {
			if partly[f.rel] {
				r.note(gap, f.path, "not linted: it is partly staged, and %s sees only the work tree", s.job.Tool.Name)
			}
			return partly[f.rel]
		})
		if len(s.files) == 0 {
			return
		}
		found, err := r.runSweep(t, s)
		if err != nil {
			r.fail(s.job, "", err)
			return
		}
		r.settled(s)
		r.settleSweep(t, s, found)
	})
}

func (r *run) runSweep(t *tree, s *sweep) (found []findings.Finding, err error) {
	job := t.withBuildDir(*s.job)
	if job.Command.Stdin != nil {
		return r.lint(context.Background(), job, s.files[0], "")
	}
	var operands []string
	for _, f := range s.files {
		rel, _ := filepath.Rel(job.Dir, f.path)
		operand := "./" + rel
		if job.Command.Unit != nil {
			operand = job.Command.Unit(rel)
		}
		operands = append(operands, operand)
	}
	slices.Sort(operands)
	for _, part := range proc.Batches(slices.Compact(operands)) {
		more, err := r.findingsOf(context.Background(), t, job, job.BatchArgs(slices.DeleteFunc(part, func(operand string) bool { return operand == "" })), "")
		// A package that cannot be loaded takes the others' findings down with it.
		if len(part) > 1 && slices.ContainsFunc(more, func(f findings.Finding) bool { return f.Path == "" }) {
			for i := 0; i < len(part) && err == nil; i++ {
				var own []findings.Finding
				own, err = r.findingsOf(context.Background(), t, job, job.BatchArgs(part[i:i+1]), "")
				more = append(more, own...)
			}
		}
		if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// withBuildDir keeps a linter's build out of git status.
func (t *tree) withBuildDir(job tool.Job) *tool.Job {
	if job.BuildDir == "" {
		return &job
	}
	if rel, below := files.Below(t.top, job.BuildDir); t.repo != nil && below {
		if ignored, _ := t.repo.Ignored(context.TODO(), rel+"/"); len(ignored) > 0 {
			return &job
		}
	}
	builds := state.InCache().Sub("builds")
	builds.Prune()
	build := builds.Sub(state.Key(job.BuildDir))
	_ = build.Save("project", job.Dir) // also keeps it from being pruned while in use
	job.Env = append(slices.Clone(job.Env), job.BuildDirEnv+"="+build.Path)
	return &job
}

// settleSweep keeps the findings on changed lines, and the compile errors.
func (r *run) settleSweep(t *tree, s *sweep, found []findings.Finding) {
	fatal := func(f findings.Finding) bool { return f.Fatal && f.Path != "" }
	if s.files[0].staged != nil && slices.ContainsFunc(found, fatal) {
		if rel := t.unstagedFor(s.job); rel != "" {
			r.note(gap, "", "not linted: %s cannot build the work tree, where %s has unstaged changes", s.job.Tool.Name, rel)
			return
		}
	}
	byPath := map[string][]findings.Finding{}
	for _, f := range found {
		byPath[f.Path] = append(byPath[f.Path], f)
	}
	var reviews []*review
	for _, f := range s.files {
		if v := (&review{file: f}); byPath[f.path] != nil && r.load(v) {
			v.looks = []*look{{Job: s.job, found: byPath[f.path]}}
			reviews = append(reviews, v)
		}
		delete(byPath, f.path)
	}
	if at := slices.IndexFunc(found, func(f findings.Finding) bool { return f.Fatal && byPath[f.Path] != nil }); at >= 0 {
		cause := found[at].Message
		if elsewhere := found[at]; elsewhere.Path != "" {
			elsewhere.Path = r.show(elsewhere.Path)
			cause = elsewhere.String()
		}
		r.note(gap, "", "not linted: %s cannot build the code: %s", s.job.Tool.Name, cause)
	}
	r.settleAll(t, reviews, func(v *review) {
		found := v.looks[0].found
		for _, base := range v.bases {
			if !v.reportsAll() {
				found = findings.New(v.content, found, findings.Baseline{Content: base, Unlinted: true})
			}
		}
		r.keep(v, s.job, found)
	})
}
