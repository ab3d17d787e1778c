package enforced

import (
	"cmp"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/handrail/handrail/internal/files"
	"github.com/handrail/handrail/internal/shell"
	"github.com/handrail/handrail/internal/text"
	"github.com/handrail/handrail/internal/tool/fileset"
)

// Use is what a command asks of one tool in one role.
type Use struct {
	*Command
	// WorkDir is absolute: the paths in Flags are meant from it.
	WorkDir string
	// Flags are its own, less those that fix, write or change the report.
	Flags []string
	// Operands are the paths that it names, made absolute, if all of them exist.
	Operands []string
	// Unknown is set if only running the command could tell its flags.
	Unknown bool
	// Strict is set if warnings make it fail.
	Strict bool
	// MayFail is set if its findings stop nothing.
	MayFail bool
	// FixesSome is set if it is there to fix a few rules, and so says nothing of the rest.
	FixesSome bool
	// Subcommand is its verb, if the tool has several.
	Subcommand string
	// Named is set if it is given each file by name, and does not look for them.
	Named bool

	rank  Rank
	paths fileset.Set
}

const (
	generatedDirs = "dist out generated __generated__ gen"
	// optionalVerbs are no paths, after a program that has only one role.
	optionalVerbs = "lint detect protect git dir directory"
)

// Use reads the command as one of a tool's. It is nil if it enforces nothing in that role.
func (c *Command) Use(workTree string, syntax Syntax) *Use {
	known, _, lost := strings.Cut(c.Dir, shell.Unknown)
	if lost {
		known = path.Dir(known + "x")
	}
	use, args := &Use{Command: c, WorkDir: filepath.Join(workTree, known), rank: c.Rank}, c.Args
	if at := c.Verb(syntax.Verbs); at >= 0 {
		use.Subcommand, args = args[at], slices.Delete(slices.Clone(args), at, at+1)
	} else if syntax.Verbs != nil && c.Program != "" {
		return nil
	} else if len(args) > 0 && text.Among(args[0], optionalVerbs) && !files.Exists(filepath.Join(use.WorkDir, args[0])) {
		args = args[1:]
	}
	switchedOff := "--linter-enabled=false"
	if syntax.Formats {
		switchedOff = "--formatter-enabled=false"
	}
	if c.Idle() || slices.Contains(args, switchedOff) || !files.IsDir(use.WorkDir) {
		return nil
	}
	a := syntax.split(args, use.WorkDir)
	has := func(list string) bool {
		return slices.ContainsFunc(a.dropped, func(flag string) bool { return text.Among(flag, list) })
	}
	fixes := has("--fix --fix-only --write -w --apply --write-changes --autocorrect --autocorrect-all -a -A -i")
	writes := fixes || syntax.Formats && c.Verb([]string{"check", "ci"}) < 0 && !has("--check --check-only -check -c -l -d --diff --list-different --dry-run -n -lint")
	operands := slices.DeleteFunc(a.operands, func(operand string) bool { return operand == "-" })
	use.MayFail = c.Rank == Lenient || has("--exit-zero")
	if c.Hook == nil && (fixes && c.Rank != InCI || use.MayFail) {
		use.rank, use.FixesSome = min(c.Rank, Lenient), fixes && valueOf(a.flags, "--select --only") != ""
	}
	if use.Unknown, use.Strict = a.unknown, a.strict; !a.unknown {
		for _, flag := range a.flags {
			use.Flags = append(use.Flags, strings.ReplaceAll(flag, top, filepath.ToSlash(workTree)))
		}
	}
	switch {
	case slices.Contains(operands, handed), c.Program == "":
		use.Named = slices.Contains(operands, handed)
		return use
	case len(operands) == 0 && c.Hook == nil && !a.unknown && (text.Among(c.Program, needPaths) || slices.Contains(args, "-") || has("--stdin --stdin-filepath --stdin-filename")):
		return nil
	case writes && c.Hook == nil && (c.Generating || len(operands) > 0 && !slices.ContainsFunc(operands, func(operand string) bool { return !c.generated(operand) })):
		return nil
	}
	for _, operand := range operands {
		use.Operands = append(use.Operands, files.From(use.WorkDir, strings.ReplaceAll(operand, top, workTree)))
	}
	if slices.ContainsFunc(use.Operands, func(path string) bool { return !files.Exists(path) }) {
		use.Operands = nil
	}
	if use.paths = c.paths(workTree, operands, a.excludes); len(use.paths.Only[0].Globs) == 0 {
		return nil
	}
	return use
}

// idleFlags make a program do something else than check.
const idleFlags = "--version -version --help -help -h --init --print-config --inspect-config --show-settings --show-files --env-info --find-config-path " +
	"--auto-gen-config --dump-config -dump-config --generate-rcfile --generate-toml-config --list-msgs --show-cops --list-target-files -list-checks " +
	"--bug-report --file-info --support-info --type-list --to-json -tojson --lsp --mcp --start-server --stop-server"

