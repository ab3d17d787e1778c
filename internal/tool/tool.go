// Package tool says what a formatter or linter is, plans which ones run on a
// file or why not, and finds and runs them.
package tool

import (
	"context"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/handrail/handrail/configdetect"
	"github.com/handrail/handrail/configdetect/input"
	"github.com/handrail/handrail/internal/report"
)

// Tool is one program, which formats, lints or does both.
type Tool struct {
	Name string
	// Programs are the names it is installed under, if not just Name.
	Programs []string
	// Package is its name in a lock file, if not Name.
	Package string
	// Dependency is set for an npm package that runs only as the project has installed it, and never from PATH.
	Dependency bool
	// Oldest is the oldest version that works.
	Oldest string
	// VersionFlag makes it print its version, if --version does not.
	VersionFlag string
	// Native lists where its npm package keeps the binary that its slow launcher
	// would start, as paths from that package.
	Native []string
	// Launch readies a copy whose launcher downloads what it lacks. It says what is lacking, if that cannot be kept from happening.
	Launch func(*configdetect.Search, *Copy) (lacking string)
	// Files are globs. One without a slash matches a file's name in any letter case.
	Files []string
	// MoreFiles lists the globs that a config adds to Files, meant from its directory.
	MoreFiles func(*configdetect.Search, *configdetect.Config) []string
	// Interpreters claim a file with no extension by its "#!" line.
	Interpreters []string
	// Configs are its config files, in its own order of precedence.
	Configs []configdetect.Candidate
	// Twin names a tool that reads the same configs and finds the same. Only the one that the project uses runs.
	Twin string
	// Convention is set for a language's standard formatter or compiler, which needs no config.
	Convention bool
	// Init is how --init opts in where the tool has no config yet.
	Init         *Init
	Format, Lint *Command
	// Sort orders a file's imports, and adds or removes none. It is run like Format, and before it.
	Sort *Command
	// Project is set for a tool that checks whole projects, at an agent's stop and commit.
	Project *Project
}

// AnyFile is the Files of a tool that reads every text.
var AnyFile = []string{"*"}

// Init is a config to start a tool off with.
type Init struct {
	// Files narrows the files whose presence calls for the tool.
	Files []string
	// Config is created, unless one of the tool's shared configs is there to add to.
	Config, Content string
	// Manifests are the files that mark a project's directory, where the config goes.
	Manifests []string
	// Workspaces mark a directory whose projects are one.
	Workspaces []configdetect.Candidate
}

// Command is one way to run a tool. Its arguments are Args, then the flags of
// its Setup, then either Stdin or Batch. In them, {file} is the file's path.
type Command struct {
	// Program, if set, is run in place of the tool's own. A path is read from the top.
	Program string
	Args    []string
	// Files narrows the tool's files to those that this command takes.
	Files []string
	// Wanted tells whether a config that also serves other ends asks for this command.
	Wanted func(*Setup) bool
	// Stdin makes it read one file from stdin. A formatter answers on stdout.
	Stdin []string
	// Batch, followed by paths, makes it read files without changing them. A
	// formatter must name those that it would change. Nil if there is no such way.
	Batch []string
	// Codes are the exit codes besides 0 with which a linter or a batch has done its job.
	// A formatter's code for an error is not one: it may have left files unread.
	Codes []int
	// Parse reads a linter's findings. Their paths may be relative to Setup.Dir.
	Parse func(Output) ([]report.Finding, error)

	// Garbles marks a formatter that, in some version, alters non-ASCII text on stdout.
	Garbles bool
	// Declines is what a formatter says as it fails on a kind of file that it does not know.
	Declines string
	// Bare marks a tool whose config does not match operands that start with "./". Its Batch ends in "--".
	Bare bool
	// Mend makes an on-disk linter mend the rules that start with Mends, from stdin to stdout. Such
	// a finding stands at one line for many, so it is new if the baseline needs no mending.
	Mend  []string
	Mends string
	// OnDisk marks a linter that cannot read stdin.
	OnDisk bool
	// NeedsName marks a linter that must find the text in a file of the right name. Its Stdin
	// arguments name that file, which is in a scratch directory unless it is the one on disk.
	NeedsName bool
	// ByLine marks a linter whose every finding on a changed line is new, so that it needs no baseline.
	ByLine bool
	// Unit, set for a linter of whole projects, maps a file's path to what the
	// batch is given instead: its package, or "" for nothing.
	Unit func(path string) string

	// Hooks are the ids under which the pre-commit framework runs this command.
	Hooks []string
	// HookArgs are what such a hook's repository passes, unless the config has its own args.
	HookArgs []string
	// Verbs tell this command from the program's others, where the repository runs it.
	Verbs []string
	// Drop names flags of such a command to leave out, beyond those that no tool
	// is given. A trailing "=" marks one that takes a value.
	Drop []string
	// Valued names flags that take a value which may look like a path, if their names do not show it.
	Valued []string
	// Lists names flags that take every word up to the next flag, and may be repeated.
	Lists []string
	// Tune adapts the run to the config.
	Tune func(*Setup)
}

