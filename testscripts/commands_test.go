package testscripts

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/handrail/handrail/internal/testbed"
)

type testKey struct{}

// programs are the scripts' commands that run as processes of their own.
var programs = map[string]func(){
	// exits CODE COMMAND...: runs the command, which must exit with exactly CODE.
	"exits": func() { expect(os.Args[1], "", os.Args[2:]...) },
	// edited CODE FILE [FLAG...]: runs format-and-lint on an agent's edit of FILE.
	"edited": func() {
		expect(os.Args[1], eventFor("Edit", os.Args[2]), append([]string{"format-and-lint"}, os.Args[3:]...)...)
	},
	// touches TOOL KEY VALUE: runs deliver-leaf on a tool call of $SESSION and $AGENT, and prints what the model gets.
	"touches": func() {
		cwd, _ := os.Getwd()
		event, _ := json.Marshal(map[string]any{"hook_event_name": "PostToolUse", "session_id": cmp.Or(os.Getenv("SESSION"), "one"),
			"agent_id": os.Getenv("AGENT"), "cwd": cwd, "tool_name": os.Args[1], "tool_input": map[string]string{os.Args[2]: os.Args[3]}})
		cmd := exec.Command("deliver-leaf")
		cmd.Stdin, cmd.Stderr = bytes.NewReader(event), os.Stderr
		out, err := cmd.Output()
		var reply struct {
			HookSpecificOutput struct{ AdditionalContext string }
		}
		if err != nil || len(out) > 0 && json.Unmarshal(out, &reply) != nil {
			panic(fmt.Sprint(err, string(out)))
		}
		fmt.Print(reply.HookSpecificOutput.AdditionalContext)
	},
	// snapshot: prints every file and directory here with its mode and digest, git's own records aside.
	"snapshot": func() {
		expect("0", "", "sh", "-c", `list() { find . -path './.git/*' ! -path './.git/hooks*' ! -name config ! -name handrail -prune -o "$@"; }
			list -printf '%p %m\n' | sort; list -type f -exec sha256sum {} + | sort`)
	},
	// event CODE PAYLOAD COMMAND...: gives the command a recorded event.
	"event": func() {
		cwd, _ := os.Getwd()
		expect(os.Args[1], testbed.Payload(os.Args[2], cwd), os.Args[3:]...)
	},
}

// eventFor is an event of $SESSION, by default the session of the recorded events.
func eventFor(tool, file string) string {
	cwd, _ := os.Getwd()
	path, _ := filepath.Abs(file)
	return testbed.Event(tool, cmp.Or(os.Getenv("SESSION"), "8b279fc1-9255-4afa-a8ee-c405ee0f5419"), cmp.Or(os.Getenv("EVENT_CWD"), cwd), path)
}

func expect(code, stdin string, argv ...string) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	if stdin != "" {
		cmd.Stdin = strings.NewReader(stdin)
	}
	if err := cmd.Run(); strconv.Itoa(cmd.ProcessState.ExitCode()) != code {
		fmt.Fprintf(os.Stderr, "want exit code %s, got: %v\n", code, err)
		os.Exit(1)
	}
}

