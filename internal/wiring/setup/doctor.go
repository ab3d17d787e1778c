package setup

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/internal/decision/choice"
	"github.com/handrail/handrail/internal/decision/hookfile"
	"github.com/handrail/handrail/internal/decision/pins"
	"github.com/handrail/handrail/internal/decision/precommit"
	"github.com/handrail/handrail/internal/edge/cli"
	"github.com/handrail/handrail/internal/edge/proc"
	"github.com/handrail/handrail/internal/wiring/project"
)

func (s *setup) doctor(args []string) error {
	if extra, err := s.begin(args, nil); err != nil {
		return err
	} else if len(extra) > 0 {
		return s.Usage("doctor takes no arguments")
	}
	if missing := missingBinaries(); len(missing) > 0 {
		s.broken(installBinaries, "not on PATH: %s", strings.Join(missing, ", "))
	} else {
		fine("handrail %s is on PATH", cli.Version)
	}
	return cmp.Or(s.examineGit(s.examineHosts()), s.examineTools())
}

func fine(format string, args ...any) { say("ok       "+format, args...) }

func (s *setup) broken(fix, format string, args ...any) {
	s.problems++
	say("problem  "+format, args...)
	say("         fix: %s", fix)
}

// examineHosts reports whether agents share this checkout.
func (s *setup) examineHosts() (shared bool) {
	for _, h := range hostsByName() {
		content := read(s.repo.Path(h.Setup.File))
		complete, err := hookfile.AddToHost(h.Setup, content)
		switch shared = shared || hookfile.InHost(content); {
		case err != nil:
			s.broken("mend the file, then: handrail install "+h.Name, "%s: %s: %v", h.Name, h.Setup.File, err)
		case !hookfile.InHost(content):
			if s.inUse(h) {
				say("note     %s is not wired; to wire it: handrail install %s", h.Name, h.Name)
			}
		case complete != content:
			s.broken("handrail install "+h.Name, "%s: %s lacks some of our hooks, or has old ones", h.Name, h.Setup.File)
		case s.trusted(h):
			fine("%s is wired in %s", h.Name, h.Setup.File)
		case onPath(h):
			s.broken(h.Setup.Trust, "%s has not been told to trust the hooks in %s", h.Name, h.Setup.File)
		default:
			say("note     %s is wired but not on PATH, and has not been told to trust the hooks: %s", h.Name, h.Setup.Trust)
		}
	}
	return shared
}

func (s *setup) examineGit(shared bool) error {
	dir, scope, err := s.hooksDir()
	if err != nil {
		return err
	}
	var unwired, silenced []string
	for _, hook := range unwiredHooks(dir) {
		unwired = append(unwired, hook.Name)
	}
	preCommit, _ := scriptFor(dir, "pre-commit")
	script := hookfile.RemoveFromScript(read(preCommit))
	framework := strings.Contains(script, "hook-impl")
	switch {
	case unwired == nil:
		fine("git's hooks are wired in %s", s.show(dir))
	case scope != "" && len(unwiredHooks(s.defaultHooksDir())) == 0:
		s.broken("handrail install, or: git config --"+scope+" --unset core.hooksPath",
			"our hooks in %s are silenced by core.hooksPath, which is %s", s.show(s.defaultHooksDir()), s.show(dir))
	case !shared && framework && strings.Contains(read(s.repo.Path(precommit.FileName)), "handoff-guard"):
		fine("the pre-commit framework runs our hooks, with no ledger")
	default:
		s.broken("handrail install", "git's hooks in %s do not call us: %s", s.show(dir), strings.Join(unwired, ", "))
	}
	if scope != "" {
		for _, name := range activeHooks(s.defaultHooksDir()) {
			if !runnable(filepath.Join(dir, name)) {
				silenced = append(silenced, name)
			}
		}
	}
	if silenced != nil {
		s.broken("move them to "+s.show(dir)+", or delete them", "core.hooksPath silences these hooks in %s: %s", s.show(s.defaultHooksDir()), strings.Join(silenced, ", "))
	}
	if strings.Contains(read(preCommit), hookfile.Forward("pre-commit").Line) {
		script += read(filepath.Join(s.defaultHooksDir(), "pre-commit"))
	}
	for _, runner := range [][2]string{{"hook-impl", "pre-commit or prek"}, {"lefthook", "lefthook"}, {"lint-staged", "lint-staged"}} {
		if shared && strings.Contains(script, runner[0]) {
			s.broken("take it out of the pre-commit hook, or give each agent a worktree of its own",
				"%s stashes unstaged work at each commit, which can lose the edits of an agent in this checkout", runner[1])
		}
	}
	return nil
}

func (s *setup) examineTools() error {
	settings, warnings, err := project.Settings(s.repo.Top)
	if err != nil {
		s.broken("mend that line", "%v", err)
	}
	chooser, more := choice.New(new(configdetect.Search), s.repo.Top, settings)
	for _, warning := range append(warnings, more...) {
		s.broken("correct or remove it", "%s", warning)
	}
	rels, err := s.repo.FilesIn(".")
	var said []string
	first := func(key string) bool {
		isNew := !slices.Contains(said, key)
		if isNew {
			said = append(said, key)
		}
		return isNew
	}
	for _, rel := range slices.DeleteFunc(rels, settings.Exclude.Match) {
		plan, err := project.Plan(chooser, s.repo.Path(rel), rel)
		if err != nil && first(err.Error()) {
			s.broken("mend that file", "%v", err)
		}
		for _, job := range plan.Jobs {
			if first(fmt.Sprint(job.Tool.Name, job.Role(), job.Program, job.Obstacle)) {
				s.examineJob(job)
			}
		}
	}
	if said == nil {
		say("note     no formatter or linter is configured; to opt in to formatting: format-and-lint --init")
	}
	return err
}

func (s *setup) examineJob(job *choice.Job) {
	name := fmt.Sprintf("%s (%s)", job.Tool.Name, job.Role())
	why := job.Why
	if job.Config != nil {
		why += ": " + s.show(job.Config.Path)
	}
	switch {
	case job.Program == "" && job.Licence == choice.Standard && job.Config == nil:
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
	if pin, source := pins.Find(job); pin != "" && version != "" && !pins.Agree(pin, version) {
		s.broken("install "+job.Tool.Name+" "+pin+" in this project", "%s is %s at %s, but %s pins %s", name, version, s.show(job.Program), s.show(source), pin)
		return
	}
	fine("%s %s at %s, %s", name, cmp.Or(version, "of unknown version"), s.show(job.Program), why)
}

func versionOf(job *choice.Job) string {
	if job.Command.Program != "" {
		return "" // a user's own command may do anything with a flag
	}
	ctx, cancel := context.WithTimeout(context.Background(), 20*time.Second)
	defer cancel()
	result, _ := proc.Run(ctx, proc.Command{Path: job.Program, Args: []string{"--version"}, Dir: job.Dir, Env: job.Env})
	return pins.Version(result.Stdout)
}
