package setup

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/tool"
	"github.com/handrail/handrail/internal/tool/builtin"
)

func (s *setup) examineTools() error {
	planner, warnings, err := builtin.Planner(new(configdetect.Search), s.repo.Top)
	if err != nil {
		s.broken("mend that line", "%v", err)
	}
	for _, warning := range warnings {
		s.broken("correct or remove it", "%s", warning)
	}
	rels, err := s.repo.FilesIn(context.TODO(), ".")
	var said []string
	first := func(key string) bool {
		isNew := !slices.Contains(said, key)
		if isNew {
			said = append(said, key)
		}
		return isNew
	}
	for _, rel := range rels {
		plan, err := planner.Plan(planner.File(s.repo.Path(rel)))
		if err != nil && first(err.Error()) {
			s.broken("mend that file", "%v", err)
		}
		for _, job := range plan.Steps {
			if job.Wanted && first(fmt.Sprint(job.Tool.Name, job.Role(), job.Program, job.Obstacle)) {
				s.examineJob(job.Job)
			}
		}
	}
	if said == nil {
		say("note     no formatter or linter is configured; to opt in to formatting: format-and-lint --init")
	}
	return err
}

func (s *setup) examineJob(job *tool.Job) {
	name := fmt.Sprintf("%s (%s)", job.Tool.Name, job.Role())
	why := job.Why()
	if job.Config != nil {
		why += ": " + s.show(job.Config.Path)
	}
	switch {
	case job.Program == "" && job.Basis == tool.Standard && job.Config == nil:
		say("note     %s is not installed", name)
		return
	case job.Program == "":
		s.broken("install "+job.Names()[0]+" in node_modules, a virtual environment or PATH", "%s is not installed, but %s", name, why)
		return
	case job.Obstacle != "":
		s.broken("remove the obstacle, or set enabled = false under [tools."+job.Tool.Name+"] in .handrail.toml", "%s cannot run: %s", name, job.Obstacle)
		return
	}
	version := versionOf(job)
	if pin, source := tool.Find(job); pin != "" && version != "" && !tool.Agree(pin, version) {
		s.broken("install "+job.Tool.Name+" "+pin+" in this project", "%s is %s at %s, but %s pins %s", name, version, s.show(job.Program), s.show(source), pin)
		return
	}
	fine("%s %s at %s, %s", name, cmp.Or(version, "of unknown version"), s.show(job.Program), why)
}

func versionOf(job *tool.Job) string {
	if job.Command.Program != "" {
		return "" // a user's own command may do anything with a flag
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	result, _ := proc.Run(ctx, proc.Command{Path: job.Program, Args: []string{"--version"}, Dir: job.Dir, Env: job.Env})
	return tool.Version(result.Stdout)
}
