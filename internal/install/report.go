package install

import (
	"slices"

	"github.com/handrail/handrail/internal/debug"
	"github.com/handrail/handrail/internal/host"
)

// Report is what a verb changed, declined and found, in order.
type Report struct {
	Hooks   HooksDir
	Entries []Entry
}

// Entry is one of those things. Its Kind says which other fields are set.
type Entry struct {
	Kind Kind
	// Path is absolute.
	Path string
	Host *host.Host
	// Names are those of hooks or programs.
	Names  []string
	ByHand []Edit
	Err    error
	Tool   *Tool
}

// Edit is left to the user: to add Line to a git hook or, with none, to take our lines out of it.
type Edit struct{ Path, Line string }

// Kind is a change, or the cause of a refusal or a diagnosis.
type Kind string

// Changes to Path. Under DryRun they are only reported.
const (
	Created        Kind = "created"
	Updated        Kind = "updated"
	Removed        Kind = "removed"
	Restored       Kind = "restored"
	HooksPathSet   Kind = "hooks-path-set"
	HooksPathUnset Kind = "hooks-path-unset"
)

// What is declined.
const (
	LeftAlone       Kind = "left-alone"        // Path, for Err; maybe ByHand
	HooksPathShared Kind = "hooks-path-shared" // with other repositories; ByHand
	HooksPathTaken  Kind = "hooks-path-taken"
)

// Diagnoses of the clone.
const (
	Warning        Kind = "warning"      // Err
	NotOnPath      Kind = "not-on-path"  // Names
	OnPath         Kind = "on-path"      // all our programs are
	CommitHooks    Kind = "commit-hooks" // in Path, or other checkouts run none
	OtherWorktree  Kind = "other-worktree"
	GitWired       Kind = "git-wired"
	GitByFramework Kind = "git-by-framework"
	GitUnwired     Kind = "git-unwired" // Names
	GitStale       Kind = "git-stale"   // Names
	OursSilenced   Kind = "ours-silenced"
	TheirsSilenced Kind = "theirs-silenced" // Names
	Stashes        Kind = "stashes"         // Names has the hook runner
)

// Diagnoses of Host.
const (
	NoHost        Kind = "no-host"
	HostWired     Kind = "host-wired"
	HostUnwired   Kind = "host-unwired"
	HostInvalid   Kind = "host-invalid" // Err
	HostDisabled  Kind = "host-disabled"
	HostStale     Kind = "host-stale"
	HostUntrusted Kind = "host-untrusted"
	HostAbsent    Kind = "host-absent" // untrusted, but not on PATH either
	HostCommitted Kind = "host-committed"
)

func (r *Report) add(e Entry) {
	debug.Log("install", "kind", e.Kind, "path", e.Path, "names", e.Names)
	r.Entries = append(r.Entries, e)
}

// Changed reports whether anything was changed.
func (r *Report) Changed() bool {
	return r.has(Created, Updated, Removed, Restored, HooksPathSet, HooksPathUnset)
}

// Declined reports whether anything was declined.
func (r *Report) Declined() bool { return r.has(LeftAlone, HooksPathShared, HooksPathTaken) }

func (r *Report) has(kinds ...Kind) bool {
	return slices.ContainsFunc(r.Entries, func(e Entry) bool { return slices.Contains(kinds, e.Kind) })
}
