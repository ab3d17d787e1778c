package testbed

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"time"
)

// Claude acts as one session of Claude Code, without the model: it runs tools,
// and sends `handrail hook` their events, from a process of its own.
type Claude struct {
	ID string
	// Around runs a tool's own work, between its two events.
	Around func(work func())
	// Lives has, by event name, the time after which its hook is killed.
	Lives map[string]time.Duration
	// Killed is set when a hook did not outlast that.
	Killed bool
	// Heard has each answer of a hook that was not silence.
	Heard []Result

	repo    *Repo
	process *hostProcess
	calls   int
}

// Fields is a JSON object.
type Fields = map[string]any

// Denied is the Code of a call that its before-event's hook stopped.
const Denied = -3

// Claude starts a session, and gives it its first prompt.
func (r *Repo) Claude(id string) *Claude {
	c := &Claude{ID: id, Around: func(work func()) { work() }, repo: r}
	c.process = startHostProcess(r.With("CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID="+id))
	c.send("SessionStart", Fields{"source": "startup"})
	c.send("UserPromptSubmit", Fields{"prompt": "Begin"})
	return c
}

// NextTurn ends the turn, and starts another.
func (c *Claude) NextTurn() { c.Stop() }

// Stop is NextTurn, with the hook's answer to the turn's end.
func (c *Claude) Stop() Result {
	defer c.send("UserPromptSubmit", Fields{"prompt": "Go on"})
	return c.send("Stop", Fields{"stop_hook_active": false, "last_assistant_message": "done"})
}

// End ends the session and its process.
func (c *Claude) End() {
	c.send("SessionEnd", Fields{"reason": "other"})
	c.process.stop()
}

// Bash runs a shell command.
func (c *Claude) Bash(command string) (got Result) {
	if denial := c.call("Bash", Fields{"command": command}, func() (Fields, error) {
		if got = c.process.run(request{Argv: []string{"bash", "-c", command}}); got.Code != 0 {
			return nil, fmt.Errorf("Exit code %d", got.Code) //nolint:staticcheck // the host's words
		}
		return BashResponse(got), nil
	}); denial != nil {
		return *denial
	}
	return got
}

// Edit replaces text, and fails unless the file holds that exactly once.
func (c *Claude) Edit(name, from, to string) (done bool) {
	path := c.repo.Path(name)
	c.call("Edit", EditInput(path, from, to), func() (Fields, error) {
		original, _ := os.ReadFile(path) // a missing file has no match
		if matches := strings.Count(string(original), from); matches != 1 {
			return nil, fmt.Errorf("found %d matches of the string to replace", matches)
		}
		done = true
		return EditResponse(path, string(original), from, to), c.repo.Save(name, strings.Replace(string(original), from, to, 1))
	})
	return done
}

// Write replaces a whole file, and fails unless that is still as it was read: "" for a new one.
func (c *Claude) Write(name, read, content string) (done bool) {
	path := c.repo.Path(name)
	c.call("Write", Fields{"file_path": path, "content": content}, func() (Fields, error) {
		original, err := os.ReadFile(path)
		if string(original) != read {
			return nil, fmt.Errorf("%s has been modified since it was read", name)
		}
		response := Fields{"type": "create", "filePath": path, "content": content, "structuredPatch": []Fields{}, "originalFile": nil, "userModified": false}
		if err == nil {
			response["type"], response["originalFile"], response["structuredPatch"] = "update", read, structuredPatch(read, content)
		}
		done = true
		return response, c.repo.Save(name, content)
	})
	return done
}

// Propose announces an edit that the user then turns down, so that no event follows.
func (c *Claude) Propose(name, from, to string) {
	c.send("PreToolUse", c.nextCall("Edit", EditInput(c.repo.Path(name), from, to)))
}

// ProposeBash announces a command that then does not run, and returns the hook's answer.
func (c *Claude) ProposeBash(command string) Result {
	return c.send("PreToolUse", c.nextCall("Bash", Fields{"command": command}))
}

