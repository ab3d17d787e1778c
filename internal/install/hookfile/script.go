package hookfile

import (
	"errors"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/text"
)

// mark ends each line that we put in a git hook.
const mark = " # handrail"

const forwarding = "hook=$(git rev-parse --git-common-dir)/hooks/"

const shebang = "#!/bin/sh\n"

const (
	ifInstalled = "if command -v handoff-guard >/dev/null && command -v format-and-lint >/dev/null; then "
	orSaySo     = "; else echo '" + Missing + "' >&2; fi" + mark
	preCommit   = ifInstalled + "handoff-guard check && format-and-lint --staged || exit" + orSaySo

	// yielding runs the rest of its script between the guard and our verdict: in a subshell, as that may end in exec
	// or exit, and outside any && list, which would switch sh -e off. The variable makes this line idle meanwhile, here
	// but in no other repository. Recording an unchanged index restores the hooks that the runner has just rewritten.
	yielding = `if [ "${` + turn + `-}" = "$PWD" ]; then :; el` + ifInstalled + `handoff-guard check || exit; (export ` + turn + `="$PWD"; . "$0"); ` +
		`code=$?; handoff-guard record 0 0; [ "$code" = 0 ] || exit "$code"; exec format-and-lint --staged` + orSaySo
	turn = "HANDRAIL_RUNNERS_TURN"
)

// GitHook is the line that one of git's hooks needs.
type GitHook struct {
	Name, Line string
	// calls are the words by which the user's own wording of the line is known.
	calls []string
}

// GitHooks are ours. None reads stdin, so a hook's own lines still can.
var GitHooks = []GitHook{
	{"pre-commit", preCommit, []string{"handoff-guard", "format-and-lint"}},
	{"prepare-commit-msg", `! command -v handoff-guard >/dev/null || handoff-guard check "$@" || exit` + mark, []string{"handoff-guard check"}},
	{"post-index-change", `! command -v handoff-guard >/dev/null || handoff-guard record "$@"` + mark, []string{"handoff-guard record"}},
	{"pre-rebase", `! command -v handoff-guard >/dev/null || handoff-guard record "$@"` + mark, []string{"handoff-guard record"}},
}

// NewWorktree wires a worktree that git has just added, if that lacks the directory which core.hooksPath names.
var NewWorktree = GitHook{
	"post-checkout", `! command -v handrail >/dev/null || [ -d "$(git rev-parse --git-path hooks)" ] || handrail install git >/dev/null 2>&1 || :` + mark,
	[]string{"handrail install"},
}

// LineFor returns our line for the git hook of that name, or "" if we do not use it.
func LineFor(name string) string {
	if name == NewWorktree.Name {
		return NewWorktree.Line
	}
	if at := slices.IndexFunc(GitHooks, func(h GitHook) bool { return h.Name == name }); at >= 0 {
		return GitHooks[at].Line
	}
	return ""
}

// Forward is the line that runs the hook of that name in the git directory,
// which setting core.hooksPath would silence.
func Forward(name string) GitHook {
	line := forwarding + name + `; [ ! -x "$hook" ] || "$hook" "$@" || exit` + mark
	return GitHook{name, line, []string{forwarding + name}}
}

// In reports whether a script does this hook's job, by our line or the user's own.
func (h GitHook) In(content string) bool {
	return !slices.ContainsFunc(h.calls, func(words string) bool { return !Runs(content, words) })
}

// Runs reports whether a script has the words outside its comment lines.
func Runs(content, words string) bool {
	return slices.ContainsFunc(text.Lines(content), func(line string) bool {
		return strings.Contains(line, words) && isCommand(line)
	})
}

// AddToScript puts the line ahead of a shell script's own, which may end in
// exec or exit. The script keeps its name and place, which many depend on.
// Lines of ours that it has already are renewed.
func AddToScript(content string, hook GitHook) (string, error) {
	line := hook.Line
	if content == "" {
		return shebang + line + "\n", nil
	}
	if content = RenewScript(content, hook.Name); hook.In(content) {
		return content, nil
	}
	if text.Binary(content) || !slices.Contains([]string{"", "sh", "bash", "dash", "zsh", "ksh"}, text.Interpreter(content)) {
		return "", errors.New("it is not a shell script")
	}
	lines, at := text.Lines(content), 0
	for at < len(lines) && strings.HasSuffix(lines[at], "\n") && (at == 0 && strings.HasPrefix(lines[0], "#!") || isOurLine(lines[at])) {
		at++
	}
	return strings.Join(slices.Insert(lines, at, line+"\n"), ""), nil
}

// RemoveFromScript returns the script without our lines, or "" if nothing else is in it.
func RemoveFromScript(content string) string {
	rest := strings.Join(slices.DeleteFunc(text.Lines(content), isOurLine), "")
	if rest != content && text.LF(rest) == shebang {
		return ""
	}
	return rest
}

// RenewScript returns the git hook of that name with each line of ours as we write it
// now, where it stands. A second copy goes, as does a line that we no longer write there.
func RenewScript(content, name string) string {
	own, forward := LineFor(name), Forward(name).Line
	if own == preCommit && Yields(content) {
		own = yielding
	}
	lines := text.Lines(content)
	for i, line := range lines {
		if !isOurLine(line) {
			continue
		}
		unplaced := &own
		if strings.Contains(line, forwarding) {
			unplaced = &forward
		}
		if lines[i] = ""; *unplaced != "" {
			lines[i], *unplaced = strings.Replace(line, strings.TrimSpace(line), *unplaced, 1), ""
		}
	}
	return strings.Join(lines, "")
}

// Yield has our pre-commit line give the rest of the script its turn before we judge.
// One that the user has moved below other commands stays as it is, since those would run twice.
func Yield(content string) string {
	before, after, found := strings.Cut(content, preCommit)
	if !found || slices.ContainsFunc(text.Lines(before), isCommand) {
		return content
	}
	return before + yielding + after
}

// Yields reports whether the script has such a line.
func Yields(content string) bool {
	return slices.ContainsFunc(text.Lines(content), func(line string) bool { return isOurLine(line) && strings.Contains(line, turn) })
}

func isCommand(line string) bool {
	line = strings.TrimSpace(line)
	return line != "" && line[0] != '#'
}

// isOurLine goes by the mark, on a line that forwards or names a program of ours.
func isOurLine(line string) bool {
	code, marked := strings.CutSuffix(strings.TrimSpace(line), mark)
	return marked && slices.ContainsFunc([]string{forwarding, "handrail", "handoff-guard", "format-and-lint"}, func(words string) bool {
		return strings.Contains(code, words)
	})
}
