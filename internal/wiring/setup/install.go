package setup

import (
	"cmp"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/decision/hookfile"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/host"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/term"
)

func (s *setup) install(args []string) error {
	var hooksPath string
	names, err := s.begin(args, func(flags *flag.FlagSet) {
		flags.BoolVar(&s.dryRun, "dry-run", false, "")
		flags.StringVar(&hooksPath, "hooks-path", "", "")
	})
	if err != nil {
		return err
	}
	w := s.newWriter()
	if err := s.wireGit(w, hooksPath); err != nil {
		return err
	}
	hosts := slices.DeleteFunc(hostsByName(), func(h *host.Host) bool {
		return !slices.Contains(names, h.Name) && (len(names) > 0 || !s.inUse(h))
	})
	for _, h := range hosts {
		s.wireHost(w, h)
	}
	if len(hosts)+len(names) == 0 {
		say("found no agent host: none has settings here or a program on PATH. To name one: handrail install claude")
	}
	if w.changes == 0 && s.problems == 0 {
		say("nothing to change: already installed")
	}
	for _, name := range missingBinaries() {
		s.Say(term.Caution, "%s is not on PATH, so the hooks cannot call it; %s", name, installBinaries)
	}
	return nil
}

const installBinaries = "put handrail's four programs in a directory on PATH (go install puts them in $(go env GOPATH)/bin)"

func missingBinaries() []string {
	return slices.DeleteFunc([]string{"handrail", "format-and-lint", "handoff-guard", "deliver-leaf"}, proc.Installed)
}

func onPath(h *host.Host) bool { return proc.Installed(cmp.Or(h.Setup.Program, h.Name)) }

func (s *setup) inUse(h *host.Host) bool {
	return onPath(h) || slices.ContainsFunc(h.Setup.Signs, func(sign string) bool { return files.Exists(s.repo.Path(sign)) })
}

func (s *setup) wireHost(w *writer, h *host.Host) {
	path := s.repo.Path(h.Setup.File)
	changes := w.changes
	err := w.change(path, h, func(old string) (string, error) {
		if home, _ := os.UserHomeDir(); home != "" && files.Real(home) == s.repo.Top {
			return "", errors.New("it would apply to all your projects, as this repository is your home directory")
		}
		return hookfile.AddToHost(h.Setup, old)
	})
	switch {
	case err != nil:
		s.decline("left %s alone: %v", s.show(path), err)
	case !s.trusted(h) || h.Setup.TrustLapses && w.changes > changes:
		say("%s runs no hooks until you trust them: %s", h.Name, h.Setup.Trust)
	case h.Setup.Caveat != "":
		say("%s: %s", h.Name, h.Setup.Caveat)
	}
}

func (s *setup) decline(format string, args ...any) {
	s.problems++
	s.Say(term.Bad, format, args...)
}

// trusted reads the host's own record of what it may run.
func (s *setup) trusted(h *host.Host) bool {
	if h.Setup.Trusted == nil {
		return true
	}
	home, _ := os.UserHomeDir()
	dir := cmp.Or(os.Getenv(h.Setup.HomeVar), filepath.Join(home, "."+h.Name))
	path := filepath.Join(dir, h.Setup.TrustFile)
	trusted, err := h.Setup.Trusted([]byte(read(path)), s.repo.Top)
	if err != nil {
		s.Say(term.Caution, "%s: %v", path, err)
	}
	return trusted
}
