package testbed

import (
	"path/filepath"
	"strings"
	"testing"
)

// Published is a git repository of this project as it stands in the work tree.
func Published(t testing.TB) *Repo {
	repo := NewRepo(t)
	var names []string
	for _, pattern := range []string{"go.*", "README.md", "docs", ".pre-commit-hooks.yaml", ".claude-plugin", "plugins", "cmd", "configdetect", "internal", "scripts"} {
		found, _ := filepath.Glob(filepath.Join(Root(), pattern))
		names = append(names, found...)
	}
	repo.Must(append(append([]string{"cp", "-R"}, names...), repo.Dir)...)
	repo.CommitAll()
	return repo
}

// Head is the commit that is checked out.
func (r *Repo) Head() string { return strings.TrimSpace(r.Git("rev-parse", "HEAD")) }
