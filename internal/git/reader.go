package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"sync"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/parallel"
	"github.com/handrail/handrail/internal/proc"
)

// Reader reads any number of blobs through one git process, which starts at the first.
type Reader struct {
	repo *Repo

	mu       sync.Mutex
	requests *os.File
	answers  *bufio.Reader
	// end is an object name that nothing has. git's word on it ends each
	// answer, since the size that git gives is the one before any filter.
	end  string
	wait func()
	err  error
}

// NewReader returns a Reader that must be closed.
func (r *Repo) NewReader() *Reader { return &Reader{repo: r} }

func (b *Reader) start(ctx context.Context) error {
	in, requests, err := os.Pipe()
	if err != nil {
		return err
	}
	answers, out, err := os.Pipe()
	if err != nil {
		return err
	}
	b.requests, b.answers, b.end = requests, bufio.NewReader(answers), fmt.Sprintf("end-%x", rand.Uint64())
	b.wait = parallel.Start(func() {
		_, b.err = b.repo.exec(ctx, proc.Command{Args: []string{"cat-file", "--batch=%(objecttype)", "--filters", "-z"}, In: in, Out: out})
		in.Close()
		out.Close()
	})
	return nil
}

// Read returns a blob as it would be checked out at path.
func (b *Reader) Read(ctx context.Context, blob, path string) (string, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.wait == nil {
		if err := b.start(ctx); err != nil {
			return "", err
		}
	}
	_, err := fmt.Fprintf(b.requests, "%s %s\x00%s\x00", blob, path, b.end)
	end, answer, tooLarge := []byte(b.end+" missing\n"), []byte(nil), false
	for err == nil && !bytes.HasSuffix(answer, end) {
		if len(answer) > proc.OutputLimit {
			answer, tooLarge = answer[:0], true
		}
		var line []byte
		line, err = b.answers.ReadBytes('\n')
		answer = append(answer, line...)
	}
	content, isBlob := bytes.CutPrefix(answer, []byte("blob\n"))
	switch {
	case err != nil:
		b.wait()
		return "", cmp.Or(b.err, io.ErrUnexpectedEOF)
	case tooLarge:
		return "", files.TooLarge(path, proc.OutputLimit)
	case !isBlob:
		return "", fmt.Errorf("git has no blob %s for %s", blob, path)
	}
	return string(content[:len(content)-len(end)-1]), nil
}

// Close ends the process, if there is one.
func (b *Reader) Close() {
	if b.wait != nil {
		b.requests.Close()
		b.wait()
	}
}
