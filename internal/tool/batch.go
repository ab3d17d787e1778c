package tool

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/report"
)

// CanBatch reports whether a tool that reads stdin may get this file among others, by name.
func (j *Job) CanBatch(f File) bool {
	rel, below := files.Below(j.Dir, f.Path)
	// Some tools read operands as globs, or escape the names they print.
	return j.Command.Batch != nil && !j.NoBatch && !j.Command.OnDisk && f.Info != nil && f.Info.Mode().IsRegular() &&
		below && filepath.Ext(rel) != "" && !strings.ContainsAny(rel, "*?[]{}()!#:\"'\\\n\t")
}

// operands names the files, or their packages, as the command takes them.
func (j *Job) operands(paths []string) (operands []string) {
	for _, path := range paths {
		rel, below := files.Below(j.Dir, path)
		if !below {
			rel, _ = filepath.Rel(j.Dir, path) // both are absolute
		}
		switch {
		case j.Command.Unit != nil:
			operands = append(operands, j.Command.Unit(rel))
		case j.Command.Bare:
			operands = append(operands, rel)
		default:
			operands = append(operands, "./"+rel)
		}
	}
	slices.Sort(operands)
	return slices.Compact(operands)
}

// Clean picks, among files on disk, those that the formatter surely would not change.
func (j *Job) Clean(ctx context.Context, paths []string) (map[string]bool, error) {
	clean := map[string]bool{}
	for _, operands := range proc.Batches(j.operands(paths)) {
		unchanged, err := j.unchanged(ctx, operands)
		if err != nil {
			return clean, err
		}
		for _, operand := range unchanged {
			clean[files.From(j.Dir, operand)] = true
		}
	}
	return clean, nil
}

func (j *Job) unchanged(ctx context.Context, operands []string) ([]string, error) {
	result, err := j.run(ctx, j.BatchArgs(operands), "", j.Command.Codes)
	said := filepath.ToSlash(result.Stdout + result.Stderr)
	rest := slices.DeleteFunc(slices.Clone(operands), func(operand string) bool { return strings.Contains(said, strings.TrimPrefix(operand, "./")) })
	switch {
	case len(rest) == 0, result.Code != 0 && len(rest) == len(operands):
		return nil, err
	case Rejected(err):
		// It may have stopped at the file that it names.
		return j.unchanged(ctx, rest)
	}
	return rest, err
}

// LintFiles returns the findings for files on disk, and for whatever else the linter looks at with them.
func (j *Job) LintFiles(ctx context.Context, paths []string) (found []report.Finding, err error) {
	for _, operands := range proc.Batches(j.operands(paths)) {
		operands = slices.DeleteFunc(operands, func(operand string) bool { return operand == "" })
		more, err := j.lint(ctx, j.BatchArgs(operands), "")
		for _, again := range j.hiddenBy(more, operands) {
			if err == nil {
				var own []report.Finding
				own, err = j.lint(ctx, j.BatchArgs(again), "")
				more = append(more, own...)
			}
		}
		if err != nil && j.Command.OnDisk {
			return nil, j.orObstacle(err, func() error { return err })
		} else if err != nil {
			return nil, err
		}
		found = append(found, more...)
	}
	return found, nil
}

// hiddenBy lists the runs to make again, since a package that does not build takes the others' findings down with it.
func (j *Job) hiddenBy(found []report.Finding, operands []string) [][]string {
	if !j.Command.OnDisk || len(operands) < 2 {
		return nil
	}
	var broken []string
	for _, f := range found {
		if f.Path == "" {
			return slices.Collect(slices.Chunk(operands, 1))
		} else if f.Fatal && j.Command.Unit != nil {
			broken = append(broken, f.Path)
		}
	}
	broken = j.operands(broken)
	rest := slices.DeleteFunc(slices.Clone(operands), func(operand string) bool { return slices.Contains(broken, operand) })
	if len(rest) == 0 || len(rest) == len(operands) {
		return nil
	}
	return [][]string{rest}
}