// Idle reports whether the command only asks the program about itself, lists files, or sets it up.
func (c *Command) Idle() bool {
	return len(c.Args) > 0 && text.Among(c.Args[0], "version help init install") || slices.Equal(c.Args, []string{"-v"}) && c.Hook == nil ||
		slices.ContainsFunc(c.Args, func(arg string) bool {
			name, _, _ := strings.Cut(arg, "=")
			return text.Among(name, idleFlags) || name == "-V" && len(c.Args) == 1 || c.Program == "shfmt" && text.Among(name, "-f --find")
		})
}

// generated reports whether an operand looks like a program's output.
func (c *Command) generated(operand string) bool {
	oneFile := path.Ext(operand) != "" && !strings.ContainsAny(operand, "*{") && !strings.HasSuffix(operand, ".")
	return c.Follows && oneFile || slices.ContainsFunc(wordsOf(operand), func(word string) bool { return text.Among(word, generatedDirs) })
}

// paths is what the operands reach.
func (c *Command) paths(workTree string, operands, excludes []string) fileset.Set {
	var only, except fileset.Pattern
	if !slices.ContainsFunc(operands, func(operand string) bool { return !negates(operand) }) {
		operands = append(slices.Clip(operands), ".")
	}
	for _, operand := range operands {
		if negates(operand) {
			if !strings.Contains(operand, shell.Unknown) {
				except.Globs = append(except.Globs, c.globs(workTree, operand[1:])...)
			}
			continue
		}
		names := asModule(operand)
		if files.Exists(filepath.Join(workTree, c.Dir, operand)) {
			names = names[:1]
		}
		for _, name := range names {
			only.Globs = append(only.Globs, c.globs(workTree, name)...)
		}
	}
	set := fileset.Set{Only: []fileset.Pattern{only}}
	for _, list := range excludes {
		if strings.ContainsAny(list, `|\^$`) {
			set.Except = append(set.Except, fileset.Pattern{Regexp: strings.NewReplacer("^/", "^", "/(", "(?:^|/)(").Replace(list)})
			continue
		}
		for name := range strings.SplitSeq(list, ",") {
			if name = strings.Trim(name, " /"); name == "" || strings.Contains(name, shell.Unknown) {
				continue
			} else if !strings.Contains(name, "/") {
				name = "**/" + name
			}
			except.Globs = append(except.Globs, c.globs(workTree, name)...)
		}
	}
	set.Except = append(set.Except, except)
	return set
}

func negates(operand string) bool {
	return strings.HasPrefix(operand, "#") || strings.HasPrefix(operand, "!") && !strings.HasPrefix(operand, "!(")
}

// globs match what one operand reaches, from the top. There are none for a place outside it.
func (c *Command) globs(workTree, operand string) []string {
	dir := c.Dir
	if rest, absolute := strings.CutPrefix(operand+"/", top+"/"); absolute {
		dir, operand = ".", rest
	} else if path.IsAbs(operand) {
		return nil
	}
	if operand = strings.TrimSuffix(operand, "..."); files.Exists(filepath.Join(workTree, dir, operand)) {
		operand = fileset.Literal(operand)
	} else {
		operand = fileset.Extended(operand)
	}
	glob := path.Join(fileset.Literal(dir), operand)
	if known, _, lost := strings.Cut(glob, shell.Unknown); lost {
		glob = path.Dir(known + "x")
	}
	if strings.HasPrefix(glob+"/", "../") {
		return nil
	}
	return []string{glob, path.Join(glob, "**")}
}

// Covers reports whether the command reaches the file at rel, or why that cannot be told.
func (u *Use) Covers(rel, interpreter string) (bool, error) {
	setOff, err := u.Files.Has(rel, interpreter)
	reached, pathErr := u.paths.Has(rel, interpreter)
	return setOff && reached, cmp.Or(err, pathErr)
}

// Choose picks, among the uses that cover a file, those that give the repository's verdict, each set of flags once:
// all that hooks run, and the highest rank of the rest. One whose flags are unknown, or that may fail, is picked only for want of others.
func Choose(uses []*Use) (chosen []*Use) {
	for _, weak := range []func(*Use) bool{func(u *Use) bool { return u.Unknown }, func(u *Use) bool { return u.MayFail }} {
		if rest := slices.DeleteFunc(slices.Clone(uses), weak); len(rest) > 0 {
			uses = rest
		}
	}
	best := Listed
	for _, u := range uses {
		if u.rank == AtCommit {
			best = max(best, OnOffer) // beside a hook, no lenient task counts
		} else {
			best = max(best, u.rank)
		}
	}
	for _, rank := range []Rank{AtCommit, best} {
		for _, u := range uses {
			variant := rank < InCI && slices.ContainsFunc(uses, func(plain *Use) bool { return plain.rank == rank && u.variantOf(plain) })
			if u.rank != rank || variant {
				continue
			} else if at := slices.IndexFunc(chosen, func(other *Use) bool { return slices.Equal(other.Flags, u.Flags) }); at < 0 {
				chosen = append(chosen, u)
			} else if u.Strict && !chosen[at].Strict {
				chosen[at] = u
			}
		}
	}
	return chosen
}

// variantOf tells lint:strict from lint.
func (u *Use) variantOf(plain *Use) bool {
	rest, extends := strings.CutPrefix(u.Task, plain.Task)
	return extends && u.Source == plain.Source && plain.Task != "" && rest != "" && strings.ContainsAny(rest[:1], ":-_")
}
