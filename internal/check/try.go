package check

import (
	"context"
	"errors"
	"fmt"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/git"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// ErrUnfitFile is wrapped by Try's error where the file is at fault, and not the tool.
var ErrUnfitFile = errors.New("it cannot read the file")

// Try runs a job on a file as a hook would, writes nothing, and returns what
// kept it from a verdict. Findings are a verdict.
func Try(ctx context.Context, repo *git.Repo, job *tool.Job, path string) error {
	if job.Command.OnDisk && job.Command.Stdin == nil {
		found, err := withBuildDir(ctx, repo, *job).LintFiles(ctx, []string{path})
		for _, f := range found {
			if f.Fatal && f.Path == "" {
				return report.BrokenBuild.Skip(job.Tool.Name, f.Message)
			}
		}
		return err
	}
	run := func(content string) (err error) {
		if job.Formats() {
			_, err = job.Format(ctx, path, content)
		} else {
			_, err = job.Lint(ctx, path, content)
		}
		return err
	}
	content, err := files.Read(path)
	if err != nil || text.Binary(string(content)) {
		return ErrUnfitFile
	}
	if err = run(string(content)); tool.Rejected(err) && run("") == nil {
		return fmt.Errorf("%w: %w", ErrUnfitFile, err)
	}
	return err
}