// In the arguments of these commands, \n, \r and the like are Go's escapes.
var commands = map[string]func(*testscript.TestScript, bool, []string){
	// needs PROGRAM...: the real tools without which the script is BLOCKED.
	"needs": func(ts *testscript.TestScript, _ bool, args []string) {
		testbed.Need(ts.Value(testKey{}).(testscript.T), args...)
	},
	// slow: keeps the script out of the quick suite.
	"slow": func(ts *testscript.TestScript, _ bool, _ []string) {
		testbed.Slow(ts.Value(testKey{}).(testscript.T))
	},
	// commit: commits the current directory past any hooks, making it a repository if need be.
	"commit": func(ts *testscript.TestScript, _ bool, _ []string) {
		if _, err := os.Stat(ts.MkAbs(".git")); err != nil {
			ts.Check(ts.Exec("git", "init", "-q"))
		}
		ts.Check(ts.Exec("git", "-c", "core.hooksPath=/dev/null", "add", "-A"))
		ts.Check(ts.Exec("git", "-c", "core.hooksPath=/dev/null", "commit", "-q", "--allow-empty", "-m", "Fixture"))
	},
	// hooked: moves to a new repository of the files in repo/, guarded by this
	// project's own hooks, on the branch work. Under $LINKED it is a linked worktree.
	"hooked": func(ts *testscript.TestScript, _ bool, _ []string) {
		setup := `cd repo && git init -q -b work && git add -A && git commit -q -m base && git config core.hooksPath "$ROOT/.githooks"`
		if ts.Getenv("LINKED") != "" {
			setup += ` && git switch -q -c parked && cd .. && mv repo primary && git -C primary worktree add -q ../repo work`
		}
		ts.Check(ts.Exec("sh", "-c", setup))
		ts.Check(ts.Chdir("repo"))
	},
	// wrote SESSION FILE TEXT: an agent writes a file, and its host reports that.
	"wrote": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Check(os.WriteFile(ts.MkAbs(args[1]), []byte(args[2]+"\n"), 0o644))
		event := testbed.Event("Write", args[0], ts.MkAbs("."), ts.MkAbs(args[1]))
		ts.Check(ts.Exec("sh", "-c", `printf %s "$2" | HANDRAIL_SESSION=$1 handoff-guard record --strict`, "sh", args[0], event))
	},
	// edit SESSION FILE OLD NEW: an agent's file tool replaces a text, or with none writes the file, between its two events.
	"edit": func(ts *testscript.TestScript, _ bool, args []string) {
		path, old, next := ts.MkAbs(args[1]), unescape(ts, args[2]), unescape(ts, args[3])
		call := map[string]any{"tool_name": "Write", "tool_use_id": rand.Text(), "tool_input": map[string]string{"file_path": path, "content": next}}
		if old != "" {
			call["tool_name"], call["tool_input"] = "Edit", map[string]string{"file_path": path, "old_string": old, "new_string": next}
			if !strings.Contains(ts.ReadFile(path), old) {
				ts.Fatalf("%s lacks %q", args[1], old)
			}
			next = strings.Replace(ts.ReadFile(path), old, next, 1)
		}
		tell(ts, args[0], "PreToolUse", call)
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, []byte(next), 0o644))
		tell(ts, args[0], "PostToolUse", call)
	},
	// shell SESSION CODE LINE: an agent runs a line between its two events. The output is the line's, and then the hooks'.
	"shell": func(ts *testscript.TestScript, _ bool, args []string) {
		call := map[string]any{"tool_name": "Bash", "tool_use_id": rand.Text(), "tool_input": map[string]string{"command": args[2]}}
		id, _, _ := strings.Cut(args[0], "/")
		ts.Check(ts.Exec("env", "-u", "HANDRAIL_SESSION", "CLAUDE_CODE_SESSION_ID="+id, "BEFORE="+eventOf(ts, args[0], "PreToolUse", call),
			"AFTER="+eventOf(ts, args[0], "PostToolUse", call), "LINE="+args[2], "WANT="+args[1], "sh", "-c",
			`said=$(printf %s "$BEFORE" | handrail hook 2>&1); bash -c "$LINE"; code=$?; printf %s "$said"; printf %s "$AFTER" | handrail hook
			[ $code = $WANT ] || { echo "exit code $code" >&2; exit 1; }`))
	},
	// tell SESSION EVENT [JSON]: gives handrail hook an event with those further fields.
	"tell": func(ts *testscript.TestScript, _ bool, args []string) {
		fields := map[string]any{}
		if len(args) > 2 {
			ts.Check(json.Unmarshal([]byte(args[2]), &fields))
		}
		tell(ts, args[0], args[1], fields)
	},
	// as SESSION: who runs the next commands; "person" has no session.
	"as": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv("HANDRAIL_SESSION", strings.TrimPrefix(args[0], "person"))
	},
	// paste LEAD: runs the command that follows "LEAD: " in the last command's hints.
	"paste": func(ts *testscript.TestScript, _ bool, args []string) {
		_, rest, found := strings.Cut(ts.ReadFile("stderr"), args[0]+": ")
		if command, _, _ := strings.Cut(rest, "\n"); !found {
			ts.Fatalf("no hint %q", args[0])
		} else {
			ts.Check(ts.Exec("bash", "-c", command))
		}
	},
	// write FILE TEXT: a script is made executable.
	"write": func(ts *testscript.TestScript, _ bool, args []string) {
		path, content := ts.MkAbs(args[0]), unescape(ts, args[1])
		ts.Check(os.MkdirAll(filepath.Dir(path), 0o777))
		ts.Check(os.WriteFile(path, []byte(content), 0o644))
		if strings.HasPrefix(content, "#!") {
			ts.Check(os.Chmod(path, 0o755))
		}
	},
	// replace FILE OLD NEW
	"replace": func(ts *testscript.TestScript, _ bool, args []string) {
		content, old := ts.ReadFile(args[0]), unescape(ts, args[1])
		if !strings.Contains(content, old) {
			ts.Fatalf("%s lacks %q", args[0], old)
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Replace(content, old, unescape(ts, args[2]), 1)), 0o644))
	},
	// is FILE TEXT: the file, stdout or stderr is exactly TEXT.
	"is": func(ts *testscript.TestScript, _ bool, args []string) {
		if got, want := ts.ReadFile(args[0]), unescape(ts, args[1]); got != want {
			ts.Fatalf("%s is %q, want %q", args[0], got, want)
		}
	},
	// silent: the last command printed nothing.
	"silent": func(ts *testscript.TestScript, _ bool, _ []string) {
		if printed := ts.ReadFile("stdout") + ts.ReadFile("stderr"); printed != "" {
			ts.Fatalf("printed %q", printed)
		}
	},
	// capture NAME: sets a variable to the last command's stdout.
	"capture": func(ts *testscript.TestScript, _ bool, args []string) {
		ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
	},
}

// eventOf is an event of Claude Code. A subagent is written SESSION/AGENT.
func eventOf(ts *testscript.TestScript, who, name string, fields map[string]any) string {
	fields["session_id"], fields["agent_id"], _ = strings.Cut(who, "/")
	fields["hook_event_name"], fields["cwd"] = name, ts.MkAbs(".")
	event, err := json.Marshal(fields)
	ts.Check(err)
	return string(event)
}

// tell takes any exit code: 2 is how findings reach the model.
func tell(ts *testscript.TestScript, who, name string, fields map[string]any) {
	ts.Check(ts.Exec("sh", "-c", `printf %s "$1" | env -u HANDRAIL_SESSION handrail hook; true`, "sh", eventOf(ts, who, name, fields)))
}

func unescape(ts *testscript.TestScript, text string) string {
	plain, err := strconv.Unquote(`"` + strings.ReplaceAll(text, `"`, `\"`) + `"`)
	ts.Check(err)
	return plain
}
