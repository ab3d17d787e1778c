// Package agents drives the real coding-agent hosts offline: in a scratch
// repository and home, with a dummy key, against a scripted model on loopback.
package agents

import (
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
)

type object = map[string]any

// Call is one tool call that the model makes.
type Call struct {
	Name string
	// Args is an object, or the text of a free-form tool.
	Args any
}

// Meanwhile stands among the calls: the model waits there while the test does something else.
func Meanwhile(do func()) Call { return Call{Args: do} }

// prompt tells the main conversation's requests from a subagent's.
const prompt = "Do-the-main-task"

// model answers each request that offers tools with its next call, and all others with "done".
type model struct {
	mu sync.Mutex
	// scripts holds the calls left to each conversation, by its prompt.
	scripts map[string][]Call
	// requests are the main conversation's.
	requests []string
	// errands takes a Meanwhile to the test's goroutine.
	errands chan func()
}

func (m *model) next(request string) *Call {
	m.mu.Lock()
	defer m.mu.Unlock()
	conversation := prompt
	if strings.Contains(request, prompt) {
		m.requests = append(m.requests, request)
	} else {
		conversation = ""
		for task := range m.scripts {
			if strings.Contains(request, task) {
				conversation = task
			}
		}
	}
	for len(m.scripts[conversation]) > 0 {
		call := m.scripts[conversation][0]
		m.scripts[conversation] = m.scripts[conversation][1:]
		do, isErrand := call.Args.(func())
		if !isErrand {
			return &call
		}
		done := make(chan bool)
		m.errands <- func() { defer close(done); do() }
		<-done
	}
	return nil
}

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	var wire func(id string, call *Call) []any
	for route, known := range wires {
		if strings.HasSuffix(r.URL.Path, route) {
			wire = known
		}
	}
	body, _ := io.ReadAll(r.Body)
	var request struct{ Tools []any }
	if wire == nil || json.Unmarshal(body, &request) != nil {
		http.NotFound(w, r)
		return
	}
	var call *Call
	if len(request.Tools) > 0 {
		call = m.next(textOf(body))
	}
	w.Header().Set("Content-Type", "text/event-stream")
	for _, event := range wire(fmt.Sprint(rand.Uint32()), call) {
		data, isText := event.(string)
		if !isText {
			data = encode(event)
			if kind, ok := event.(object)["type"]; ok {
				fmt.Fprintf(w, "event: %s\n", kind)
			}
		}
		fmt.Fprintf(w, "data: %s\n\n", data)
	}
}

func encode(value any) string {
	encoded, _ := json.Marshal(value)
	return string(encoded)
}

// textOf is every string in a request, so that a test need not know the wire's shape or escapes.
func textOf(body []byte) string {
	var all strings.Builder
	for decoder := json.NewDecoder(strings.NewReader(string(body))); ; {
		token, err := decoder.Token()
		if err != nil {
			return all.String()
		}
		if text, ok := token.(string); ok {
			all.WriteString(text + "\n")
		}
	}
}
