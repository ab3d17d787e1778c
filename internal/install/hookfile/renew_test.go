package hookfile

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/host"
)

const released = `command -v handrail >/dev/null && exec handrail hook; echo 'handrail is not installed, so its hooks are off.' >&2`

// messyFile mixes our hooks, old and new, with the user's, which it returns with their matchers.
func messyFile(random *rand.Rand) (content string, users map[string]string) {
	pick := func(from ...string) string { return from[random.IntN(len(from))] }
	users = map[string]string{}
	var events []string
	for _, event := range []string{"SessionStart", "PreToolUse", "Stop", "Retired"} {
		var groups []string
		for range random.IntN(4) {
			var hooks []string
			matcher := pick("", `"matcher": "Write", `)
			for range 1 + random.IntN(3) {
				hook := fmt.Sprintf(`{"timeout": 60, "type": "command", "command": %q}`, pick(released, eventCommand, startCommand))
				if random.IntN(3) == 0 {
					hook = fmt.Sprintf(`{ "command":"user-%d" }`, len(users))
					users[hook] = matcher
				}
				hooks = append(hooks, hook)
			}
			groups = append(groups, "{"+matcher+`"hooks": [`+strings.Join(hooks, pick(",", "\n , "))+"]}")
		}
		events = append(events, fmt.Sprintf("%q: [%s]", event, strings.Join(groups, pick(",", "\n , "))))
	}
	return `{"hooks": {` + strings.Join(events, pick(",", "\n , ")) + "}}", users
}

// ourHooks lists the hooks that call us, each with its matcher, by event.
func ourHooks(t *testing.T, content string) string {
	var file struct {
		Hooks map[string][]struct {
			Matcher string
			Hooks   []map[string]any
		}
	}
	if err := json.Unmarshal([]byte(content), &file); err != nil {
		t.Fatalf("%v in %s", err, content)
	}
	found := map[string][]any{}
	for event, groups := range file.Hooks {
		for _, group := range groups {
			for _, hook := range group.Hooks {
				if strings.Contains(fmt.Sprint(hook), "handrail") {
					found[event] = append(found[event], group.Matcher, hook)
				}
			}
		}
	}
	return fmt.Sprint(found)
}

func TestRenewalGivesAFreshInstallAndKeepsTheUsersHooks(t *testing.T) {
	setup := host.Hosts[len(host.Hosts)-1].Setup
	fresh, _ := AddToHost(setup, "")
	random := rand.New(rand.NewPCG(1, 1))
	for range 300 {
		content, users := messyFile(random)
		renewed, err := AddToHost(setup, content)
		if err != nil || ourHooks(t, renewed) != ourHooks(t, fresh) {
			t.Fatalf("%s\nbecame %s, %v", content, renewed, err)
		}
		if again, _ := AddToHost(setup, renewed); again != renewed {
			t.Fatalf("%s\nwas renewed again: %s", renewed, again)
		}
		removed, err := RemoveFromHost(setup, renewed)
		if err != nil || InHost(removed) || removed != "" && !json.Valid([]byte(removed)) {
			t.Fatalf("%s\nwithout us: %s, %v", renewed, removed, err)
		}
		for hook, matcher := range users {
			for _, result := range []string{renewed, removed} {
				before, _, kept := strings.Cut(result, hook)
				if !kept || !strings.HasSuffix(before[:strings.LastIndex(before, `"hooks": [`)], "{"+matcher) {
					t.Fatalf("%s\nlost %s or its matcher: %s", content, hook, result)
				}
			}
		}
	}
}

func TestALineIsRenewedWhereItStands(t *testing.T) {
	hook := GitHooks[0]
	script := func(line string) string { return "#!/bin/sh\r\nif [ -z \"$CI\" ]; then\r\n\t" + line + "\r\nfi\r\n" }
	for _, stale := range []string{"handoff-guard check; format-and-lint --staged # handrail", "# " + hook.Line, hook.Line + "\r\n" + hook.Line} {
		if got, err := AddToScript(script(stale), hook); err != nil || got != script(hook.Line) {
			t.Errorf("%q became %q, %v", stale, got, err)
		}
	}
}
