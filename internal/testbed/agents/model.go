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

// model answers each request that offers tools with its next call, and all others with "done".
type model struct {
	mu       sync.Mutex
	calls    []Call
	requests []string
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
	m.mu.Lock()
	defer m.mu.Unlock()
	var call *Call
	if len(request.Tools) > 0 {
		if m.requests = append(m.requests, textOf(body)); len(m.calls) > 0 {
			call, m.calls = &m.calls[0], m.calls[1:]
		}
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
