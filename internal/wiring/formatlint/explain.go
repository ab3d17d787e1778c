package formatlint

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

func say(format string, args ...any) { fmt.Println(text.Escape(fmt.Sprintf(format, args...))) }

// explainFiles prints the plan for each file. It runs no tool.
func (r *run) explainFiles(args []string) error {
	for _, arg := range args {
		f := r.locate(files.RealParent(files.From(r.dir, arg)))
		if f.tree.chooser == nil {
			continue
		}
		plan, err := f.plan()
		if err != nil {
			return err
		}
		say("%s", r.show(f.path))
		say("  work tree: %s", cmp.Or(f.tree.top, "none, so it is never formatted"))
		if reason := f.offLimits(); reason != "" {
			if say("  no tool sees it: %s", reason); f.info != nil {
				continue
			}
			say("  once it does:")
		} else if reason := r.protection(f); reason != "" {
			say("  never formatted: %s", reason)
		}
		if len(plan.Jobs)+len(plan.Passed) == 0 {
			say("  no tool handles this kind of file")
		}
		for _, job := range plan.Jobs {
			r.explainJob(job, verdict(job, f))
			say("    binary: %s", cmp.Or(r.show(job.Program), "no "+strings.Join(job.Names(), " or ")+" found"))
			args := job.ArgsFor(f.path)
			if job.Command.OnDisk && job.Command.Stdin == nil {
				args = job.BatchArgs(nil)
			}
			say("    in %s: %s", r.show(job.Dir), shell.Join(append(job.Names()[:1:1], args...)...))
		}
		for _, pass := range plan.Passed {
			r.explainJob(pass.Job, "does not run: "+pass.Reason)
		}
	}
	if len(r.report.Notices) > 0 {
		return r.print()
	}
	return nil
}

func (r *run) protection(f *file) string {
	v := &review{file: f}
	if !r.load(v) {
		return "it is not text"
	}
	if err := f.tree.consult([]*review{v}, true); err != nil {
		return err.Error()
	}
	return v.protected()
}

func (r *run) explainJob(job *tool.Job, verdict string) {
	say("  %s (%s) %s", job.Tool.Name, job.Role(), verdict)
	for config := job.Config; config != nil; config = config.Parent {
		say("    config: %s", r.show(config.Path))
	}
}

func verdict(job *tool.Job, f *file) string {
	switch {
	case job.Program == "":
		return "does not run: " + job.Why + ", but not installed"
	case job.Obstacle != "":
		return "does not run: " + job.Obstacle
	case !job.Formats():
		return "runs: " + job.Why
	case job.Licence < tool.OptIn:
		return "runs if the file is new or clean at HEAD: " + job.Why
	case f.tree.settings.Format.Scope == "file":
		return "runs on the whole file: " + job.Why
	}
	return "runs, on the edited lines only if the file is not clean at HEAD: " + job.Why
}
