package stress

import (
	"fmt"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/testbed"
)

// realProject is one language's case.
type realProject struct {
	// repo holds the project, with old errors and with its dependencies installed.
	repo *testbed.Repo
	// sources are git's pathspecs for the files to edit.
	sources []string
	// checker is a shell command that runs the bare checker, and leaves nothing for git status.
	checker string
	// errorLine finds each error in its output, with the groups path (from the top, or absolute) and message.
	errorLine string
	// breaking and harmless are only proposals: the checker says what an edit does.
	breaking, harmless []rewrite
	// settings are added to .handrail.toml.
	settings string
}

// rewrite replaces a pattern in one line, which has no line end. If the pattern has
// a group called name, a breaking edit is tried only where another file has that word.
type rewrite struct{ pattern, replacement string }

type problem struct{ path, message string }

// problems is what the bare checker says of the work tree.
func (p *realProject) problems() (all []problem) {
	got, errorLine := p.repo.Run("sh", "-c", p.checker), regexp.MustCompile("(?m)"+p.errorLine)
	for _, match := range errorLine.FindAllStringSubmatch(got.Stdout+got.Stderr, -1) {
		name := strings.TrimPrefix(match[errorLine.SubexpIndex("path")], p.repo.Dir+"/")
		all = append(all, problem{path.Clean(name), match[errorLine.SubexpIndex("message")]})
	}
	if all == nil {
		p.repo.T.Fatalf("the checker does not even show the old errors: %+v", got)
	}
	return all
}

// seededEdit has the errors that it causes when it is the only one.
type seededEdit struct {
	path, from, to string
	caused         []problem
}

func (e seededEdit) String() string {
	return fmt.Sprintf("the edit of %s from %q to %q", e.path, e.from, e.to)
}

// draw picks edits, and tries each with the bare checker before any session starts.
type draw struct {
	*realProject
	random  *rand.Rand
	sources map[string]string
	names   []string
	old     []problem
	// taken has the lines that have been tried, so that no two edits meet.
	taken map[[2]string]bool
}

func newDraw(p *realProject, random *rand.Rand) *draw {
	d := &draw{realProject: p, random: random, sources: map[string]string{}, old: p.problems(), taken: map[[2]string]bool{}}
	d.names = strings.Split(strings.TrimSuffix(p.repo.Git(append([]string{"ls-files", "-z", "--"}, p.sources...)...), "\x00"), "\x00")
	for _, name := range d.names {
		d.sources[name] = p.repo.Read(name)
	}
	if len(d.names) < 200 {
		p.repo.T.Fatalf("the project has only %d files", len(d.names))
	}
	return d
}

// edits are those that break another file, or else those that change nothing in what the checker says.
func (d *draw) edits(count int, breaking bool) (drawn []seededEdit) {
	for tries := 0; len(drawn) < count; tries++ {
		if tries > 1000*count {
			d.repo.T.Fatalf("found only %d of %d edits", len(drawn), count)
		}
		name, rewrites := d.names[d.random.IntN(len(d.names))], d.harmless
		if breaking {
			rewrites = d.breaking
		} else if len(drawn)%3 == 0 && tries%10 < 9 { // old errors must not seem new when they move
			name = d.old[d.random.IntN(len(d.old))].path
		}
		e, found := d.propose(name, rewrites[d.random.IntN(len(rewrites))], breaking)
		if !found {
			continue
		}
		d.repo.Write(name, strings.Replace(d.sources[name], e.from, e.to, 1))
		now := d.problems()
		d.repo.Write(name, d.sources[name])
		e.caused = without(now, d.old)
		d.repo.T.Logf("%s causes %d errors", e, len(e.caused))
		if breaking && slices.ContainsFunc(e.caused, func(p problem) bool { return p.path != name }) || !breaking && e.caused == nil && len(now) == len(d.old) {
			drawn = append(drawn, e)
		}
	}
	return drawn
}

func (d *draw) propose(name string, r rewrite, breaking bool) (e seededEdit, found bool) {
	content, pattern := d.sources[name], regexp.MustCompile(r.pattern)
	lines := strings.Split(content, "\n")
	for _, at := range d.random.Perm(len(lines)) {
		line := lines[at]
		match := pattern.FindStringSubmatch(line)
		if match == nil || d.taken[[2]string{name, line}] {
			continue
		}
		e = seededEdit{path: name, from: line + "\n", to: pattern.ReplaceAllString(line, r.replacement) + "\n"}
		if strings.Count(content, e.from) != 1 || strings.Contains(content, e.to) {
			continue
		}
		if group := pattern.SubexpIndex("name"); !breaking || group < 0 || d.usedElsewhere(match[group], name, pattern) {
			d.taken[[2]string{name, line}] = true
			return e, true
		}
	}
	return e, false
}

// usedElsewhere spares the checker most edits that break nothing: other files' code must have the word, and not declare it too.
func (d *draw) usedElsewhere(word, home string, declaration *regexp.Regexp) (used bool) {
	use := regexp.MustCompile(`^\s*([^\s/#*].*)?\b` + regexp.QuoteMeta(word) + `\b`)
	for name, content := range d.sources {
		if name == home || !strings.Contains(content, word) {
			continue
		}
		for line := range strings.SplitSeq(content, "\n") {
			if !strings.Contains(line, word) {
				continue
			} else if match := declaration.FindStringSubmatch(line); match != nil && match[declaration.SubexpIndex("name")] == word {
				return false
			}
			used = used || use.MatchString(line)
		}
	}
	return used
}

func without(all, old []problem) (rest []problem) {
	left := map[problem]int{}
	for _, p := range old {
		left[p]++
	}
	for _, p := range all {
		if left[p]--; left[p] < 0 {
			rest = append(rest, p)
		}
	}
	return rest
}
