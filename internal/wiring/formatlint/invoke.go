package formatlint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/handrail/handrail/internal/decision/findings"
	"github.com/handrail/handrail/internal/diff"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/proc"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool"
)

// refusal is a tool that ran to its end and said no.
type refusal proc.Result

func (e refusal) Error() string {
	if complaint := text.Gist(cmp.Or(e.Stderr, e.Stdout)); complaint != "" {
		return fmt.Sprintf("failed (%s): %s", e.State, complaint)
	}
	return fmt.Sprintf("failed (%s)", e.State)
}

var errNotUTF8 = errors.New("was not run: the file is not UTF-8")

// invoke runs a tool within the time limit. Any exit code but 0 and codes is an error.
func (r *run) invoke(ctx context.Context, t *tree, job *tool.Job, args []string, stdin string, codes []int) (proc.Result, error) {
	start, limit, key := time.Now(), t.settings.Limits.ToolTime, "tool_time"
	if r.event != nil {
		start, limit, key = r.started, t.settings.Limits.EventTime, "event_time"
	}
	ctx, cancel := context.WithDeadlineCause(ctx, start.Add(limit.Duration),
		fmt.Errorf("timed out after %s (limits.%s)", limit, key))
	defer cancel()
	result, err := proc.Run(ctx, proc.Command{
		Path: job.Program, Args: args, Dir: job.Dir, Stdin: stdin,
		Env: append([]string{"NO_COLOR=1", "PYTHONUTF8=1"}, job.Env...),
	})
	if err == nil && result.Code != 0 && !slices.Contains(codes, result.Code) {
		err = refusal(result)
	}
	return result, err
}

// format returns what the formatter makes of content, with the byte-order mark
// and line ends that content has. It distrusts the answer.
func (r *run) format(job *tool.Job, f *file, content string) (string, error) {
	if !utf8.ValidString(content) {
		return "", errNotUTF8
	}
	body, marked := strings.CutPrefix(content, text.BOM)
	input := body
	keepEnds := strings.Contains(body, "\r\n") && (job.SetsLineEnds == nil || !job.SetsLineEnds(f.path))
	if keepEnds {
		input = text.LF(body)
	}
	result, err := r.invoke(context.Background(), f.tree, job, job.ArgsFor(f.path), input, nil)
	output := strings.TrimPrefix(result.Stdout, text.BOM)
	switch {
	case err != nil:
		return "", err
	case output == input, strings.TrimSpace(input+output) == "":
		return content, nil
	case strings.TrimSpace(output) == "":
		return "", errors.New("printed nothing")
	case !utf8.ValidString(output) || !text.Resembles(input, output):
		return "", fmt.Errorf("printed something other than the formatted file: %s", text.Clip(text.Gist(output), 80))
	case job.Command.Garbles && !slices.Equal(nonASCII(input), nonASCII(output)):
		return "", errors.New("altered characters that are not ASCII; try a newer version")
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

// lint returns the findings for content, as if it were in the file.
func (r *run) lint(ctx context.Context, job *tool.Job, f *file, content string) ([]findings.Finding, error) {
	found, err := r.findingsOf(ctx, f.tree, job, job.ArgsFor(f.path), content)
	for i := range found {
		found[i].Path = f.path
	}
	if job.Waives != nil {
		found = slices.DeleteFunc(found, func(one findings.Finding) bool { return job.Waives(f.path, one.Rule) })
	}
	return found, err
}

func (r *run) findingsOf(ctx context.Context, t *tree, job *tool.Job, args []string, stdin string) ([]findings.Finding, error) {
	result, err := r.invoke(ctx, t, job, args, stdin, job.Command.Codes)
	if err != nil {
		return nil, err
	}
	found, err := job.Command.Parse(tool.Output{Stdout: result.Stdout, Stderr: result.Stderr, Code: result.Code})
	switch {
	case result.Code != 0 && len(found) == 0:
		return nil, refusal(result)
	case err != nil:
		return nil, fmt.Errorf("printed a report that cannot be read: %s", text.Gist(result.Stdout))
	}
	for i := range found {
		f := &found[i]
		f.Tool, f.Message, f.Line, f.Column = job.Tool.Name, text.Gist(f.Message), max(f.Line, 1), max(f.Column, 1)
		if f.Path != "" {
			f.Path = files.From(job.Dir, f.Path)
		}
	}
	return found, nil
}
