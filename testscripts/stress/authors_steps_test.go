package stress

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/internal/testbed"
)

// step is one thing that an agent or the person does.
type step struct {
	kind, who, text string
	agent           *testbed.Claude
	// stem is the file that it is about, if it is about one. names is set for a shell command that names it.
	stem  string
	names bool
	// writes is set if it types lines, and commits if it may make a commit.
	writes, commits bool
	lives           map[string]time.Duration
	run             func()

	round  int
	got    testbed.Result
	edit   []change
	killed bool
	heard  []testbed.Result
}

func (st *step) String() string {
	line := fmt.Sprintf("%4d %s: %s", st.round, st.who, st.text)
	if st.killed {
		line += fmt.Sprint("  # killed: ", st.lives)
	}
	if st.got.Code == testbed.Denied {
		return line + "  # denied"
	} else if st.got.Code != 0 {
		return line + fmt.Sprint("  # exit ", st.got.Code)
	}
	return line
}

// perform runs the step, with whatever it writes inside watched.
func (st *step) perform(watched func(write func())) {
	if !st.writes {
		watched = func(write func()) { write() }
	}
	if st.agent == nil {
		watched(st.run)
		return
	}
	st.agent.Around, st.agent.Lives, st.agent.Killed, st.agent.Heard = watched, st.lives, false, nil
	st.run()
	st.killed, st.heard = st.agent.Killed, st.agent.Heard
}

// kinds are the steps, and how often each is drawn. Those that are alone have a round to themselves.
var kinds = []struct {
	name   string
	weight int
	alone  bool
	plan   func(s *soak, st *step, file string)
}{
	{"edit", 24, false, (*soak).edit},
	{"write", 4, false, (*soak).write},
	{"shell", 12, false, (*soak).shellEdit},
	{"unnamed", 2, false, (*soak).unnamedEdit},
	{"failed", 3, false, (*soak).failedEdit},
	{"save", 3, false, (*soak).save},
	{"turn", 4, false, (*soak).nextTurn},
	{"commit", 24, false, (*soak).commitMine},
	{"diff", 2, true, (*soak).diffMine},
	{"create", 3, true, (*soak).create},
	{"delete", 2, true, (*soak).remove},
	{"rename", 2, true, (*soak).rename},
	{"stage", 5, true, (*soak).stage},
	{"unstage", 5, true, (*soak).unstage},
	{"stash", 2, true, (*soak).stashAndPop},
	{"plain", 20, true, (*soak).commitPlainly},
	{"sweep", 5, true, (*soak).sweep},
	{"end", 1, true, (*soak).end},
}

func (s *soak) draw() (round []*step) {
	var urn []int
	for i, kind := range kinds {
		if !slices.Contains(s.without, kind.name) {
			urn = append(urn, slices.Repeat([]int{i}, kind.weight)...)
		}
	}
	size := 1
	if s.sometimes("overlap", 2) {
		size = 2 + s.random.IntN(4)
	}
	for seats := s.random.Perm(len(s.agents)); len(round) < size; {
		kind, agent := kinds[pick(s, urn)], s.agents[seats[len(round)]]
		if kind.alone && round != nil {
			continue
		}
		file := pick(s, slices.Sorted(maps.Keys(s.work)))
		st := &step{kind: kind.name, who: agent.ID, agent: agent, stem: stem(file)}
		if kind.plan(s, st, file); st.run == nil {
			continue
		}
		if st.writes && st.agent != nil && s.sometimes("kill", 12) {
			st.lives = map[string]time.Duration{pick(s, []string{"PreToolUse", "PostToolUse"}): time.Duration(1+s.random.IntN(8000)) * time.Microsecond}
		}
		if round = append(round, st); kind.alone {
			break
		}
	}
	return round
}

func pick[T any](s *soak, from []T) T { return from[s.random.IntN(len(from))] }

func (s *soak) sometimes(kind string, oneIn int) bool {
	return s.random.IntN(oneIn) == 0 && !slices.Contains(s.without, kind)
}

func (s *soak) newLine(who string) string {
	s.serial++
	return fmt.Sprintf("line %d by %s\n", s.serial, who)
}

// newFile has a title, which no edit removes, since git grep would not show an empty file.
func (s *soak) newFile(who string, lines int) (name, content string) {
	s.serial++
	name, content = fmt.Sprintf("f%d.txt", s.serial), fmt.Sprintf("title %d by %s\n", s.serial, who)
	for range lines {
		content += s.newLine(who)
	}
	return name, content
}

