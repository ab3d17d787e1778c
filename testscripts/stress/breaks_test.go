package stress

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/handrail/handrail/internal/testbed"
)

// roundsPerNeighbour is how long the second session leaves one break in the tree.
const roundsPerNeighbour = 5

// trial has one session make breaking and harmless edits in turn, while another has broken something else.
type trial struct {
	*realProject
	author, neighbour *testbed.Claude
	// uncommitted has the files that git status may list.
	uncommitted map[string]bool
	counts      map[string]int
}

// expectBreaksReachTheirAuthors commits what the repository holds, and runs the trial there.
// BREAKS sets the number of edits of each kind, and BREAKS_SEED the draw.
func expectBreaksReachTheirAuthors(t *testing.T, p realProject) {
	edits, seed := setting(t, "BREAKS", 3), setting(t, "BREAKS_SEED", 1)
	// A busy machine must not decide the outcome.
	p.repo.Write(".handrail.toml", "limits.project_time = '20m'\nlimits.event_time = '20m'\n"+p.settings)
	p.repo.Must("handrail", "install", "git")
	p.repo.CommitAll()
	d := newDraw(&p, rand.New(rand.NewPCG(uint64(seed), 0)))
	breaks, harmless := d.edits(edits, true), d.edits(edits, false)
	others := d.edits((2*edits+roundsPerNeighbour-1)/roundsPerNeighbour, true)

	s := &trial{&p, p.repo.Claude("author"), p.repo.Claude("neighbour"), map[string]bool{}, map[string]int{}}
	for round := range 2 * edits {
		mine := [][]seededEdit{breaks, harmless}[round%2][round/2]
		if turn := round / roundsPerNeighbour; round%roundsPerNeighbour == 0 {
			if turn > 0 {
				s.mend(s.neighbour, others[turn-1])
			}
			s.playBoth(mine, others[turn])
		} else {
			s.apply(s.author, mine)
			s.judge(s.author, mine, s.author.Stop())
		}
		s.expectStatus()
		if mine.caused != nil {
			s.mend(s.author, mine)
		} else if round/2%5 == 1 {
			s.commitHarmless()
		}
	}
	summary := fmt.Sprintf("seed %d, %d files, %d old errors", seed, len(d.sources), len(d.old))
	for _, name := range slices.Sorted(maps.Keys(s.counts)) {
		summary += fmt.Sprintf("\n%4d %s", s.counts[name], name)
	}
	t.Log(summary)
}

// playBoth has the two sessions stop at once.
func (s *trial) playBoth(mine, theirs seededEdit) {
	s.apply(s.neighbour, theirs)
	s.apply(s.author, mine)
	var toAuthor, toNeighbour testbed.Result
	var both sync.WaitGroup
	both.Go(func() { toAuthor = s.author.Stop() })
	both.Go(func() { toNeighbour = s.neighbour.Stop() })
	both.Wait()
	s.counts["times that both stopped at once"]++
	s.judge(s.author, mine, toAuthor)
	s.judge(s.neighbour, theirs, toNeighbour)
}

func (s *trial) apply(who *testbed.Claude, e seededEdit) {
	if s.uncommitted[e.path] = true; !who.Edit(e.path, e.from, e.to) {
		s.repo.T.Fatalf("%s could not make %s", who.ID, e)
	}
}

func (s *trial) mend(who *testbed.Claude, e seededEdit) {
	s.apply(who, seededEdit{path: e.path, from: e.to, to: e.from})
	if got := who.Stop(); got.Code != 0 {
		s.repo.T.Errorf("%s was held after it had undone %s: %+v", who.ID, e, got)
	}
}

// hiddenFiles is the notice, for the user, that an error of someone else's keeps the checker from the session's files.
const hiddenFiles = "cannot build the code"

func (s *trial) judge(who *testbed.Claude, e seededEdit, stop testbed.Result) {
	outcome := ""
	switch {
	case e.caused == nil && stop == testbed.Result{}:
		outcome = "harmless edits were silent"
	case e.caused == nil && stop.Code == 0 && strings.Contains(stop.Stdout, hiddenFiles):
		outcome = "harmless edits held nothing, with a notice that another error hid the file"
	case e.caused == nil:
		s.repo.T.Errorf("%s heard of the harmless %s: %+v", who.ID, e, stop)
		outcome = "FALSE ALARMS"
	case s.reached(who, e, stop):
		outcome = "breaks were told at the stop"
	case slices.ContainsFunc(s.problems(), func(p problem) bool { return slices.Contains(e.caused, p) }):
		s.repo.T.Errorf("%s did not hear at its stop of %s, which the checker shows: %+v", who.ID, e, stop)
		outcome = "BREAKS WERE MISSED"
	default:
		if commit := who.Bash("handrail commit -m Break"); !s.reached(who, e, commit) {
			s.repo.T.Fatalf("%s never heard of %s: %+v", who.ID, e, commit)
		}
		outcome = "breaks were told only at the commit, since the other session's hid them from the checker"
	}
	s.counts[who.ID+": "+outcome]++
}

var toldFinding = regexp.MustCompile(`(?m)^([^:\n]+):\d+:\d+: `)

// reached reports whether a session was held and told of an error. No file may have more than its edit caused there.
func (s *trial) reached(who *testbed.Claude, e seededEdit, got testbed.Result) bool {
	caused, told := map[string]int{}, toldFinding.FindAllStringSubmatch(got.Stderr, -1)
	for _, p := range e.caused {
		caused[p.path]++
	}
	for _, finding := range told {
		if caused[finding[1]]--; caused[finding[1]] == -1 {
			s.repo.T.Errorf("%s was told of errors in %s that are not from %s:\n%s", who.ID, finding[1], e, got.Stderr)
			s.counts["ERRORS WENT TO THE WRONG SESSION"]++
		}
	}
	return got.Code != 0 && told != nil
}

func (s *trial) commitHarmless() {
	if got := s.author.Bash("handrail commit -qm Harmless"); got.Code != 0 || toldFinding.MatchString(got.Stderr) {
		s.repo.T.Errorf("the commit of harmless edits: %+v", got)
	} else {
		s.counts["author: commits of harmless edits passed"]++
	}
}

func (s *trial) expectStatus() {
	for entry := range strings.SplitSeq(s.repo.Git("--no-optional-locks", "status", "--porcelain", "-z"), "\x00") {
		if path, modified := strings.CutPrefix(entry, " M "); entry != "" && (!modified || !s.uncommitted[path]) {
			s.repo.T.Errorf("git status has %q", entry)
		}
	}
}
