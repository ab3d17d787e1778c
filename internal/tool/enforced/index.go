package enforced

import (
	"cmp"
	"encoding/json"
	"maps"
	"path"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/handrail/handrail/configdetect"
	log "github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/state"
)

// Index looks up the commands of one work tree. It is not for concurrent use.
type Index struct {
	top      string
	programs []string
	parts    map[string]*part
	order    []string
}

// part is the commands of one directory's sources, or of all workspace members.
type part struct {
	entries []entry
	err     error
}

// entry is decoded only when asked for, since most edits ask for none.
type entry struct {
	name, encoded string
	command       *Command
}

// members is the name of the part that is no directory.
const members = ""

// NewIndex keeps the commands that run one of programs or a well-known checker, and every pre-commit hook.
func NewIndex(workTree string, programs []string) *Index {
	return &Index{top: workTree, programs: programs, parts: map[string]*part{}}
}

// Above returns the commands in dir and the directories above it, the top's
// first, that run one of the programs or are known only by one of the hook ids.
func (x *Index) Above(dir string, programs, hooks []string) (found []*Command, err error) {
	if _, below := files.Below(x.top, dir); x.top == "" || !below {
		return nil, nil
	} else if dir != x.top {
		if found, err = x.Above(filepath.Dir(dir), programs, hooks); err != nil {
			return nil, err
		}
	}
	own := x.part(dir)
	return append(found, own.pick(named(programs, hooks))...), own.err
}

// InWorkspace is Above for the scripts of all the packages of a JavaScript workspace.
func (x *Index) InWorkspace(programs []string) []*Command {
	return x.part(members).pick(named(programs, nil))
}

// All returns the commands of the top, of the workspace, and of each directory that has been asked about.
func (x *Index) All() (found []*Command) {
	x.part(x.top)
	x.part(members)
	for _, name := range x.order {
		found = append(found, x.parts[name].pick(func(string) bool { return true })...)
	}
	return found
}

func named(programs, hooks []string) func(string) bool {
	return func(name string) bool {
		id, isHook := strings.CutPrefix(name, "#")
		return isHook && slices.Contains(hooks, id) || slices.Contains(programs, name)
	}
}

func (p *part) pick(wanted func(name string) bool) (found []*Command) {
	for i := range p.entries {
		e := &p.entries[i]
		if !wanted(e.name) {
			continue
		} else if e.command == nil {
			e.command = new(Command)
			log.Dropped("decoding a cached command", json.Unmarshal([]byte(e.encoded), e.command))
		}
		found = append(found, e.command)
	}
	return found
}

func (x *Index) part(name string) *part {
	if x.parts[name] == nil {
		if x.parts[name], x.order = new(part), append(x.order, name); x.top != "" {
			x.parts[name] = x.load(name)
		}
	}
	return x.parts[name]
}

// load reads a part from the cache, or from its sources. A cached part is a line with a digest,
// one with every path that was looked at, also in vain, and then one for each command.
func (x *Index) load(name string) *part {
	cache, key, start := state.InCache().Sub("commands"), state.Key(x.top, name), time.Now()
	dir, _ := files.Below(x.top, cmp.Or(name, x.top))
	stampAt := stamper(x.top, dir)
	if content, err := files.Read(cache.File(key)); err == nil {
		lines := strings.SplitN(string(content), "\n", 3)
		if len(lines) == 3 && lines[0] == x.digest(strings.Split(lines[1], "\x00"), stampAt, lines[2]) {
			return decode(lines[2])
		}
	}
	r := &reader{workTree: x.top, programs: x.programs, stampAt: stampAt, search: new(configdetect.Search), stamps: map[string]stamp{}, visited: map[string]bool{}}
	if name == members {
		r.workspace()
	} else if err := r.directory(path.Join(top, dir)); err != nil {
		return &part{err: err}
	}
	body, stamps := encode(r.commands), slices.Collect(maps.Values(r.stamps))
	if slices.ContainsFunc(stamps, stamp.exists) && !slices.ContainsFunc(stamps, func(s stamp) bool { return !s.settled(start) }) {
		digest := x.digest(r.looked, func(rel string) stamp { return r.stamps[rel] }, body)
		log.Dropped("caching commands", cache.Write(key, []byte(digest+"\n"+strings.Join(r.looked, "\x00")+"\n"+body)))
		cache.Prune()
	}
	return decode(body)
}

// digest changes with the sources, with the cached text, and with the build that read them.
func (x *Index) digest(looked []string, stampAt func(string) stamp, body string) string {
	var packed []byte
	for _, rel := range looked {
		packed = stampAt(rel).appendTo(packed)
	}
	build := ""
	if info, ok := debug.ReadBuildInfo(); ok {
		build = info.Main.Version
	}
	return state.Key(build, strings.Join(x.programs, " "), string(packed), body)
}

func encode(commands []*Command) string {
	var body strings.Builder
	seen := map[string]bool{}
	for _, c := range commands {
		name := c.Program
		if name == "" && c.Hook != nil {
			name = "#" + strings.Join(strings.Fields(c.Hook.ID), "-")
		}
		encoded, _ := json.Marshal(c) // it is plain data
		if line := name + "\t" + string(encoded) + "\n"; !seen[line] {
			seen[line] = true
			body.WriteString(line)
		}
	}
	return body.String()
}

func decode(body string) *part {
	decoded := new(part)
	for line := range strings.Lines(body) {
		name, encoded, _ := strings.Cut(line, "\t")
		decoded.entries = append(decoded.entries, entry{name: name, encoded: encoded})
	}
	return decoded
}
