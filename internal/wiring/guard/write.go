package guard

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/handrail/handrail/internal/decision/note"
	"github.com/handrail/handrail/internal/decision/shell"
	"github.com/handrail/handrail/internal/decision/text"
	"github.com/handrail/handrail/internal/edge/files"
	"github.com/handrail/handrail/internal/edge/git"
	"github.com/handrail/handrail/internal/edge/term"
)

const pushTries = 6

// request is what write-handoff was asked to do.
type request struct {
	lane            *lane
	text            []byte
	prepend, noPush bool
	digest, subject string
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (g *guard) readRequest(args []string) (r request, err error) {
	var whole, prepend, subjectFile string
	operands, err := g.Parse(args, func(flags *flag.FlagSet) {
		flags.StringVar(&whole, "whole", "", "")
		flags.StringVar(&prepend, "prepend", "", "")
		flags.StringVar(&r.digest, "expect-digest", "", "")
		flags.StringVar(&r.subject, "subject", "", "")
		flags.StringVar(&subjectFile, "subject-file", "", "")
		flags.BoolVar(&r.noPush, "no-push", false, "")
	})
	r.digest, r.prepend = strings.ToLower(strings.TrimSpace(r.digest)), prepend != ""
	switch {
	case err != nil:
		return r, err
	case (whole == "") == (prepend == ""):
		return r, g.Usage("write-handoff needs either --whole FILE or --prepend FILE")
	case (r.subject == "") == (subjectFile == ""):
		return r, g.Usage("write-handoff needs either --subject TEXT or --subject-file FILE")
	case len(r.digest) != 2*sha256.Size || strings.Trim(r.digest, "0123456789abcdef") != "":
		return r, g.Usage("--expect-digest needs the handoff's SHA-256, 64 hex digits")
	}
	if subjectFile != "" {
		content, err := g.readInput(subjectFile)
		if err != nil {
			return r, err
		}
		r.subject = strings.TrimRight(string(text.Decode(content)), "\r\n")
	}
	if strings.ContainsFunc(r.subject, unicode.IsControl) || strings.TrimSpace(r.subject) == "" {
		return r, g.Usage("the subject must be one line of text, with no control character")
	}
	if r.text, err = g.readInput(whole + prepend); err != nil {
		return r, err
	}
	r.lane, err = g.findLane("write-handoff", operands)
	return r, err
}

// readInput takes a pipe too, and "-" for stdin.
func (g *guard) readInput(name string) (content []byte, err error) {
	input := os.Stdin
	if name != "-" {
		if input, err = os.Open(name); err != nil {
			return nil, g.Usage("%v", err)
		}
		defer input.Close()
	}
	content, err = files.ReadAll(input, name, files.Limit)
	return content, g.refuseIfTooLarge(err)
}

func (g *guard) refuseIfTooLarge(err error) error {
	if errors.Is(err, files.ErrTooLarge) {
		g.Say(term.Bad, "nothing written: %v", err)
		return exitRefused
	}
	return err
}

func (g *guard) writeHandoff(args []string) error {
	r, err := g.readRequest(args)
	if err != nil {
		return err
	}
	l := r.lane
	leave, err := g.enter(l)
	defer leave()
	if err != nil {
		return err
	}
	tip, obstacle := l.catchUp()
	if errors.Is(obstacle, errOvertaken) {
		return g.digestMoved(l, "on "+l.target.String())
	}
	if err := g.write(r, tip); err != nil {
		return err
	}
	defer func() {
		content, _ := files.Read(l.file())
		fmt.Printf("%s\t%s\n", l.file(), digestOf(content))
	}()
	if err := g.commitHandoff(l, r.subject); err != nil || r.noPush || l.target.Remote == "" {
		return err
	}
	return g.publish(l, tip, obstacle)
}

func (g *guard) digestMoved(l *lane, where string) error {
	g.Say(term.Bad, "nothing written: the handoff has changed %s since its digest was taken", where)
	g.Hint("read it again, and call with its new digest: %s", shell.Join("handoff-guard", "handoff-path", "--create", "--", l.name))
	return exitDigestMoved
}

func (g *guard) write(r request, tip string) error {
	l := r.lane
	old, err := files.ReadOptional(l.file())
	if err != nil {
		return g.refuseIfTooLarge(err)
	} else if digestOf(old) != r.digest {
		return g.digestMoved(l, "(it is now "+digestOf(old)+")")
	}
	next := r.text
	if r.prepend {
		var repeated bool
		// A call that is made again after a refusal must not add its block twice.
		if next, repeated = note.Prepend(r.text, old); repeated && l.differsFrom(tip) {
			next = old
		}
	}
	if len(next) > files.Limit {
		return g.refuseIfTooLarge(files.TooLarge("the handoff", files.Limit))
	}
	if err = l.replace(old, next); errors.Is(err, files.ErrChanged) {
		return g.digestMoved(l, "just now,")
	}
	return err
}

// differsFrom reports whether the file is not as commit has it; "" is HEAD.
func (l *lane) differsFrom(commit string) bool {
	differing, err := l.repo.Differing(map[string]string{l.rel: l.blobIn(commit)})
	return err != nil || differing[l.rel]
}

func (g *guard) commitHandoff(l *lane, subject string) error {
	const again = "then call again with the digest that was printed"
	staged, err := l.repo.Staged()
	if err != nil {
		return err
	}
	if staged = slices.DeleteFunc(staged, func(c git.Change) bool { return c.Path == l.rel }); len(staged) > 0 {
		g.Say(term.Bad, "written, but not committed: %s in %s", text.Count(len(staged), "other staged file"), l.repo.Top)
		for _, c := range staged {
			g.Item(c.Path)
		}
		g.Hint("have them committed or unstaged, %s", again)
		return exitRefused
	}
	if !l.differsFrom("HEAD") {
		return nil
	}
	// The rule just applied is stricter than that of our own hook.
	repo := l.repo.WithEnv("HANDRAIL_ALLOW=foreign," + os.Getenv("HANDRAIL_ALLOW"))
	if err := repo.CommitPath(l.rel, subject+"\n\nLane: "+l.name+"\n"); err != nil {
		g.Say(term.Bad, "written, but not committed: %v", err)
		g.Hint("mend that, %s", again)
		return exitRefused
	}
	return nil
}

// publish pushes HEAD, replaying it for as long as origin moves and its handoff does not.
func (g *guard) publish(l *lane, tip string, obstacle error) error {
	for try := 1; obstacle == nil; try++ {
		commits, err := l.unpublished(tip)
		if obstacle = err; err != nil {
			break
		} else if len(commits) == 0 {
			return nil
		}
		head := commits[len(commits)-1].ID
		refused := l.repo.Push(l.target, head)
		if refused == nil {
			return g.confirm(l, head)
		}
		if try < pushTries {
			time.Sleep(rand.N(time.Duration(try) * 50 * time.Millisecond)) // lets racing lanes fall out of step
		}
		before := tip
		if tip, obstacle = l.catchUp(); obstacle == nil && (tip == before || try == pushTries) {
			obstacle = refused
		}
	}
	head := "HEAD"
	if own, _ := l.repo.Touching(l.rel, "-1", head); len(own) > 0 {
		head = own[0].ID
	}
	g.Say(term.Bad, "committed as %s, but not pushed: %v", head, obstacle)
	switch {
	case errors.Is(obstacle, errOvertaken):
		g.Hint("to see your text: %s", l.git("show", head+":"+l.rel))
		g.Hint("take theirs, which keeps your commit, then write again: %s", shell.Join("handoff-guard", "handoff-path", "--create", "--", l.name))
	case errors.Is(obstacle, errOtherCommits):
		g.hintOtherCommits(l)
	default:
		g.Hint("once that is mended, the next write-handoff publishes this commit too; to look: %s", l.git("status"))
	}
	return exitNotPushed
}

func (g *guard) hintOtherCommits(l *lane) {
	g.Hint("if they may be published, do that yourself: %s && %s",
		l.git("pull", "--no-rebase", "--no-edit", l.target.Remote, l.target.Branch), l.git("push", l.target.Remote, "HEAD:"+l.target.Branch))
}

func (g *guard) confirm(l *lane, commit string) error {
	tip, err := l.repo.Fetch(l.target)
	arrived := tip == commit
	if err == nil && tip != "" && !arrived {
		arrived, err = l.repo.Contains(tip, commit)
	}
	if arrived {
		return nil
	}
	g.Say(term.Bad, "pushed %s, but could not confirm it: %v", commit, cmp.Or(err, fmt.Errorf("%s does not show it", l.target)))
	return exitUnconfirmed
}
