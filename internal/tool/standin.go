package tool

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/report"
)

// lintText gives content to the linter: on stdin or, if it NeedsName, as a file at path.
func (j *Job) lintText(ctx context.Context, path, content string) ([]report.Finding, error) {
	if !j.Command.NeedsName {
		return j.lint(ctx, j.ArgsFor(path), content)
	}
	rel, below := files.Below(j.Dir, path)
	if !below {
		return nil, j.errorf("runs in %s, and the file is not there", j.Dir)
	}
	moved := *j
	if onDisk, err := files.Read(path); err != nil || string(onDisk) != content {
		scratch, err := os.MkdirTemp("", "handrail-")
		if err == nil {
			defer func() { debug.Dropped("removing a stand-in", os.RemoveAll(scratch)) }()
			err = standIn(scratch, j.Dir, rel, content)
		}
		if err != nil {
			return nil, j.errorf("could not be given a copy of the file: %w", err)
		}
		moved.Dir = scratch
	}
	return moved.lint(ctx, j.ArgsFor(rel), "")
}

// standIn makes the empty directory scratch look like dir, except that the file at rel has content.
// All else is linked, so that configs, ignore lists and what they refer to are where a tool looks.
func standIn(scratch, dir, rel, content string) error {
	own, rest, deeper := strings.Cut(rel, "/")
	for _, name := range namesIn(dir) {
		if name == own {
			continue
		}
		if err := os.Symlink(filepath.Join(dir, name), filepath.Join(scratch, name)); err != nil {
			return fmt.Errorf("linking its neighbours: %w", err)
		}
	}
	next := filepath.Join(scratch, own)
	if deeper {
		if err := os.Mkdir(next, 0o700); err != nil {
			return err
		}
		return standIn(next, filepath.Join(dir, own), rest, content)
	}
	// Where names ignore letter case, next may be one of the links: never write through it.
	file, err := os.OpenFile(next, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
