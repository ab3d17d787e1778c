package stress

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/handrail/handrail/internal/testbed"
)

var undoHint = regexp.MustCompile(`(?i)\b(restore|discard|revert|undo)\b|git (checkout|reset|stash|clean)`)

// pair is one agent beside a person, in a checkout where a watcher writes too.
type pair struct {
	t      *testing.T
	repo   *testbed.Repo
	agent  *testbed.Claude
	random *rand.Rand
	// watcher is held to keep the watcher from writing.
	watcher sync.Mutex
	serial  int
	log     []string
	// switches is how many changes of branch the agent may yet be told of.
	switches int
	// entangled is set once one of the two has rewritten an uncommitted line of the other's.
	entangled bool
}

func TestOneAgentBesideAPersonMeetsNoRefusalAndNoChatter(t *testing.T) {
	t.Parallel()
	p := &pair{t: t, repo: testbed.NewRepo(t), random: rand.New(rand.NewPCG(uint64(setting(t, "SOAK_SEED", 1)), 0))}
	for _, file := range []string{"a.txt", "b.txt"} {
		p.repo.Write(file, p.line(person)+p.line(person)+p.line(person)+p.line(person))
	}
	p.repo.Write(".gitignore", "*.log\n")
	p.repo.Write("bundle.txt", "built\n")
	p.repo.Must("handrail", "install", "git")
	p.repo.CommitAll()
	p.repo.Git("branch", "other")
	p.agent = p.repo.Claude("only")
	defer p.watch()()
	for range setting(t, "SOAK_STEPS", 400) {
		file := []string{"a.txt", "b.txt"}[p.random.IntN(2)]
		switch action := p.random.IntN(20); {
		case action < 9:
			p.agentWorks(file)
		case action < 14:
			p.personSaves(file)
		case action < 15:
			p.personChangesBranch()
		case action < 16:
			p.note("agent: Stop, UserPromptSubmit")
			p.agent.NextTurn()
		default:
			p.agentCommits()
		}
		for _, answer := range p.agent.Heard {
			said := answer.Stdout + answer.Stderr
			if p.switches--; p.switches < 0 || answer.Code != 0 || !strings.Contains(said, "branch") || undoHint.MatchString(said) {
				p.fail("a hook spoke", answer)
			}
		}
		p.agent.Heard = nil
	}
}

func (p *pair) note(format string, args ...any) { p.log = append(p.log, fmt.Sprintf(format, args...)) }

func (p *pair) fail(why string, got testbed.Result) {
	p.t.Helper()
	p.t.Fatalf("%s: %+v\nafter:\n%s", why, got, strings.Join(p.log[max(0, len(p.log)-25):], "\n"))
}

// watch rebuilds a tracked, an untracked and an ignored file until it is stopped.
func (p *pair) watch() (stop func()) {
	done := make(chan struct{})
	var watching sync.WaitGroup
	watching.Go(func() {
		for build := 0; ; build++ {
			select {
			case <-done:
				return
			case <-time.After(10 * time.Millisecond):
			}
			p.watcher.Lock()
			// One length, since git fails on a file whose size changes as it reads it.
			if err := p.repo.Save([]string{"bundle.txt", "bundle.map", "build.log"}[build%3], fmt.Sprintf("%05d\n", build%100_000)); err != nil {
				p.t.Error(err)
			}
			p.watcher.Unlock()
		}
	})
	return func() { close(done); watching.Wait() }
}

func (p *pair) line(who string) string {
	p.serial++
	return fmt.Sprintf("line %d by %s\n", p.serial, who)
}

// replacement draws a line, the agent's if it can, and what who makes of it.
func (p *pair) replacement(who, file string) (from, to string) {
	lines := slices.Collect(strings.Lines(p.repo.Read(file)))
	for range 2 {
		if from = lines[p.random.IntN(len(lines))]; strings.Contains(from, "agent") {
			break
		}
	}
	way := p.random.IntN(4)
	if way < 2 && len(lines) < 20 {
		return from, from + p.line(who)
	}
	if !strings.Contains(from, who) && !strings.Contains(p.repo.Git("show", "HEAD:"+file), from) {
		p.entangled = true
	}
	if way == 2 && len(lines) > 4 {
		return from, ""
	}
	return from, p.line(who)
}

