package handoff

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/text"
)

// Update is new text for a handoff.
type Update struct {
	Text            []byte
	Prepend, NoPush bool
	// Digest is the SHA-256 of the handoff that the writer read, in lower case.
	Digest, Subject string
	// Allow is the caller's HANDRAIL_ALLOW, for the repository's hooks.
	Allow string
}

// Write writes, commits and publishes the handoff. Once it is written, its new
// digest is returned, even with an error.
func (l *Lane) Write(ctx context.Context, u Update) (digest string, err error) {
	release, err := l.lock.Borrow(lockPatience)
	if err != nil {
		return "", err
	}
	defer release()
	if err := l.prepare(ctx); err != nil {
		return "", err
	}
	tip, obstacle := l.catchUp(ctx)
	debug.Log("lane caught up", "lane", l.Name, "tip", tip, "obstacle", obstacle)
	if errors.Is(obstacle, ErrOvertaken) {
		return "", &Error{Problem: DigestMoved, Cause: obstacle}
	}
	if err := l.save(ctx, u, tip); err != nil {
		return "", err
	}
	if err = l.commit(ctx, u.Subject, u.Allow); err == nil && !u.NoPush && l.Target.Remote != "" {
		err = l.publish(ctx, tip, obstacle)
	}
	content, readErr := files.Read(l.File()) // a hook may have changed it
	debug.Dropped("reading the handoff back", readErr)
	return digestOf(content), err
}

func digestOf(content []byte) string { return fmt.Sprintf("%x", sha256.Sum256(content)) }

func (l *Lane) save(ctx context.Context, u Update, tip string) error {
	old, err := files.ReadOptional(l.File())
	if err != nil {
		return err
	} else if digest := digestOf(old); digest != u.Digest {
		return &Error{Problem: DigestMoved, Digest: digest}
	}
	next := u.Text
	if u.Prepend {
		var repeated bool
		// A call that is made again after a refusal must not add its block twice.
		if next, repeated = prepend(u.Text, old); repeated && l.differsFrom(ctx, tip) {
			next = old
		}
	}
	if len(next) > files.Limit {
		return files.TooLarge("the handoff", files.Limit)
	}
	if err = l.replace(old, next); errors.Is(err, files.ErrChanged) {
		return &Error{Problem: DigestMoved, Cause: err}
	}
	return err
}

// prepend puts block, a rule and a blank line above a handoff's old text. It
// also reports whether old already starts that way.
func prepend(block, old []byte) (next []byte, repeated bool) {
	head := string(text.Decode(block))
	rest, marked := strings.CutPrefix(string(old), text.BOM)
	end := "\n"
	if strings.Contains(head+rest, "\r\n") {
		end = "\r\n"
	}
	if !strings.HasSuffix(head, "\n") {
		head += end
	}
	head += "---" + end + end
	if repeated = strings.HasPrefix(rest, head); marked {
		head = text.BOM + head
	}
	return []byte(head + rest), repeated
}

func (l *Lane) commit(ctx context.Context, subject, allow string) error {
	staged, err := l.Repo.Staged(ctx)
	if err != nil {
		return err
	}
	var others []string
	for _, c := range staged {
		if c.Path != l.Path {
			others = append(others, c.Path)
		}
	}
	if others != nil {
		return &Error{Problem: OthersStaged, Paths: others}
	} else if !l.differsFrom(ctx, "HEAD") {
		return nil
	}
	// The rule just applied is stricter than that of our own hook.
	repo := l.Repo.WithEnv("HANDRAIL_ALLOW=foreign," + allow)
	if err := repo.CommitPath(ctx, l.Path, subject+"\n\nLane: "+l.Name+"\n"); err != nil {
		return &Error{Problem: NotCommitted, Cause: err}
	}
	return nil
}
