package shell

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
}