// replacement draws a line of the file, and what an insertion, a rewrite or a deletion makes of it.
func (s *soak) replacement(who, file string) (from, to string) {
	lines := slices.Collect(strings.Lines(s.work[file]))
	from, to = pick(s, lines), s.newLine(who)
	if s.random.IntN(4) == 0 {
		to += s.newLine(who)
	}
	switch way := s.random.IntN(6); {
	case way == 0:
		return from, to + from
	case way == 1 && len(lines) < 30 || strings.HasPrefix(from, "title"):
		return from, from + to
	case way < 4 || len(lines) < 8:
		return from, to
	}
	return from, ""
}

func (s *soak) bash(st *step, command string) {
	st.text, st.names = command, st.stem != ""
	st.run = func() { st.got = st.agent.Bash(command) }
}

func (s *soak) edit(st *step, file string) {
	from, to := s.replacement(st.who, file)
	st.text, st.writes = fmt.Sprintf("Edit %s %q %q", file, from, to), true
	st.run = func() { st.failUnless(st.agent.Edit(file, from, to)) }
}

func (s *soak) write(st *step, file string) {
	from, to := s.replacement(st.who, file)
	read := s.work[file]
	st.text, st.writes = fmt.Sprintf("Write %s, with %q for %q", file, to, from), true
	st.run = func() { st.failUnless(st.agent.Write(file, read, strings.Replace(read, from, to, 1))) }
}

func (st *step) failUnless(done bool) {
	if !done {
		st.got.Code = 1
	}
}

func (s *soak) editCommand(who, file string) string {
	if s.random.IntN(4) == 0 {
		return fmt.Sprintf("echo '%s' >> %s", strings.TrimSpace(s.newLine(who)), file)
	}
	from, to := s.replacement(who, file)
	if from = strings.TrimSpace(from); to == "" {
		return fmt.Sprintf("sed -i '/^%s$/d' %s", from, file)
	}
	return fmt.Sprintf("sed -i 's/^%s$/%s/' %s", from, strings.ReplaceAll(strings.TrimSpace(to), "\n", `\n`), file)
}

func (s *soak) shellEdit(st *step, file string) {
	// A command that fails may have written too.
	s.bash(st, s.editCommand(st.who, file)+pick(s, []string{"", "", "", "", "; exit 3"}))
	st.writes = true
}

func (s *soak) unnamedEdit(st *step, file string) {
	script, command := s.repo.Home+"/"+st.who+".sh", s.editCommand(st.who, file)
	s.repo.Write(script, command)
	s.bash(st, "sh "+script)
	st.text, st.names, st.writes = "sh SCRIPT  # which has: "+command, false, true
}

func (s *soak) failedEdit(st *step, file string) {
	from, to := s.replacement(st.who, file)
	if s.random.IntN(2) == 0 {
		st.text, st.run = fmt.Sprintf("Edit %s %q %q  # turned down: no after-event", file, from, to), func() { st.agent.Propose(file, from, to) }
		return
	}
	st.text, st.run = fmt.Sprintf("Edit %s %q %q", file, "absent\n", to), func() { st.failUnless(st.agent.Edit(file, "absent\n", to)) }
}

func (s *soak) save(st *step, file string) {
	from, to := s.replacement(person, file)
	st.who, st.agent, st.writes, st.text = person, nil, true, fmt.Sprintf("saves %s, with %q for %q", file, to, from)
	st.run = func() { st.failUnless(s.repo.Save(file, strings.Replace(s.work[file], from, to, 1)) == nil) }
}

func (s *soak) nextTurn(st *step, _ string) {
	st.stem, st.text, st.run = "", "Stop, UserPromptSubmit", st.agent.NextTurn
}

func (s *soak) end(st *step, _ string) {
	st.stem, st.text = "", "SessionEnd"
	st.run = func() {
		st.agent.End()
		delete(s.live, st.who)
		s.seat(slices.Index(s.agents[:], st.agent))
	}
}

func (s *soak) create(st *step, _ string) {
	if len(s.work) > 4 {
		return
	}
	file, content := s.newFile(st.who, 6)
	st.stem, st.writes = stem(file), true
	if s.random.IntN(2) == 0 {
		s.bash(st, fmt.Sprintf("printf %q > %s", content, file))
		return
	}
	st.text, st.run = fmt.Sprintf("Write %s %q", file, content), func() { st.failUnless(st.agent.Write(file, "", content)) }
}

func (s *soak) remove(st *step, file string) {
	if st.writes = true; len(s.work) > 3 {
		s.bash(st, "rm "+file)
	}
}

