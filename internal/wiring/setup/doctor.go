package setup

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/decision/hookfile"
	"github.com/handrail/handrail/internal/tool/precommit"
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
		case strings.Contains(strings.Join(strings.Fields(content), ""), `"disableAllHooks":true`):
			s.broken("remove that setting", "%s: disableAllHooks in %s switches our hooks off", h.Name, h.Setup.File)
		case complete != content:
			s.broken("handrail install "+h.Name, "%s: %s lacks some of our hooks, or has old or changed ones", h.Name, h.Setup.File)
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
	var unwired []string
	for _, hook := range unwiredHooks(dir) {
		unwired = append(unwired, hook.Name)
	}
	preCommit, _ := scriptFor(dir, "pre-commit")
	script := read(preCommit) + "\n" + read(filepath.Join(dir, "pre-commit"))
	framework := strings.Contains(script, "hook-impl")
	switch stale := staleHooks(dir); {
	case stale != nil:
		s.broken("handrail install", "git's hooks in %s have old or changed lines of ours: %s", s.show(dir), strings.Join(stale, ", "))
	case unwired == nil:
		fine("git's hooks are wired in %s", s.show(dir))
	case scope != "" && len(unwiredHooks(s.defaultHooksDir())) == 0:
		s.broken("handrail install, or: git config --"+scope+" --unset core.hooksPath",
			"our hooks in %s are silenced by core.hooksPath, which is %s", s.show(s.defaultHooksDir()), s.show(dir))
	case !shared && framework && strings.Contains(read(s.repo.Path(precommit.FileName)), "handoff-guard"):
		fine("the pre-commit framework runs our hooks, with no ledger")
	default:
		s.broken("handrail install, or add the lines that it prints", "git's hooks in %s do not call us: %s", s.show(dir), strings.Join(unwired, ", "))
	}
	if silenced := s.silencedBy(dir); scope != "" && len(silenced) > 0 {
		s.broken("handrail install --hooks-path "+s.show(dir)+", or move them there",
			"core.hooksPath silences these hooks in %s: %s", s.show(s.defaultHooksDir()), strings.Join(silenced, ", "))
	}
	if hookfile.Forward("pre-commit").In(script) {
		script += read(filepath.Join(s.defaultHooksDir(), "pre-commit"))
	}
	for _, runner := range [][2]string{
		{"hook-impl", "pre-commit or prek"}, {"pre-commit run", "pre-commit"}, {"prek run", "prek"}, {"lefthook", "lefthook"}, {"lint-staged", "lint-staged"},
	} {
		if shared && hookfile.Runs(script, runner[0]) && !hookfile.Runs(script, "--no-stash") {
			s.broken("take it out of the pre-commit hook, or give each agent a worktree of its own",
				"%s stashes unstaged work at each commit, which can lose the edits of an agent in this checkout", runner[1])
		}
	}
	return nil
}
