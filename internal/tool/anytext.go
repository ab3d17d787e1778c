package tool

import (
	"bytes"
	"path/filepath"
	"slices"

	"github.com/handrail/handrail/configdetect"
)

// unheardOf rules out a tool that takes any file, if nothing that could ask for it in dir
// has its name. Such a tool is weighed at every edit, so this parses no config.
func (p *Planner) unheardOf(tool *Tool, dir string) bool {
	if !slices.Equal(tool.Files, AnyFile) || tool.Lint == nil || p.entry(tool).Enabled != nil {
		return false
	}
	mentions := func(path string) bool { return bytes.Contains(p.search.Read(path), []byte(tool.Name)) }
	for dir := range p.search.Upward(dir) {
		if slices.ContainsFunc(tool.Configs, func(config configdetect.Candidate) bool {
			return p.search.Holds(dir, config.Name) && (config.Section == "" || mentions(filepath.Join(dir, config.Name)))
		}) {
			return false
		}
	}
	// A source that cannot be read is reported for the files that have tools of their own.
	commands, _ := p.index.Above(dir, tool.Binaries(), tool.Lint.Hooks)
	return len(commands) == 0
}
