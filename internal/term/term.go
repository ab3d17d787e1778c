// Package term holds every rule about what we print: messages go to stderr,
// one line each, with colour and progress only on a terminal.
package term

import (
	"fmt"
	"os"
	"sync"
	"time"

	"golang.org/x/term"

	"github.com/handrail/handrail/internal/text"
)

// Style is the colour of a line's lead.
type Style string

// The styles, as SGR parameters.
const (
	Neutral Style = "1"
	Bad     Style = "1;31"
	Good    Style = "32"
	Caution Style = "33"
)

const eraseLine = "\r\x1b[K"

// Printer writes one program's messages.
type Printer struct {
	Program string

	mu       sync.Mutex
	progress bool // a progress line is showing
}

// Say prints "program: message".
func (p *Printer) Say(style Style, format string, args ...any) {
	p.Line(style, p.Program+":", " "+text.Clip(fmt.Sprintf(format, args...), listBytes))
}

// Hint prints the next step.
func (p *Printer) Hint(format string, args ...any) {
	p.Line(Caution, "hint:", " "+fmt.Sprintf(format, args...))
}

// Print prints a message, within the caps.
func (p *Printer) Print(style Style, message Message) {
	p.Say(style, "%s", message.Text)
	p.List(message.Items)
	for _, hint := range message.Hints {
		p.Hint("%s", hint)
	}
}

// List prints the entries of a list under a message, as many as fit.
func (p *Printer) List(entries []string) {
	for _, entry := range Cap(entries) {
		p.Line(Neutral, "", "  "+entry)
	}
}

// Out prints one line of a result, on stdout.
func Out(format string, args ...any) { fmt.Println(text.Escape(fmt.Sprintf(format, args...))) }

// Line prints lead, in style, and then rest.
func (p *Printer) Line(style Style, lead, rest string) {
	lead = text.Escape(lead)
	if lead != "" && os.Getenv("NO_COLOR") == "" && animated() {
		lead = "\x1b[" + string(style) + "m" + lead + "\x1b[0m"
	}
	p.write(lead+text.Escape(rest)+"\n", false)
}

// Progress shows status() from one second on, until stop is called.
func (p *Printer) Progress(status func() string) (stop func()) {
	if !animated() {
		return func() {}
	}
	stopping, stopped := make(chan struct{}), make(chan struct{})
	go func() {
		defer close(stopped)
		for wait := time.Second; ; wait = 200 * time.Millisecond {
			select {
			case <-stopping:
				p.write("", false)
				return
			case <-time.After(wait):
				p.write(p.Program+": "+status(), true)
			}
		}
	}()
	return func() { close(stopping); <-stopped }
}

func (p *Printer) write(output string, progress bool) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.progress {
		output = eraseLine + output
	}
	p.progress = progress
	fmt.Fprint(os.Stderr, output)
}

func animated() bool {
	return IsTerminal(os.Stderr) && os.Getenv("TERM") != "dumb"
}

// Path is a path for stdout: exact for the script that will open it, and escaped on a terminal.
func Path(path string) string {
	if IsTerminal(os.Stdout) {
		return text.Escape(path)
	}
	return path
}

// IsTerminal reports whether a person is at the other end of the stream.
func IsTerminal(stream *os.File) bool {
	return term.IsTerminal(int(stream.Fd()))
}
