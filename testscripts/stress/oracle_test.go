package stress

import (
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/testbed"
)

const (
	person = "person"
	// nobody stands for the writer of a change that no hook could be sure of.
	nobody = "nobody"
)

// tree is the content of each file in a work tree, an index or a commit.
type tree map[string]string

func workTree(repo *testbed.Repo) tree {
	files := tree{}
	entries, _ := os.ReadDir(repo.Dir) // a fault shows as missing files
	for _, entry := range entries {
		if content, err := os.ReadFile(repo.Path(entry.Name())); err == nil {
			files[entry.Name()] = string(content)
		}
	}
	return files
}

// gitTree reads "--cached" or a commit.
func gitTree(repo *testbed.Repo, place string) tree {
	files := tree{}
	for line := range strings.Lines(repo.Git("grep", "-e", "", place)) {
		name, text, _ := strings.Cut(strings.TrimPrefix(line, place+":"), ":")
		files[name] += text
	}
	for empty := range strings.FieldsSeq(repo.Run("git", "grep", "-L", "-e", "", place).Stdout) {
		files[strings.TrimPrefix(empty, place+":")] = ""
	}
	return files
}

// stem is what a file's name keeps through renames: f3 of f3.txt and f3.17.txt.
func stem(name string) string { return strings.Split(name, ".")[0] }

// lines maps each line, all being unique, to its file's stem. That a file exists counts as a line.
func (t tree) lines() map[string]string {
	stems := map[string]string{}
	for name, content := range t {
		stems["file "+name] = stem(name)
		for line := range strings.Lines(content) {
			stems[strings.TrimSuffix(line, "\n")] = stem(name)
		}
	}
	return stems
}

// change is a line after "+" or "-".
type change struct{ text, stem string }

func (c change) adds() bool   { return c.text[0] == '+' }
func (c change) ofFile() bool { return strings.HasPrefix(c.text[1:], "file ") }
func (c change) opposite() change {
	return change{map[bool]string{true: "-", false: "+"}[c.adds()] + c.text[1:], c.stem}
}

func changes(from, to tree) (all []change) {
	sides := [2]map[string]string{from.lines(), to.lines()}
	for i, side := range sides {
		for _, line := range slices.Sorted(maps.Keys(side)) {
			if sides[1-i][line] == "" {
				all = append(all, change{"-+"[i:i+1] + line, side[line]})
			}
		}
	}
	return all
}

// typing is who made a change, and what a hook could know of that.
type typing struct {
	// authors has more than one for a line that was rewritten, and then rewritten by another.
	authors []string
	// doubt says why the change may be nobody's.
	doubt string
	// namers had a call open that named the file, which makes a change that is not announced theirs.
	namers []string
	// during had any command running, which makes such a change likely theirs.
	during []string
	// replaces is what the same edit removed.
	replaces  []change
	committed bool
}

// sharing is what has happened to a file since it was last as in HEAD.
type sharing struct {
	writers, stagers map[string]bool
	// entangled are those who changed a line that another had changed.
	entangled map[string]bool
	// reshaped is set by a creation, a deletion or a rename.
	reshaped bool
}

// oracle knows who typed each line, and nothing of how handrail finds that out.
type oracle struct {
	typed map[change]*typing
	files map[string]*sharing
	live  map[string]bool
}

func (o *oracle) file(stem string) *sharing {
	if o.files[stem] == nil {
		o.files[stem] = &sharing{writers: map[string]bool{}, stagers: map[string]bool{}, entangled: map[string]bool{}}
	}
	return o.files[stem]
}

// record takes one edit of one file.
func (o *oracle) record(edit []change, who, doubt string, namers []string) {
	removals := slices.DeleteFunc(slices.Clone(edit), change.adds)
	for _, c := range edit {
		file := o.file(c.stem)
		file.writers[who], file.reshaped = true, file.reshaped || c.ofFile()
		if doubt != "" {
			file.writers[nobody] = true
		}
		o.typed[c] = &typing{authors: []string{who}, doubt: doubt, namers: namers}
		if c.adds() {
			o.typed[c].replaces = removals
		} else {
			o.takeOver(c, o.typed[c])
		}
	}
	// To delete a file is also to delete the lines that were already gone from it.
	if len(edit) > 0 && len(removals) == len(edit) && slices.ContainsFunc(edit, change.ofFile) {
		for c, earlier := range o.typed {
			if c.stem == edit[0].stem && !c.adds() {
				earlier.share(o.typed[edit[0]])
			}
		}
	}
}

// takeOver gives whoever removes an uncommitted line a share in the removal of what that replaced.
func (o *oracle) takeOver(removal change, by *typing) {
	added := o.typed[removal.opposite()]
	if added == nil || added.committed {
		return
	}
	if added.authors[0] != by.authors[0] || added.doubt+by.doubt != "" {
		for _, who := range slices.Concat(added.authors, added.namers, by.authors, by.namers) {
			o.file(removal.stem).entangled[who] = true
		}
	}
	for _, earlier := range added.replaces {
		o.typed[earlier].share(by)
		o.takeOver(earlier, by)
	}
}

func (t *typing) share(with *typing) {
	if !slices.Contains(t.authors, with.authors[0]) {
		t.authors = append(t.authors, with.authors[0])
	}
	t.during = slices.Concat(t.during, with.during)
	if t.namers = slices.Concat(t.namers, with.namers); t.doubt == "" {
		t.doubt = with.doubt
	}
}

// undoes reports a change that nobody typed, or whose opposite has been committed since.
func (o *oracle) undoes(c change) bool {
	return o.typed[c] == nil || o.typed[c].committed
}

// mayCommit reports whether a change is who's, if only in part. Lines cannot be committed without their file.
func (o *oracle) mayCommit(who string, c change) bool {
	return slices.Contains(o.typed[c].authors, who) || c.ofFile() && c.adds() && o.file(c.stem).writers[who]
}

// surelyBy reports whether a change is who's alone, beyond doubt.
func (o *oracle) surelyBy(who string, c change) bool {
	t := o.typed[c]
	return t != nil && t.doubt == "" && slices.Equal(t.authors, []string{who})
}

func (o *oracle) anotherLive(me string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return name != me && o.live[name] })
}

func (o *oracle) allLive(names []string) bool {
	return !slices.ContainsFunc(names, func(name string) bool { return !o.live[name] })
}

// entangled reports whether who and another have changed the same line of a file, or one the file and one its lines.
func (o *oracle) entangled(who, stem string) bool {
	file := o.file(stem)
	return file.entangled[who] || file.reshaped && file.writers[who] && len(file.writers) > 1
}
