package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handrail/handrail/internal/text"
)

// Effects is what a call may do to files.
type Effects struct {
	// ReadOnly is set if it surely writes none.
	ReadOnly bool `json:"-"`
	// Paths are the absolute paths that it names where it might write them.
	Paths []string `json:"paths,omitempty"`
	// Patterns name more, as absolute doublestar globs with forward slashes.
	Patterns []string `json:"patterns,omitempty"`
	// ByGit is set if it has git put content into the work tree, or take it out.
	ByGit bool `json:"by_git,omitempty"`
	// RemovesUnnamed is set if it may throw work away in files that it does not name, as xargs rm does.
	RemovesUnnamed bool `json:"removes_unnamed,omitempty"`
}

// Names reports whether the call names the file at an absolute path.
func (e Effects) Names(path string) bool {
	return slices.Contains(e.Paths, path) || slices.ContainsFunc(e.Patterns, func(pattern string) bool {
		return doublestar.MatchUnvalidated(pattern, filepath.ToSlash(path))
	})
}

// EffectsOf reads a line that is about to run in dir.
func EffectsOf(line, dir, home string, isDir func(string) bool) Effects {
	// A line often makes the directory that it enters.
	enters := func(dir string) bool { return !unknown(dir) && filepath.Base(dir) != "-" }
	p := parser{home: home, isDir: enters, globs: map[string]string{}}
	p.script(line, Command{Dir: dir}, 0)
	n := namer{Effects: Effects{ReadOnly: !p.partial}, globs: p.globs, isDir: isDir}
	piped := ""
	for _, command := range p.commands {
		if n.at = command; command.writes {
			n.ReadOnly = false
			n.file(command.Redirects[0])
		} else if command.Argv != nil && !command.followed {
			if command.Stdin == "" {
				n.at.Stdin = piped
			}
			n.command()
			if piped = ""; command.Argv[0] == "cat" {
				piped = command.Stdin
			}
		}
	}
	if n.writesVariable {
		for _, n.at = range p.values {
			n.file(n.at.Redirects[0])
		}
	}
	slices.Sort(n.Paths)
	slices.Sort(n.Patterns)
	n.Paths, n.Patterns = slices.Compact(n.Paths), slices.Compact(n.Patterns)
	return n.Effects
}

// namer gathers the effects of a line, one command at a time.
type namer struct {
	Effects
	at    Command
	globs map[string]string
	isDir func(string) bool
	// writesVariable is set once a file that is written is named by a variable.
	writesVariable bool
}

func (n *namer) command() {
	name, args := Program(n.at.Argv[0]), n.at.Argv[1:]
	if git, ok := ParseGit(n.at.Argv); ok {
		n.git(git)
		return
	}
	if reads, sure := onlyReads(n.at.Argv); reads {
		n.ReadOnly = n.ReadOnly && sure
		return
	}
	n.ReadOnly = false
	switch {
	case text.Among(name, "handrail handoff-guard"):
		n.ByGit = n.ByGit || len(args) > 0 && text.Among(args[0], "restore discard")
	case name == "rm":
		n.remove(args)
	case text.Among(name, "mv cp ln install rsync"):
		n.transfer(args, name == "mv")
	case name == "sed":
		_, files := sedScripts(args)
		n.files(files)
	case runsTests(n.at.Argv):
	default:
		n.files(withoutScript(n.at.Argv)[1:])
		if text.Among(name, "patch apply_patch applypatch") {
			n.files(patched(strings.Join(append(args[:len(args):len(args)], n.at.Stdin), "\n")))
		} else if slices.ContainsFunc(n.at.Argv, interprets) {
			n.files(quoted(strings.Join(args, "\n") + "\n" + n.at.Stdin))
		}
	}
}

func (n *namer) git(git Git) {
	if git.OnlyReads() {
		return
	}
	n.ReadOnly = false
	for _, dir := range git.Dirs {
		resolved, known := n.resolve(dir)
		n.at.Dir, n.at.Lost = resolved, !known
	}
	operands := append([]string{"--"}, git.Operands...)
	switch {
	case git.Reverts() || git.Replays() || text.Among(git.Verb, "stash clean bisect read-tree checkout-index sparse-checkout submodule worktree clone"):
		n.ByGit = true
	case git.Has("--cached"):
	case git.Verb == "rm":
		for _, pathspec := range git.Operands {
			if strings.Contains(pathspec, "*") {
				n.globs[pathspec] = path.Join(path.Dir(pathspec), "**", path.Base(pathspec)) // git's * crosses directories
			}
		}
		n.remove(operands)
	case git.Verb == "mv":
		n.transfer(operands, true)
	case git.Verb == "apply":
		n.files(patched(n.at.Stdin))
	case git.Has("--output"):
		n.files(append(git.Operands, git.Flags["--output"]))
	}
}

