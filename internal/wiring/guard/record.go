package guard

import (
	"context"
	"flag"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/ledger"
	"github.com/handrail/handrail/internal/session"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

func (g *guard) record(args []string) error {
	var strict, root bool
	hookArgs, err := g.Parse(args, func(flags *flag.FlagSet) {
		flags.BoolVar(&strict, "strict", false, "")
		flags.BoolVar(&root, "root", false, "") // pre-rebase gets this in place of an upstream
	})
	if err != nil || cli.Allowed("all") {
		return err
	}
	g.failOpen(strict)
	if root {
		hookArgs = append([]string{"--root"}, hookArgs...)
	}
	callers := session.Gits()
	switch indexChanged := len(hookArgs) == 2 && strings.Trim(hookArgs[0]+hookArgs[1], "01") == ""; {
	case len(hookArgs) == 0:
		return g.recordStdin()
	case !indexChanged:
		return g.recordRebase(hookArgs)
	case len(callers) > 1 && callers[0].Verb == "apply" && callers[1].Stages(): // git add --patch
		return g.recordIndexChange(callers[1])
	case len(callers) > 0:
		return g.recordIndexChange(callers[0])
	}
	return nil
}

func (g *guard) recordRebase(hookArgs []string) error {
	if err := g.open(); err != nil {
		return err
	}
	branch := "HEAD"
	if len(hookArgs) > 1 && hookArgs[1] != "" {
		branch = hookArgs[1]
	}
	from, err := g.repo.Commit(context.TODO(), branch)
	if err != nil {
		return err
	}
	if err := g.ledger.Enter(false); err != nil {
		return err
	}
	return g.ledger.StartRebase(from)
}

// recordIndexChange starts no process unless someone is staging: the hook also
// fires for git status and for other sessions' refreshes.
func (g *guard) recordIndexChange(command shell.Git) error {
	if !command.Stages() && !command.Reverts() && command.Verb != "commit" {
		return nil
	}
	if err := g.open(); err != nil {
		return err
	}
	switch {
	case command.Verb == "commit":
		return g.ledger.Start()
	case !g.repo.OwnIndex():
		return nil
	case command.Reverts():
		return g.endReverted()
	}
	return g.recordStaging(command, os.Getenv("GIT_PREFIX"))
}

func (g *guard) recordStaging(command shell.Git, prefix string) error {
	specs := command.Operands
	if list, fromFile := command.Flags["--pathspec-from-file"]; fromFile {
		content, _ := files.Read(files.From(g.repo.Path(prefix), list))
		if specs = strings.FieldsFunc(text.LF(string(content)), func(r rune) bool { return r == '\n' || r == 0 }); len(specs) == 0 {
			return nil
		}
	}
	changes, err := g.repo.Only(prefix, specs).Staged(context.TODO())
	if err != nil {
		return err
	}
	named := map[string]bool{}
	for _, spec := range specs {
		rel, _ := files.Below(g.repo.Top, files.From(g.repo.Path(prefix), strings.TrimPrefix(spec, ":(literal)")))
		named[path.Clean(rel)] = true
	}
	staged := map[string]ledger.Claim{}
	for _, c := range slices.DeleteFunc(changes, func(c git.Change) bool { return c.Status == 'U' }) {
		claim := ledger.Claim{Session: g.ledger.Me.Key(), Act: ledger.Swept, Base: c.OldBlob, Blob: c.Blob, Time: g.modified(c.Path)}
		if named[c.Path] {
			claim.Act = ledger.Staged
		}
		staged[c.Path] = claim
	}
	if err := g.ledger.Enter(false); err != nil {
		return err
	}
	return g.ledger.Update(slices.Collect(maps.Keys(staged)), func(path string, held []ledger.Claim) []ledger.Claim {
		return ledger.Stage(held, staged[path])
	})
}

// endReverted ends the claims on files that git has put back. It reads only
// the claimed files that have been touched.
func (g *guard) endReverted() error {
	reverted := map[string]string{}
	for _, path := range g.ledger.Paths() {
		modified := g.modified(path)
		for _, c := range g.ledger.Claims(path) {
			if (c.Time != modified || modified == 0) && g.isAt(path, c.Base) {
				reverted[path] = c.Base
			}
		}
	}
	if len(reverted) == 0 {
		return nil
	}
	return g.ledger.Update(slices.Collect(maps.Keys(reverted)), func(path string, held []ledger.Claim) []ledger.Claim {
		return ledger.Revert(held, reverted[path], true)
	})
}

// isAt reports whether the file is the blob, line ends aside; "" is no file.
func (g *guard) isAt(path, blob string) bool {
	content, err := files.Read(g.repo.Path(path))
	if err != nil || blob == "" {
		return blob == "" && files.Absent(err)
	}
	return git.IsBlob(content, blob) || git.IsBlob([]byte(text.LF(string(content))), blob)
}