func (c *Claude) nextCall(tool string, input Fields) Fields {
	c.calls++
	return Fields{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("toolu_", c.ID, "_", c.calls)}
}

func (c *Claude) call(tool string, input Fields, work func() (Fields, error)) (denial *Result) {
	event := c.nextCall(tool, input)
	if got := c.send("PreToolUse", event); got.Code == 2 {
		got.Code = Denied
		return &got
	}
	var err error
	c.Around(func() { event["tool_response"], err = work() })
	if err != nil {
		delete(event, "tool_response")
		event["error"], event["is_interrupt"] = err.Error(), false
		c.send("PostToolUseFailure", event)
	} else {
		c.send("PostToolUse", event)
	}
	return nil
}

func (c *Claude) send(name string, fields Fields) Result {
	got := c.process.run(request{[]string{"handrail", "hook"}, c.repo.ClaudeEvent(c.ID, name, fields), c.Lives[name]})
	if got.Code == -1 && c.Lives[name] > 0 {
		c.Killed = true
	} else if got != (Result{}) {
		c.Heard = append(c.Heard, got)
	}
	return got
}

// ClaudeEvent is an event of Claude Code in this repository.
func (r *Repo) ClaudeEvent(session, name string, fields Fields) string {
	event := Fields{"session_id": session, "transcript_path": r.Home + "/.claude/projects/repo/" + session + ".jsonl",
		"cwd": r.Dir, "permission_mode": "acceptEdits", "hook_event_name": name}
	maps.Copy(event, fields)
	encoded, _ := json.Marshal(event) // plain data
	return string(encoded)
}

// BashResponse is the Bash tool's tool_response.
func BashResponse(got Result) Fields {
	return Fields{"stdout": got.Stdout, "stderr": got.Stderr, "interrupted": false, "isImage": false, "noOutputExpected": false}
}

// EditInput is the Edit tool's tool_input.
func EditInput(path, from, to string) Fields {
	return Fields{"file_path": path, "old_string": from, "new_string": to, "replace_all": false}
}

// EditResponse is the Edit tool's tool_response.
func EditResponse(path, original, from, to string) Fields {
	return Fields{"filePath": path, "oldString": from, "newString": to, "originalFile": original,
		"structuredPatch": structuredPatch(original, strings.Replace(original, from, to, 1)), "userModified": false, "replaceAll": false}
}

// structuredPatch is one hunk, from the first line that differs to the last.
func structuredPatch(before, after string) []Fields {
	start, removed, added := Differing(before, after)
	lines := []string{}
	for i, side := range [][]string{removed, added} {
		for _, line := range side {
			lines = append(lines, "-+"[i:i+1]+strings.TrimSuffix(line, "\n"))
		}
	}
	return []Fields{{"oldStart": start + 1, "oldLines": len(removed), "newStart": start + 1, "newLines": len(added), "lines": lines}}
}

// Differing drops the lines that two texts share at either end, and counts those at the start.
func Differing(before, after string) (start int, removed, added []string) {
	removed, added = strings.SplitAfter(before, "\n"), strings.SplitAfter(after, "\n")
	for len(removed) > 0 && len(added) > 0 && removed[len(removed)-1] == added[len(added)-1] {
		removed, added = removed[:len(removed)-1], added[:len(added)-1]
	}
	for len(removed) > 0 && len(added) > 0 && removed[0] == added[0] {
		start, removed, added = start+1, removed[1:], added[1:]
	}
	return start, removed, added
}

// Save replaces a file in one step, as editors do, so that no reader finds it half written.
func (r *Repo) Save(name, content string) error {
	draft, err := os.CreateTemp(r.Home, "draft")
	if err != nil {
		return err
	}
	defer draft.Close()
	if _, err := draft.WriteString(content); err != nil {
		return err
	}
	return os.Rename(draft.Name(), r.Path(name))
}
