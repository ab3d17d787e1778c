package guard

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"github.com/handrail/handrail/internal/cli"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/lock"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/state"
	"github.com/handrail/handrail/internal/term"
)

const (
	exitUnconfirmed = cli.Exit(3)
	exitNotPushed   = cli.Exit(6)
	exitDigestMoved = cli.Exit(7)

	lockPatience = 30 * time.Second
)

// lane is where one line of work keeps its handoff: in the shared checkout, or in a clone of its own.
type lane struct {
	name string
	repo *git.Repo
	// rel is the handoff's path in repo.
	rel string
	// url is set if repo is the lane's own clone.
	url    string
	target git.Target
}

func (l *lane) file() string { return l.repo.Path(l.rel) }

func onePathElement(name string) bool {
	return filepath.IsLocal(name) && name != "." && !strings.EqualFold(name, ".git") && !strings.ContainsAny(name, `/\`) &&
		!strings.ContainsFunc(name, unicode.IsControl) && strings.TrimSpace(name) == name
}

func (g *guard) findLane(verb string, operands []string) (*lane, error) {
	if len(operands) != 1 {
		return nil, g.Usage("%s needs one lane", verb)
	} else if !onePathElement(operands[0]) {
		return nil, g.Usage("the lane %q is not one path element", operands[0])
	}
	if err := g.open(); err != nil {
		return nil, err
	}
	s, err := g.settings()
	l := &lane{name: operands[0], repo: g.repo.WithIndex(""), url: s.Handoff.Repo}
	l.rel = path.Clean(strings.ReplaceAll(s.Handoff.Path, "{lane}", l.name))
	if l.url != "" {
		l.repo = git.Open(state.InGit(g.repo.CommonDir()).Sub("lanes").Sub(state.Key(l.url)[:8]).File(l.name))
	}
	return l, err
}

// enter locks the lane's repository, cloning it if need be, and refuses one that cannot take a commit.
func (g *guard) enter(l *lane) (leave func(), err error) {
	name := "write-handoff"
	if l.url != "" {
		name += "/" + l.name
	}
	if leave, err = lock.New(g.repo.CommonDir(), name, g.ledger.Me).Borrow(lockPatience); err != nil {
		return leave, g.refuseIfHeld(err)
	}
	if l.url != "" {
		if err := g.clone(l); err != nil {
			return leave, err
		}
	}
	op, err := l.repo.Operation(context.TODO())
	if err != nil {
		return leave, err
	}
	branch, err := l.repo.Branch(context.TODO())
	switch {
	case err != nil:
		return leave, err
	case op.Verb != "":
		g.Say(term.Bad, "nothing written: a git %s is in progress in %s", op.Verb, l.repo.Top)
		g.Hint("finish it, then call again")
		return leave, exitRefused
	case branch == "":
		g.Say(term.Bad, "nothing written: HEAD is detached in %s", l.repo.Top)
		g.Hint("switch to a branch, then call again")
		return leave, exitRefused
	}
	l.target, err = l.repo.Target(context.TODO(), branch)
	return leave, err
}

// clone makes the lane's clone appear whole or not at all.
func (g *guard) clone(l *lane) error {
	identity, err := g.repo.Identity(context.TODO())
	if l.repo = l.repo.WithEnv(identity...); err != nil || files.Exists(l.repo.Dir) {
		return err
	}
	dir, cleanUp, err := state.TempDir(g.repo.CommonDir())
	if err != nil {
		return err
	}
	defer cleanUp()
	unfinished := filepath.Join(dir, "clone")
	if err := g.repo.WithIndex("").WithEnv(identity...).Clone(context.TODO(), l.url, unfinished); err != nil {
		g.Say(term.Bad, "nothing written: cannot clone handoff.repo: %v", err)
		return exitNotPushed
	}
	if err := os.MkdirAll(filepath.Dir(l.repo.Top), 0o777); err != nil {
		return err
	}
	return os.Rename(unfinished, l.repo.Top)
}

func (g *guard) handoffPath(args []string) error {
	var create bool
	operands, err := g.Parse(args, func(flags *flag.FlagSet) { flags.BoolVar(&create, "create", false, "") })
	if err != nil {
		return err
	}
	l, err := g.findLane("handoff-path", operands)
	if err == nil && create {
		err = g.create(l)
	}
	if err == nil {
		fmt.Println(term.Path(l.file()))
	}
	return err
}

// create brings the lane up to date. Being out of date is only a warning: the
// handoff can still be written, and write-handoff will not publish it over a newer one.
func (g *guard) create(l *lane) error {
	leave, err := g.enter(l)
	defer leave()
	if err != nil {
		return err
	}
	tip, err := l.catchUp()
	if errors.Is(err, errOvertaken) {
		var kept string
		if kept, err = l.yield(tip); err == nil {
			g.Say(term.Caution, "%s has a newer handoff; your unpublished one is kept: %s", l.target, l.git("show", kept+":"+l.rel))
		}
	}
	if err != nil {
		g.Say(term.Caution, "the handoff may not be current: %v", err)
	}
	if errors.Is(err, errOtherCommits) {
		g.hintOtherCommits(l)
	}
	if files.Exists(l.file()) {
		return nil
	}
	return l.replace(nil, nil)
}

func (l *lane) replace(old, next []byte) error {
	if err := os.MkdirAll(filepath.Dir(l.file()), 0o777); err != nil {
		return err
	}
	return files.Replace(l.file(), old, next, state.Scratch(l.repo.Dir))
}

// git is a command for the lane's repository that can be pasted anywhere.
func (l *lane) git(args ...string) string {
	return shell.Join(append([]string{"git", "-C", l.repo.Top}, args...)...)
}
