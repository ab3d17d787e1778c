package guard

import (
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"unicode"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/term"
	"github.com/handrail/handrail/internal/text"
)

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