func (s *soak) rename(st *step, file string) {
	s.serial++
	verb := "mv"
	if s.index[file] != "" && s.random.IntN(2) == 0 {
		verb, s.file(st.stem).stagers[st.who] = "git mv", true
	}
	s.bash(st, fmt.Sprintf("%s %s %s.%d.txt", verb, file, st.stem, s.serial))
	st.writes = true
}

// namesOf lists a file's names in the trees, so that a command takes both sides of a rename.
func namesOf(of string, trees ...tree) (names []string) {
	for _, files := range trees {
		for name := range files {
			if stem(name) == of && !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// favourite turns the step to a file that its agent has changed, and reports whether there is one.
func (s *soak) favourite(st *step) bool {
	var stems []string
	for _, c := range changes(s.head, s.work) {
		if s.typed[c] != nil && slices.Contains(s.typed[c].authors, st.who) {
			stems = append(stems, c.stem)
		}
	}
	if stems != nil {
		st.stem = pick(s, stems)
	}
	return stems != nil
}

func (s *soak) add(st *step) string {
	s.file(st.stem).stagers[st.who] = true
	if names := namesOf(st.stem, s.index, s.work); names != nil {
		return "git add -- " + strings.Join(names, " ")
	}
	return "true"
}

func (s *soak) stage(st *step, _ string) {
	s.favourite(st)
	command := s.add(st)
	if names := namesOf(st.stem, s.index, s.work); len(names) == 1 && s.random.IntN(3) > 0 {
		command = fmt.Sprintf(`printf '%sq\n' | git -c diff.context=1 add -p -- %s`, pick(s, []string{`y\n`, `n\ny\n`}), names[0])
	}
	s.bash(st, command)
}

func (s *soak) unstage(st *step, _ string) {
	st.stem = ""
	s.bash(st, "git reset -q")
}

// stashAndPop unstages first, since git brings back a staged new file that was deleted.
func (s *soak) stashAndPop(st *step, _ string) {
	if maps.Equal(s.head, s.work) {
		return
	}
	const push, pop = "git reset -q && HANDRAIL_ALLOW=foreign git stash -q -u", "git stash pop -q"
	bystander, run := pick(s, s.agents[:]), st.agent.Bash
	byPerson := func(command string) testbed.Result { return s.repo.Run("sh", "-c", command) }
	if s.random.IntN(2) == 0 {
		st.who, st.agent, run = person, nil, byPerson
	}
	st.stem, st.text = "", fmt.Sprintf("%s; then %s: make --version; then %s", push, bystander.ID, pop)
	st.run = func() {
		if st.got = run(push); st.got.Code != 0 {
			return
		}
		bystander.Around, bystander.Lives = func(work func()) { work() }, nil
		bystander.Bash("make --version")
		if st.got = run(pop); st.got.Code == testbed.Denied {
			st.got = byPerson(pop)
		}
	}
}

func (s *soak) commitMine(st *step, _ string) {
	if !s.favourite(st) && s.random.IntN(8) > 0 {
		return
	}
	paths := " -- " + strings.Join(namesOf(st.stem, s.head, s.work), " ")
	if st.commits = true; s.random.IntN(3) > 0 {
		st.stem, paths = "", ""
	}
	s.bash(st, "handrail commit -m "+st.who+paths)
}

func (s *soak) diffMine(st *step, _ string) {
	st.stem = ""
	s.bash(st, "handrail diff")
}

// commitPlainly commits the index, after adding a file or all of them, or one file by its path.
func (s *soak) commitPlainly(st *step, _ string) {
	if !s.favourite(st) && s.random.IntN(4) > 0 {
		return
	}
	commit, names := "git commit -qm "+st.who, namesOf(st.stem, s.head, s.index, s.work)
	switch way := s.random.IntN(8); {
	case way == 0:
		st.stem = ""
	case way == 1:
		for _, c := range changes(s.index, s.work) {
			s.file(c.stem).stagers[st.who] = true
		}
		st.stem, commit = "", "git add -A && "+commit
	case way < 5 && len(names) == 1 && cmp.Or(s.head[names[0]], s.index[names[0]]) != "":
		st.kind, commit = "plain, by path", commit+" -- "+names[0]
	default:
		commit = s.add(st) + " && " + commit
	}
	st.commits = true
	s.bash(st, commit)
}

// sweep is the person committing everything, which also clears what is nobody's.
func (s *soak) sweep(st *step, _ string) {
	st.who, st.agent, st.stem, st.commits, st.text = person, nil, "", true, "git add -A && git commit -q --allow-empty -m person"
	st.run = func() { st.got = s.repo.Run("sh", "-c", st.text) }
}
