package tool

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/report"
	"github.com/handrail/handrail/internal/text"
)

// rejection is a text that a tool will not take.
type rejection struct{ error }

// Rejected tells a tool that ran to its end and said no from one that broke down.
func Rejected(err error) bool { return errors.As(err, &rejection{}) }

func (j *Job) errorf(format string, args ...any) error {
	return fmt.Errorf("%s "+format, append([]any{j.Tool.Name}, args...)...)
}

func (j *Job) failed(result proc.Result) error {
	// Node looks for what a config imports beside that config, wherever the tool came from.
	lacks := func(words string) bool { return strings.Contains(result.Stderr+result.Stdout, words) }
	if j.borrowed && slices.ContainsFunc([]string{"Cannot find package", "Cannot find module", "Could not find", "couldn't find the"}, lacks) {
		return report.Obstacle.Skip(j.Tool.Name, "its config needs packages that only the main checkout has; install them in this worktree")
	}
	err := j.errorf("%s", strings.TrimSuffix("failed ("+result.State+"): "+text.Gist(withoutTraceback(cmp.Or(result.Stderr, result.Stdout))), ": "))
	if result.Code > 0 {
		return rejection{err}
	}
	return err
}

// orObstacle keeps a failure from blocking anyone if it may come of our reading of a command, or of what only CI
// installs. That is so if the tool rejects an empty file too. A hook's failure stands, as it would in its framework.
func (j *Job) orObstacle(err error, onEmptyFile func() error) error {
	if !Rejected(err) || !j.byCommand || j.Use.Hook != nil || !Rejected(onEmptyFile()) {
		return err
	}
	return report.Obstacle.Skip(j.Tool.Name, fmt.Sprintf("it does not work here as %s runs it (%s): %v", j.Use.Source, j.Use, err))
}

// withoutTraceback keeps the last line of Python's, which has the cause.
func withoutTraceback(output string) string {
	if output = strings.TrimSpace(output); strings.HasPrefix(output, "Traceback (most recent call last):") {
		return output[strings.LastIndex(output, "\n")+1:]
	}
	return output
}

// offline keeps whatever starts a tool from fetching it, or news of it.
var offline = []string{
	"RUSTUP_AUTO_INSTALL=0", "COREPACK_ENABLE_NETWORK=0", "YARN_ENABLE_NETWORK=0", "YARN_ENABLE_TELEMETRY=0",
	"MISE_OFFLINE=1", "MISE_AUTO_INSTALL=false", "MISE_NOT_FOUND_AUTO_INSTALL=false", "CHECKPOINT_DISABLE=1",
}

func (c *Copy) command(args []string, dir string, env []string) proc.Command {
	return proc.Command{Path: c.Program, Args: slices.Concat(c.Lead, args), Dir: dir, Env: slices.Concat([]string{"NO_COLOR=1", "PYTHONUTF8=1"}, offline, c.Environ, env)}
}

// run stops at limits.tool_time, unless ctx has a deadline. Any exit code but 0 and codes is an error.
func (j *Job) run(ctx context.Context, args []string, stdin string, codes []int) (proc.Result, error) {
	if _, limited := ctx.Deadline(); !limited {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeoutCause(ctx, j.timeLimit, fmt.Errorf("timed out after %s (limits.tool_time)", j.timeLimit))
		defer cancel()
	}
	command := j.command(args, j.Dir, j.Env)
	command.Stdin = stdin
	result, err := proc.Run(ctx, command)
	if err != nil {
		return result, j.errorf("%w", err)
	} else if result.Code != 0 && !slices.Contains(codes, result.Code) {
		return result, j.failed(result)
	}
	return result, nil
}

// Format returns what the formatter makes of content, as if it were at path,
// with the byte-order mark and line ends that content has. It distrusts the answer.
func (j *Job) Format(ctx context.Context, path, content string) (string, error) {
	if !utf8.ValidString(content) {
		return "", rejection{j.errorf("was not run: the file is not UTF-8")}
	}
	body, marked := strings.CutPrefix(content, text.BOM)
	input := body
	keepEnds := strings.Contains(body, "\r\n") && (j.SetsLineEnds == nil || !j.SetsLineEnds(path))
	if keepEnds {
		input = text.LF(body)
	}
	result, err := j.run(ctx, j.ArgsFor(path), input, nil)
	output := strings.TrimPrefix(result.Stdout, text.BOM)
	switch {
	case err != nil && j.Command.Declines != "" && strings.Contains(result.Stderr, j.Command.Declines):
		return content, nil
	case err != nil:
		return "", j.orObstacle(err, func() error { _, err := j.run(ctx, j.ArgsFor(path), "", nil); return err })
	case output == input, strings.TrimSpace(input+output) == "":
		return content, nil
	case strings.TrimSpace(output) == "":
		return "", j.errorf("printed nothing")
	case !utf8.ValidString(output) || !text.Resembles(input, output):
		return "", j.errorf("printed something other than the formatted file: %s", text.Clip(text.Gist(output), 80))
	case j.Command.Garbles && !slices.Equal(nonASCII(input), nonASCII(output)):
		return "", j.errorf("altered characters that are not ASCII; try a newer version")
	}
	if keepEnds && !strings.Contains(output, "\r\n") {
		output = diff.KeepLineEnds(body, output)
	}
	if marked {
		output = text.BOM + output
	}
	return output, nil
}

// nonASCII lists, sorted, the characters that a change of layout leaves alone.
func nonASCII(content string) []rune {
	kept := slices.DeleteFunc([]rune(content), func(r rune) bool { return r <= unicode.MaxASCII || unicode.IsSpace(r) })
	slices.Sort(kept)
	return kept
}

// Lint returns the findings for content, as if it were at path.
func (j *Job) Lint(ctx context.Context, path, content string) ([]report.Finding, error) {
	found, err := j.lintText(ctx, path, content)
	err = j.orObstacle(err, func() error { _, err := j.lintText(ctx, path, ""); return err })
	for i := range found {
		found[i].Path = path
	}
	return slices.DeleteFunc(found, func(f report.Finding) bool { return j.Waives != nil && j.Waives(path, f.Rule) }), err
}

func (j *Job) lint(ctx context.Context, args []string, stdin string) ([]report.Finding, error) {
	result, err := j.run(ctx, args, stdin, j.Command.Codes)
	if err != nil {
		return nil, err
	}
	return j.read(result)
}

func (j *Job) read(result proc.Result) ([]report.Finding, error) {
	found, err := j.Command.Parse(Output{Stdout: result.Stdout, Stderr: result.Stderr, Code: result.Code})
	switch {
	case result.Code != 0 && len(found) == 0:
		return nil, j.failed(result)
	case err != nil:
		return nil, j.errorf("printed a report that cannot be read: %s", text.Gist(result.Stdout))
	}
	for i := range found {
		f := &found[i]
		f.Tool, f.Message, f.Line, f.Column = j.Tool.Name, text.Gist(f.Message), max(f.Line, 1), max(f.Column, 1)
		f.Advisory = f.Advisory && !j.strict && !j.FailsOnWarnings || j.onlyWarns()
		if f.Path != "" {
			f.Path = files.From(j.Dir, f.Path)
		}
	}
	return found, nil
}
