package enforced

import (
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
)

// top stands for the top of the work tree in the reader's paths, and in the scripts
// that it reads: the real path may hold characters that a shell would act on.
const top = "/\uE003"

// reader collects commands, and notes each path on which they depend.
type reader struct {
	workTree string
	programs []string
	stampAt  func(rel string) stamp
	search   *configdetect.Search

	commands []*Command
	looked   []string
	stamps   map[string]stamp
	// visited has the tasks that were read, and spent counts the bytes of all scripts.
	visited  map[string]bool
	spent    int
	cutShort bool
	// recipes are the Makefiles and justfiles that were read.
	recipes map[string]*recipes
}

// directory reads the sources that lie in dir. Only a pre-commit config that cannot be read is an error.
func (r *reader) directory(dir string) error {
	if dir == top {
		if err := r.preCommit(); err != nil {
			return err
		}
		r.lefthook()
		r.github()
		r.gitlab(path.Join(dir, ".gitlab-ci.yml"), nil)
		r.nox(scope{dir: dir, rank: OnOffer})
	}
	offered := scope{dir: dir, rank: OnOffer}
	r.lintStaged(dir)
	r.golangci(dir)
	r.packageScripts(offered, "**", nil)
	r.runRecipes(offered, r.makefile(r.first(dir, makefileNames...), dir), nil)
	r.runRecipes(offered, r.justfile(r.first(dir, justfileNames...)), nil)
	r.tox(offered)
	r.goMod(dir)
	return nil
}

// relative is the path from the top, or "" outside the work tree.
func relative(file string) string {
	if file == top {
		return "."
	} else if rel, below := strings.CutPrefix(file, top+"/"); below {
		return rel
	}
	return ""
}

func (r *reader) real(file string) string { return filepath.Join(r.workTree, relative(file)) }

func (r *reader) look(file string) stamp {
	rel := relative(file)
	if rel == "" || strings.ContainsAny(rel, "\n"+shell.Unknown) {
		return stamp{}
	} else if _, seen := r.stamps[rel]; !seen {
		r.stamps[rel], r.looked = r.stampAt(rel), append(r.looked, rel)
	}
	return r.stamps[rel]
}

// first is the first of the files that dir has, or "".
func (r *reader) first(dir string, names ...string) string {
	for _, name := range names {
		if file := path.Join(dir, name); r.look(file).regular {
			return file
		}
	}
	return ""
}

// glob lists what a pattern below dir matches. It follows ** for three levels.
func (r *reader) glob(dir, pattern string) (found []string) {
	first, rest, deeper := strings.Cut(path.Clean(pattern), "/")
	switch {
	case first == "**":
		for _, levels := range []string{".", "*", "*/*", "*/*/*"} {
			found = append(found, r.glob(dir, path.Join(levels, rest))...)
		}
		return found
	case !strings.ContainsAny(first, "*?[{"):
		found = []string{path.Join(dir, first)}
	case r.look(dir).exists() && input.CheckGlob(first) == nil:
		entries, _ := os.ReadDir(r.real(dir)) // what cannot be listed has no commands
		for _, entry := range entries {
			if name := entry.Name(); (!deeper && !entry.IsDir() || entry.IsDir() && name[0] != '.' && name != "node_modules") && doublestar.MatchUnvalidated(first, name) {
				found = append(found, path.Join(dir, name))
			}
		}
	}
	if !deeper {
		return found
	}
	var below []string
	for _, dir := range found {
		below = append(below, r.glob(dir, rest)...)
	}
	return below
}

// text is a file's content, with plain line ends.
func (r *reader) text(file string) string {
	if !r.look(file).regular {
		return ""
	}
	return text.LF(string(r.search.Read(r.real(file))))
}

// data is a parsed file, or nil.
func (r *reader) data(file string) table {
	if !r.look(file).regular {
		return nil
	}
	config, err := r.search.Config(r.real(path.Dir(file)), configdetect.Candidate{Name: path.Base(file), Section: "."})
	if err != nil {
		r.commands = append(r.commands, &Command{Source: relative(file), Unreadable: strings.TrimPrefix(err.Error(), r.real(file)+": ")})
	}
	if config == nil || config.Path != r.real(file) {
		return nil
	}
	return asTable(config.Value(""))
}

// table is a part of a parsed file. What is missing, or of another shape, reads as empty.
type table map[string]any

func asTable(value any) table {
	t, _ := value.(map[string]any)
	return t
}

func (t table) at(keys ...string) table {
	for _, key := range keys {
		t = asTable(t[key])
	}
	return t
}

func (t table) keys() []string { return slices.Sorted(maps.Keys(t)) }

func (t table) text(key string) string { return strings.Join(texts(t[key]), "\n") }

func (t table) list(key string) []any {
	list, _ := t[key].([]any)
	return list
}

// texts flattens a scalar, or lists of them.
func texts(value any) (found []string) {
	switch value := value.(type) {
	case nil, map[string]any:
	case []any:
		for _, item := range value {
			found = append(found, texts(item)...)
		}
	default:
		found = []string{fmt.Sprint(value)}
	}
	return found
}

// substitute replaces what stands between each open and the next end.
func substitute(source, open, end string, value func(inside string) string) string {
	var out strings.Builder
	for out.Len() <= maxSpent {
		before, rest, _ := strings.Cut(source, open)
		inside, after, found := strings.Cut(rest, end)
		if !found {
			return out.String() + source
		}
		out.WriteString(before + value(strings.TrimSpace(inside)))
		source = after
	}
	return shell.Unknown
}
