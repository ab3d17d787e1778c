package bench

import (
	"fmt"
	"strings"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// BenchmarkJournal times the events before and after a tool, each as part of a whole call.
func BenchmarkJournal(b *testing.B) {
	small := journalProject(b, 5000)
	status := running(small, "git -c core.hooksPath=/dev/null status")
	status.name = "`git status`"
	header("ms, median", "baseline", "before", "after", "both")
	row := func(job string, runs int, baseline contender, events []contender) {
		m := measure(b, runs, baseline, events[0], events[1])
		fmt.Printf("| %s | %s: %s |", job, baseline.name, milliseconds(m[0]))
		for _, median := range []float64{m[1], m[2], m[1] + m[2]} {
			fmt.Printf(" %s (%.2f×) |", milliseconds(median), median/m[0])
		}
		fmt.Println()
	}
	row("a read-only shell command", 20, emptyProgram(small), shellCall(small, "git log --oneline | head -5", false))
	row("a shell command that may write", 5, status, shellCall(small, "make test", false))
	row("one that changes a file that it names", 5, status, shellCall(small, "sed -i s/@OLD@/@NEW@/ notes.txt", true))
	row("a clean Python edit", 5, bare(small, python, python.file), editCall(small, python.file, python.source+"\n\n"))

	large := journalProject(b, 50_000)
	recordEdits(large, 100, 100)
	header("ms, median, both events", "5,000 files", "50,000 files, 10,000 recorded edits")
	for _, edit := range [][3]string{{"an edit that no tool handles", "notes.txt", ""}, {"a clean Python edit", python.file, python.source + "\n\n"}} {
		m := measure(b, 5, append(editCall(small, edit[1], edit[2]), editCall(large, edit[1], edit[2])...)...)
		fmt.Printf("| %s | %s | %s (%.2f×) |\n", edit[0], milliseconds(m[0]+m[1]), milliseconds(m[2]+m[3]), (m[2]+m[3])/(m[0]+m[1]))
	}
	for _, repo := range []*testbed.Repo{small, large} {
		if got := repo.Run("handrail", "diff", python.file); !strings.Contains(got.Stdout, "\n+edited = ") {
			b.Errorf("the timed edits were not recorded: %+v", got)
		}
	}
}

func note(n int) string { return fmt.Sprintf("notes%.0d.txt", n) }

func journalProject(b *testing.B, modules int) *testbed.Repo {
	repo := project(b, python, modules)
	repo.Write(python.file, python.source+"\n\nedited = 0\n")
	for n := range 100 {
		repo.Write(note(n), "edited = 0\n")
	}
	repo.CommitAll()
	stage(repo.Hooked(), 0)
	return repo
}

func recordEdits(repo *testbed.Repo, files, each int) {
	agent := repo.Claude("one")
	for n := range files * each {
		if !agent.Edit(note(n%files), fmt.Sprintln("edited =", n/files), fmt.Sprintln("edited =", n/files+1)) {
			repo.T.Fatal("an edit failed: ", agent.Heard)
		}
	}
}

func shellCall(repo *testbed.Repo, command string, writes bool) []contender {
	file := map[bool]string{true: "notes.txt"}[writes]
	return call(repo, file, testbed.Fields{"tool_name": "Bash", "tool_input": testbed.Fields{"command": command}}, testbed.BashResponse(testbed.Result{}))
}

// editCall edits the last line of a file, which has head above that.
func editCall(repo *testbed.Repo, file, head string) []contender {
	const from, to = "edited = @OLD@\n", "edited = @NEW@\n"
	return call(repo, file, testbed.Fields{"tool_name": "Edit", "tool_input": testbed.EditInput(repo.Path(file), from, to)},
		testbed.EditResponse(repo.Path(file), head+from, from, to))
}

// nextEvent does all of a call but the event that is timed, whose payload it leaves in
// ~/stdin. Each call has a new id and, given a file, puts a new number in it.
const nextEvent = `set -e
templates=$1 timed=$2 file=$3
if [ -e ~/rest ]; then sh -e ~/rest; handrail hook <~/after; rm ~/rest; fi
old=$(sed -n 's/^edited = //p' "${file:-/dev/null}") new=$(date +%s%N)
for event in before after; do sed "s/@OLD@/$old/g; s/@NEW@/$new/g" "$templates.$event" >~/$event; done
echo "${file:+sed -i 's/^edited = .*/edited = $new/' $file}" >~/rest
if [ "$timed" = after ]; then handrail hook <~/before; sh -e ~/rest; rm ~/rest; fi
cp ~/"$timed" ~/stdin
`

// call returns the contenders for a tool's before-event and its after-event.
func call(repo *testbed.Repo, file string, event, response testbed.Fields) (events []contender) {
	templates := repo.T.TempDir() + "/event"
	event["tool_use_id"] = "toolu_@NEW@"
	repo.Write(templates+".before", repo.ClaudeEvent("one", "PreToolUse", event))
	event["tool_response"] = response
	repo.Write(templates+".after", repo.ClaudeEvent("one", "PostToolUse", event))
	repo.Write(templates+".sh", nextEvent)
	for _, timed := range []string{"before", "after"} {
		c := running(repo, "handrail hook")
		c.prepare = strings.Join([]string{"sh", templates + ".sh", templates, timed, file}, " ")
		events = append(events, c)
	}
	return events
}
