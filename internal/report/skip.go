package report

import (
	"fmt"
	"log/slog"
)

// Reason is one way in which a tool comes not to run. Each is also its own wording.
type Reason string

const howToOptIn = "to opt in, run format-and-lint --init"

// No tool sees the file.
const (
	Excluded  Reason = "it is excluded in .handrail.toml"
	Absent    Reason = "it does not exist"
	Symlink   Reason = "it is a symbolic link"
	Irregular Reason = "it is not a regular file"
	InGitDir  Reason = "it is inside the git directory"
	Binary    Reason = "it is binary, or UTF-16"
	TooLarge  Reason = "it is larger than the limit of %d MiB"
)

// The repository does not ask for this tool on this file.
const (
	SwitchedOff   Reason = "switched off in .handrail.toml"
	NotConfigured Reason = "not configured"
	NoDependency  Reason = "the project does not depend on it, or uses another checker in its place"
	NoLinting     Reason = "its config does not ask for linting"
	NoOptIn       Reason = "its config does not opt in to formatting"
	HookOmits     Reason = "its hook in %s leaves this file out"
	CommandOmits  Reason = "the repository runs it on other files only, as in %s: %s"
	ToolIgnores   Reason = "its own rules ignore this file"
	FrameworkRuns Reason = "the pre-commit framework runs it already"
	Superseded    Reason = "%s formats this file instead: %s"
	TwinUsed      Reason = "the project uses %s, which reads the same config"
	NoPlugin      Reason = "its config has no plugin for this kind of file"
	NoFormatter   Reason = "no formatter handles this kind of file; [tools.NAME] in .handrail.toml adds one"
	NoneOptedIn   Reason = "the repository has not opted in to a formatter; " + howToOptIn
)

// The tool is wanted, and cannot run.
const (
	NotInstalled   Reason = "%s is configured but not installed: there is no %s in node_modules/.bin, a virtual environment or PATH"
	StandardAbsent Reason = "%s is not installed"
	TooOld         Reason = "%s %s is too old: the oldest version that works is %s"
	Obstacle       Reason = "%s: %s"
	UnknownFlags   Reason = "%s: %s runs it with flags that cannot be known (%s)"
	PartlyStaged   Reason = "it is partly staged, and %s sees only the work tree"
	UnstagedBuild  Reason = "%s cannot build the work tree, where %s has unstaged changes"
	BrokenBuild    Reason = "%s cannot build the code: %s"
	Overlooked     Reason = "%s passes over it: %s"
	NeverReadable  Reason = "%s cannot read it, nor its committed copy: %v"
)

// The file keeps its bytes.
const (
	OutsideGit   Reason = "it is outside git, where a change could not be undone"
	GitIgnores   Reason = "git ignores it"
	Attribute    Reason = ".gitattributes marks it %s"
	Conflicted   Reason = "it has an unresolved conflict"
	Generated    Reason = "it is generated"
	Handoff      Reason = "it is a handoff file"
	NeverClean   Reason = "its committed copy is not clean for %s; " + howToOptIn
	StagedAnew   Reason = "it was staged anew while the hook ran; commit again"
	EditsOverlap Reason = "the formatting overlaps its unstaged edits"
	NoProof      Reason = "the formatting could change what its unstaged edits mean"
)

// What a check of a project has to add.
const (
	LeadsBack Reason = "it leads back to the real work tree, so an error that shows only through it may pass for an old one"
	HeldOnce  Reason = "this commit causes the errors below; if it is unfinished work that must be handed off, the same commit passes when tried again"
)

// Skip is why a tool does not run. A check, --explain and doctor all print this one value.
type Skip struct {
	Reason  Reason
	details []any
}

// Skip fills in the reason's details.
func (r Reason) Skip(details ...any) *Skip { return &Skip{r, details} }

func (s *Skip) Error() string { return fmt.Sprintf(string(s.Reason), s.details...) }

// LogValue leaves out a cause that came from a tool or a parser, which may quote a file.
func (s *Skip) LogValue() slog.Value {
	switch {
	case s == nil:
		return slog.StringValue("")
	case s.Reason == Obstacle, s.Reason == BrokenBuild, s.Reason == NeverReadable, s.Reason == CommandOmits:
		s = s.Reason.Skip(s.details[0], "(cause not logged)")
	case s.Reason == UnknownFlags:
		s = s.Reason.Skip(s.details[0], s.details[1], "not logged")
	}
	return slog.StringValue(s.Error())
}
