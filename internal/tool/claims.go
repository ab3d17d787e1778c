package tool

import (
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/internal/files"
)

// withClaimants adds to a file's handlers the tools whose config claims it, in the catalogue's order.
func (p *Planner) withClaimants(handlers []*Tool, f File) []*Tool {
	return slices.DeleteFunc(slices.Clone(p.tools), func(t *Tool) bool { return !slices.Contains(handlers, t) && !p.claims(t, f) })
}

func (p *Planner) claims(t *Tool, f File) bool {
	if t.MoreFiles == nil {
		return false
	}
	config, _ := p.search.Config(filepath.Dir(f.Path), t.Configs...) // the files that it surely handles report a broken one
	if config == nil {
		return false
	}
	globs, known := p.claimed[t.Name+config.Path]
	if !known {
		globs = t.MoreFiles(p.search, config)
		p.claimed[t.Name+config.Path] = globs
	}
	rel, _ := files.Below(config.Dir(), f.Path)
	return Matches(globs, rel)
}