// Output is what a linter printed.
type Output struct {
	Stdout, Stderr string
	Code           int
}

// Setup is how a command runs for the files of one directory.
type Setup struct {
	Search *configdetect.Search
	// From is that directory.
	From string
	// Config is nil if the tool has none there.
	Config *configdetect.Config
	// Copy is the one that will run.
	*Copy

	// Followed is set if a command of the repository's asks for this run.
	Followed bool
	// Named is set if the repository gives the tool each file by name, also those that its own walk would pass over.
	Named bool
	// Verb is the subcommand that the repository runs, or else the id of its hook.
	Verb string

	// Dir is where to run: at first the config's directory, else the top.
	Dir   string
	Flags []string
	// FlagsFor tells a tool what it cannot know about the file on its stdin.
	FlagsFor func(path string) []string
	// NoBatch is set where the config may make a batch change files.
	NoBatch bool
	// Operands are the absolute paths that the repository's command gives a checker of projects, if any.
	Operands []string
	// Writes, if not nil, keeps a checker out of the work tree: it runs in the shadow,
	// which has these absolute paths to itself.
	Writes []string
	// InTree adapts a checker's run to the tree in Dir, which may be the shadow.
	InTree func(*Setup)
	// Given, where Named is set, reports whether a file is among those named.
	Given func(path string) bool
	// FailsOnWarnings is set where the config says so.
	FailsOnWarnings bool
	// Tail follows all other arguments.
	Tail []string
	Env  []string
	// Obstacle says why the command must not run here.
	Obstacle string
	// Ignores applies the tool's ignore rules, for a tool that does not on stdin.
	Ignores func(path string) bool
	// HasPlugin is set for a tool that takes only some of its Files here, and leaves the rest to others.
	HasPlugin func(path string) bool
	// Waives is Ignores for a single rule of a linter.
	Waives func(path, rule string) bool
	// Tolerates is how many errors of a rule a file may have before they are reported, for a linter that forgets that on stdin.
	Tolerates func(path, rule string) int
	// Overlooks picks the files that an on-disk linter would pass over in silence, and says why.
	Overlooks func(ctx context.Context, paths []string) map[string]string
	// SetsLineEnds reports whether the config dictates a file's line ends.
	SetsLineEnds func(path string) bool
	// BuildDir is where the tool would build. Unless that is in the work tree and
	// git ignores it, the variable BuildDirEnv sends the build to our cache, which is {build} in a flag.
	BuildDir, BuildDirEnv string
}

// Handles reports whether the tool claims the file at rel, a path from the top.
func (t *Tool) Handles(rel, interpreter string) bool {
	return Matches(t.Files, rel) || slices.Contains(t.Interpreters, interpreter)
}

// Binaries are the names that the tool is installed under.
func (t *Tool) Binaries() []string {
	if t.Programs != nil {
		return t.Programs
	}
	return []string{t.Name}
}

// byExtension reports whether Handles gives one answer for all files with the same extension and interpreter.
func (t *Tool) byExtension() bool {
	return !slices.ContainsFunc(t.Files, func(glob string) bool {
		extensions, ok := strings.CutPrefix(glob, "*.")
		return !ok || strings.ContainsAny(extensions, "./*?[")
	})
}

// Matches applies globs as Tool.Files describes.
func Matches(globs []string, rel string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		if endings, plain := endingsOf(glob); plain {
			return hasEnding(strings.ToLower(rel), endings)
		} else if input.CheckGlob(glob) != nil {
			return false
		}
		if strings.Contains(glob, "/") {
			return doublestar.MatchUnvalidated(path.Clean(strings.TrimPrefix(glob, "/")), rel)
		}
		return doublestar.MatchUnvalidated(strings.ToLower(glob), strings.ToLower(path.Base(rel)))
	})
}

// endingsOf reads "*.a" and "*.{a,b}". Most globs are such, and every edit is held against them all.
func endingsOf(glob string) (endings string, plain bool) {
	endings, plain = strings.CutPrefix(glob, "*.")
	if strings.HasPrefix(endings, "{") && strings.HasSuffix(endings, "}") {
		endings = endings[1 : len(endings)-1]
	} else if strings.Contains(endings, ",") {
		return "", false
	}
	return strings.ToLower(endings), plain && !strings.ContainsAny(endings, `{}*?[/\`)
}

func hasEnding(name, endings string) bool {
	for ending := range strings.SplitSeq(endings, ",") {
		if stem, ends := strings.CutSuffix(name, ending); ends && strings.HasSuffix(stem, ".") {
			return true
		}
	}
	return false
}