func (p *pair) personSaves(file string) {
	from, to := p.replacement(person, file)
	p.note("person: saves %s, with %q for %q", file, to, from)
	p.repo.Write(file, strings.Replace(p.repo.Read(file), from, to, 1))
}

func (p *pair) agentWorks(file string) {
	// One call in three, the person saves before it has ended.
	if p.random.IntN(3) == 0 {
		saved := []string{"a.txt", "b.txt"}[p.random.IntN(2)]
		p.agent.Around = func(work func()) {
			work()
			p.note("before that call ends:")
			p.personSaves(saved)
		}
		defer func() { p.agent.Around = func(work func()) { work() } }()
	}
	from, to := p.replacement("agent", file)
	read, done := p.repo.Read(file), false
	switch way := p.random.IntN(6); way {
	case 0, 1:
		p.note("agent: Edit %s %q %q", file, from, to)
		done = p.agent.Edit(file, from, to)
	case 2:
		p.note("agent: Write %s, with %q for %q", file, to, from)
		done = p.agent.Write(file, read, strings.Replace(read, from, to, 1))
	default:
		command := []string{fmt.Sprintf("printf %q >> %s", p.line("agent"), file), "sh -c 'sleep 0.02; date > ../stamp'", "cat " + file}[way-3]
		p.note("agent: %s", command)
		done = p.agent.Bash(command).Code == 0
	}
	if !done {
		p.fail(fmt.Sprint("the call was stopped: ", p.agent.Heard), testbed.Result{})
	}
}

// personChangesBranch takes the uncommitted work to a new branch, or commits it and goes to an old one.
func (p *pair) personChangesBranch() {
	p.watcher.Lock()
	defer p.watcher.Unlock()
	p.serial++
	command := fmt.Sprint("git switch -qc topic", p.serial)
	if p.random.IntN(2) == 0 {
		target := "main"
		if p.repo.Git("branch", "--show-current") == "main\n" {
			target = "other"
		}
		command, p.entangled = "git add '*.txt' && git commit -q --allow-empty -m person && git switch -q "+target, false
	}
	p.note("person: %s", command)
	if got := p.repo.Run("sh", "-c", command); got != (testbed.Result{}) {
		p.fail("the person was refused or spoken to", got)
	}
	p.switches++
}

func (p *pair) agentCommits() {
	if p.random.IntN(2) == 0 {
		p.note("agent: handrail commit -m agent")
		before, tip := p.repo.Read("a.txt")+p.repo.Read("b.txt"), p.repo.Head()
		got := p.agent.Bash("handrail commit -m agent")
		switch {
		case undoHint.MatchString(got.Stdout + got.Stderr):
			p.fail("the agent was told to undo", got)
		case got.Code != 0 && got.Code != 1 && (got.Code != 2 || !p.entangled || !strings.Contains(got.Stderr, "git ")):
			p.fail("the agent was refused, with lines of its own or with no hint at plain git", got)
		case p.repo.Read("a.txt")+p.repo.Read("b.txt") != before:
			p.fail("the work tree changed", got)
		case strings.Contains(p.repo.Git("diff", "--name-only", tip, "HEAD"), "bundle"):
			p.fail("the watcher's file was committed", got)
		case got.Code == 0:
			return
		}
	}
	command := []string{"git commit -qa", "git add '*.txt' && git commit -q"}[p.random.IntN(2)] + " --allow-empty -m agent"
	p.note("agent: %s", command)
	if got := p.agent.Bash(command); got != (testbed.Result{}) {
		p.fail("the agent was refused or spoken to", got)
	}
	p.entangled = false
}