func (n *namer) remove(args []string) {
	flags, operands := Split(args)
	for _, operand := range operands {
		n.tree(operand, HasFlag(flags, "rR", "--recursive"))
	}
}

// transfer names what a move or a copy makes, and what a move takes away.
func (n *namer) transfer(args []string, moves bool) {
	flags, sources := Split(args)
	if len(sources) == 0 {
		return
	}
	at := len(sources) - 1
	if i := slices.Index(args, "-t"); i >= 0 && i+1 < len(args) {
		at = max(slices.Index(sources, args[i+1]), 0)
	}
	target := sources[at]
	sources = slices.Delete(sources, at, at+1)
	into := !HasFlag(flags, "T") && (len(sources) > 1 || strings.HasSuffix(target, "/") || HasFlag(flags, "t") || n.directory(target))
	for _, source := range sources {
		if moves {
			n.tree(source, false)
		}
		if !into {
			n.tree(target, n.directory(source))
			continue
		}
		made := path.Join(target, path.Base(source))
		if glob, ok := n.globs[source]; ok {
			n.globs[made] = path.Join(escapeGlob(target), path.Base(glob))
		}
		n.tree(made, true)
	}
}

// files names operands, and the values in --out=x and of=x.
func (n *namer) files(words []string) {
	for _, word := range words {
		if _, value, ok := strings.Cut(word, "="); ok {
			n.file(value)
		}
		if !strings.HasPrefix(word, "-") {
			n.file(word)
		}
	}
}

func (n *namer) file(word string) {
	n.writesVariable = n.writesVariable || unknown(word)
	resolved, known := n.resolve(word)
	if !known {
		return
	}
	_, expands := n.globs[word]
	if expands {
		n.Patterns = append(n.Patterns, n.pattern(word))
	}
	// A pattern that matches nothing stands for itself, as in pages/[id].tsx.
	if (!expands || !strings.ContainsAny(word, "*?{")) && !strings.HasSuffix(word, "/") && !n.isDir(resolved) {
		n.Paths = append(n.Paths, resolved)
	}
}

// tree names a file or, if it is or may be a directory, all that is in it.
func (n *namer) tree(word string, mayBeDir bool) {
	n.file(word)
	if _, known := n.resolve(word); known && (mayBeDir || n.globs[word] != "" || n.directory(word)) {
		n.Patterns = append(n.Patterns, path.Join(n.pattern(word), "**"))
	}
}

func (n *namer) directory(word string) bool {
	resolved, known := n.resolve(word)
	return known && n.isDir(resolved)
}

func (n *namer) resolve(word string) (resolved string, known bool) {
	if filepath.IsAbs(word) {
		return filepath.Clean(word), MayBePath(word)
	}
	return filepath.Join(n.at.Dir, word), MayBePath(word) && !n.at.Lost
}

func (n *namer) pattern(word string) string {
	glob, expands := n.globs[word]
	if !expands {
		glob = escapeGlob(filepath.ToSlash(word))
	}
	if filepath.IsAbs(word) {
		return path.Clean(glob)
	}
	return path.Join(escapeGlob(filepath.ToSlash(n.at.Dir)), glob)
}

// MayBePath is false for text that is too long for a file's name, or has several lines.
func MayBePath(word string) bool {
	return word != "" && len(word) <= 1024 && !strings.ContainsAny(word, "\r\n"+Unknown)
}

func unknown(word string) bool { return strings.Contains(word, Unknown) }

func escapeGlob(name string) string {
	var glob strings.Builder
	for i := range len(name) {
		if strings.IndexByte(`*?[]{}\`, name[i]) >= 0 {
			glob.WriteByte('\\')
		}
		glob.WriteByte(name[i])
	}
	return glob.String()
}

// Split parts a command's flags from its operands.
func Split(args []string) (flags, operands []string) {
	for i, arg := range args {
		switch {
		case arg == "--":
			return flags, append(operands, args[i+1:]...)
		case len(arg) > 1 && arg[0] == '-':
			flags = append(flags, arg)
		default:
			operands = append(operands, arg)
		}
	}
	return flags, operands
}

// HasFlag looks for one of the letters among short flags, or a long flag that begins as given.
func HasFlag(flags []string, letters string, long ...string) bool {
	return slices.ContainsFunc(flags, func(flag string) bool {
		if !strings.HasPrefix(flag, "--") {
			return strings.ContainsAny(flag, letters)
		}
		return slices.ContainsFunc(long, func(start string) bool { return strings.HasPrefix(flag, start) })
	})
}
