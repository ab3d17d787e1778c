package stress

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// TestEachCommitsOnlyTheirOwnLines has five sessions and a person work in a few files.
// SOAK_SEED and SOAK_COMMITS set the draw and its length. SOAK_WITHOUT lists kinds
// of step to leave out; without "overlap,kill" a seed gives the same run each time.
func TestEachCommitsOnlyTheirOwnLines(t *testing.T) {
	t.Parallel()
	s := newSoak(t, setting(t, "SOAK_SEED", 1))
	commits := setting(t, "SOAK_COMMITS", 1000)
	for rounds := 0; s.commits < commits && s.faults < 5; rounds++ {
		if rounds > 100+50*commits {
			t.Fatalf("only %d commits in %d rounds: %v", s.commits, rounds, s.counts)
		}
		faults := s.faults
		if s.play(s.draw()); s.faults > faults {
			s.startAfresh()
		}
	}
	summary := fmt.Sprintf("seed %d, %d commits by agents, %d faults", s.seed, s.commits, s.faults)
	for _, name := range slices.Sorted(maps.Keys(s.counts)) {
		summary += fmt.Sprintf("\n%6d %s", s.counts[name], name)
	}
	t.Log(summary)
}

func setting(t *testing.T, name string, fallback int) int {
	if os.Getenv(name) == "" {
		return fallback
	}
	value, err := strconv.Atoi(os.Getenv(name))
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return value
}

type soak struct {
	*oracle
	t       *testing.T
	repo    *testbed.Repo
	seed    int
	random  *rand.Rand
	without []string
	agents  [5]*testbed.Claude
	// unfinished has, by session, the stems named by its calls whose after-event was killed.
	unfinished map[string][]string
	// cutShort has the sessions that lost a hook in this turn.
	cutShort map[string]bool
	// serial makes lines, files and sessions unique.
	serial int

	// writing is held while a tool writes, but not while its hooks run.
	writing           sync.Mutex
	work, index, head tree
	tip               string

	// log has the steps since origin, when nothing was uncommitted.
	origin          tree
	log             []*step
	rounds          int
	commits, faults int
	counts          map[string]int
}

func newSoak(t *testing.T, seed int) *soak {
	s := &soak{t: t, repo: testbed.NewRepo(t), seed: seed, without: strings.Split(os.Getenv("SOAK_WITHOUT"), ","),
		oracle: &oracle{live: map[string]bool{}}, unfinished: map[string][]string{}, cutShort: map[string]bool{}, counts: map[string]int{}}
	s.random = rand.New(rand.NewPCG(uint64(s.seed), 0))
	for range 3 {
		s.repo.Write(s.newFile(person, 10))
	}
	s.repo.Must("handrail", "install", "git")
	s.startAfresh()
	for seat := range s.agents {
		s.seat(seat)
	}
	return s
}

func (s *soak) seat(n int) {
	s.serial++
	s.agents[n] = s.repo.Claude(fmt.Sprintf("%c%d", 'A'+n, s.serial))
	s.live[s.agents[n].ID] = true
}

// startAfresh commits everything past the hooks, so that one fault is not reported again and again.
func (s *soak) startAfresh() {
	s.repo.CommitAll()
	s.work, s.tip = workTree(s.repo), s.repo.Head()
	s.index, s.head, s.origin, s.log = s.work, s.work, s.work, nil
	s.typed, s.files = map[change]*typing{}, map[string]*sharing{}
}

// play runs a round's steps at once, and then judges them.
func (s *soak) play(round []*step) {
	s.rounds++
	var running sync.WaitGroup
	var edits []*step
	before := s.work
	for _, st := range round {
		st.round = s.rounds
		s.counts["step: "+st.kind]++
		running.Go(func() {
			st.perform(func(write func()) {
				s.writing.Lock()
				defer s.writing.Unlock()
				write()
				// Only the step's own file is read back, so that harm to another shows below.
				after := workTree(s.repo)
				maps.DeleteFunc(after, func(name, _ string) bool { return stem(name) != st.stem })
				for name, content := range s.work {
					if stem(name) != st.stem {
						after[name] = content
					}
				}
				st.edit, s.work, edits = changes(s.work, after), after, append(edits, st)
			})
		})
	}
	running.Wait()
	s.log = slices.Concat(s.log, edits, slices.DeleteFunc(slices.Clone(round), func(st *step) bool { return slices.Contains(edits, st) }))
	for _, st := range edits {
		doubt, namers := s.doubt(st, round)
		s.record(st.edit, st.who, doubt, namers)
		for _, c := range st.edit {
			for _, other := range round {
				if doubt != "" && !slices.Contains([]string{"edit", "write", "failed"}, other.kind) {
					s.typed[c].during = append(s.typed[c].during, other.who)
				}
			}
			// Of two who ask at once for the same line to go, either may have removed it.
			for _, other := range round {
				if other != st && !c.adds() && !c.ofFile() && other.names && strings.Contains(other.text, "^"+c.text[1:]+"$") {
					s.typed[c].doubt, s.typed[c].namers = "two calls at once replaced the line", append(s.typed[c].namers, other.who)
					s.file(c.stem).entangled[other.who], s.file(c.stem).entangled[st.who] = true, true
				}
			}
			s.typed[c].during = slices.AppendSeq(s.typed[c].during, maps.Keys(s.cutShort))
		}
	}
	for _, st := range round {
		if st.killed {
			s.counts["hooks killed"]++
			s.cutShort[st.who] = true
			if st.names {
				s.unfinished[st.who] = append(s.unfinished[st.who], st.stem)
			}
		}
	}
	s.judge(round, before)
}

// doubt says why a step's edit may be nobody's, and who else may pass for its writer.
func (s *soak) doubt(st *step, round []*step) (why string, namers []string) {
	for _, other := range round {
		if other != st && other.names && other.stem == st.stem {
			namers = append(namers, other.who)
		}
	}
	overlapped := namers != nil
	for who, stems := range s.unfinished {
		if slices.Contains(stems, st.stem) { // for all that a hook can know, that call is still running
			namers, overlapped = append(namers, who), overlapped || who != st.who
		}
	}
	switch {
	case st.who == person:
		return "a person's", namers
	case st.killed:
		return "its hook was killed", namers
	case st.kind == "unnamed":
		return "its call did not name the file", namers
	case st.names && overlapped:
		return "two open calls named the file", nil
	}
	return "", nil
}

// fault fails the test with the steps that bear on one file, or with no stem on all.
func (s *soak) fault(about, format string, args ...any) {
	s.t.Helper()
	s.faults++
	var story strings.Builder
	for _, name := range slices.Sorted(maps.Keys(s.origin)) {
		if about == "" || stem(name) == about {
			fmt.Fprintf(&story, "committed: %s %q\n", name, s.origin[name])
		}
	}
	for _, st := range s.log {
		if about == "" || st.stem == "" || st.stem == about || st.commits {
			fmt.Fprintln(&story, st)
		}
	}
	s.t.Errorf("%s\nSOAK_SEED=%d; steps with one number ran at once, and wrote in this order:\n%s", fmt.Sprintf(format, args...), s.seed, &story)
}
